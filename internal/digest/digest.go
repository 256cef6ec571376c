package digest

import "bytes"

const (
	maxLine     = 4096 // Only this many bytes of a line are searched.
	maxText     = 400  // Only this many bytes of a line are kept.
	maxGroups   = 500  // Each rank has at most this many groups. Later kinds of finding are only counted.
	maxSamples  = 20   // A group of errors keeps this many different lines.
	maxCompared = 32   // A new message is compared with this many groups.
	maxWords    = 32   // Only this many words of a message are compared.
	maxNotes    = 2000 // The last logged line is remembered for this many tests.
	detailLines = 4    // A finding's detail may be this far below it.
)

// Digest accumulates the diagnostics of one log. It is for one goroutine.
type Digest struct {
	banks        []bank
	lines        int64
	earlierLines earlierLines
	groups       grouper
	// open is the latest finding. It is not yet in a group while waiting, the
	// number of lines in which its detail may still come, is above zero.
	open    finding
	waiting int
}

// Digest starts the digest of a log.
func (m *Matcher) Digest() *Digest {
	return &Digest{banks: m.banks(), groups: newGrouper()}
}

// Add takes the log's next line, without its newline or escape sequences, and
// the number under which to report it. It does not retain line.
func (d *Digest) Add(number int64, line []byte) {
	d.lines++
	if len(line) > maxLine {
		line = line[:runeStart(line, maxLine)]
	}
	r, found := firstMatch(d.banks, line)
	if r != nil && r.isNoise(line) {
		r = nil
	}
	var detail match
	isDetail := false
	if d.waiting > 0 && (r == nil || r.Fallback) {
		detail, isDetail = d.open.rule.detail().find(line)
	}
	switch {
	case isDetail:
		d.open.complete(number, &detail)
		d.closeFinding()
	case r != nil:
		d.closeFinding()
		d.begin(r, number, &found)
	case d.waiting == 1:
		d.closeFinding()
	case d.waiting > 1:
		d.waiting--
	}
	d.earlierLines.observe(number, line)
}

func (d *Digest) begin(r *rule, number int64, m *match) {
	d.open.start(r, number, m)
	d.earlierLines.complete(&d.open)
	d.waiting = detailLines
	if r.Detail == "" || len(d.open.detail) > 0 || d.open.rank == rankConsequence {
		d.closeFinding()
	}
}

// closeFinding puts the open finding, if there is one, into its group.
func (d *Digest) closeFinding() {
	if d.waiting == 0 {
		return
	}
	d.waiting = 0
	if !d.open.rule.NeedsFile || len(d.open.fields[fileField]) > 0 {
		d.groups.add(&d.open, d.earlierLines.recapFrom)
	}
}

// isNoise reports whether a line that the rule matches is no diagnostic after all.
func (r *rule) isNoise(line []byte) bool {
	return r.Fallback && isExcerpt(line) || r.Ignore != "" && r.ignore().matches(line)
}

// isExcerpt recognises source code that a compiler quotes, as in
// `12 | puts("error: none")`.
func isExcerpt(line []byte) bool {
	gutter, _, found := bytes.Cut(line[:min(len(line), 16)], []byte(" | "))
	return found && len(bytes.TrimLeft(gutter, " >0123456789")) == 0
}
