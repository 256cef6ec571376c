package digest

import "bytes"

const (
	maxLine      = 4096 // Only this many bytes of a line are searched.
	maxText      = 400  // This many bytes are shown of a long line, around its message.
	maxEnding    = 160  // So are this many at its end, where a chain of causes has its root.
	maxGroups    = 500  // Each rank has at most this many groups. Later kinds of finding are only counted.
	maxSamples   = 20   // A group of errors keeps this many different lines.
	maxExplained = 4    // This many of those get an explanation.
	maxCompared  = 32   // A new message is compared with this many groups.
	maxWords     = 32   // Only this many words of a message are compared.
	detailLines  = 4    // A finding's detail may be this far below it.
	messageLines = 160  // A heading's message may be this far below it.
)

// Digest accumulates the diagnostics of one log. It is for one goroutine.
type Digest struct {
	banks        []bank
	lines        int64
	last         int64 // It is the number of the latest line.
	unwrapper    unwrapper
	prefixes     prefixScanner
	steps        steps
	history      history
	earlierLines earlierLines
	groups       grouper
	// open is the latest finding. It is not yet in a group while waiting, the
	// number of lines in which its detail may still come, is above zero.
	open    finding
	waiting int
	run     run
	// unexplained has the samples whose following lines are still to come, in log order.
	unexplained []*sample
}

// Digest starts the digest of a log.
func (m *Matcher) Digest() *Digest {
	return &Digest{banks: m.banks(), prefixes: prefixScanner{banks: m.banks()}, groups: newGrouper()}
}

// Add takes the log's next line, without its newline or escape sequences, and
// the number under which to report it. It does not retain line.
func (d *Digest) Add(number int64, line []byte) {
	if number != d.last || d.lines == 0 { // The pieces of a line that CRs part share its number.
		d.lines++
	}
	d.last = number
	d.unwrapper.add(number, line, d.addWhole)
}

// addWhole takes a line as its program wrote it.
func (d *Digest) addWhole(number int64, line []byte) {
	searched := searchedPart(line)
	split := d.prefixes.split(searched)
	if d.steps.observe(split.text) {
		d.history.startsStep = true
	}
	r, found := d.recognise(searched, &split)
	if r == nil && len(line) > maxLine {
		r, found = firstMatch(d.banks, laterError(line))
	}
	isIgnored := r != nil && r.Ignore != "" && r.ignore().matches(found.line)
	isLogged := d.earlierLines.isLoggedByTest(split.text)
	if isIgnored || r != nil && (r.Fallback && isExcerpt(split.text) || isLogged && !r.isUsers) {
		r = nil
	}
	if d.waiting > 0 && split.sourceID == d.open.sourceID && d.takeDetail(number, split.text, r) {
		r = nil
	}
	switch {
	case r != nil:
		d.begin(r, number, &found, &split)
	case d.steps.aside == 0:
		d.history.add(number, split.text, split.sourceID, nil, 0)
		if isIgnored {
			d.history.dismiss(number)
		}
	}
	d.earlierLines.observe(number, split.text)
	for len(d.unexplained) > 0 && d.unexplained[0].position+linesBelow < d.history.end {
		d.explain(d.unexplained[0])
		d.unexplained[0].logged = nil
		d.unexplained = d.unexplained[1:]
	}
}

// AddStderr is Add for a line that the command wrote to its standard error.
func (d *Digest) AddStderr(number int64, line []byte) {
	d.Add(number, line)
	d.history.markStderr(number)
}

// recognise returns the rule that takes a line, or nil, and its match.
func (d *Digest) recognise(line []byte, split *splitLine) (*rule, match) {
	r, found := firstMatch(d.banks, split.text)
	if len(split.tagged) != len(split.text) && (r == nil || r.Fallback) {
		if tagged, m := firstMatch(d.banks, split.tagged); tagged != nil && (r == nil || !tagged.Fallback) {
			r, found = tagged, m
		}
	}
	// A user's pattern may have been written for the line with its prefixes.
	if len(split.text) != len(line) && d.banks[0].rules[0].isUsers {
		if whole, m := firstMatch(d.banks, line); whole != nil && whole.isUsers {
			return whole, m
		}
	}
	if r == nil && split.level != "" && len(split.text) > 0 && indentOf(split.text) == 0 {
		return ruleForLevel(d.banks, split.level), match{expression: &expression{}, line: split.text}
	}
	return r, found
}

// takeDetail reports whether a line, which r matches, completes the open finding.
func (d *Digest) takeDetail(number int64, text []byte, r *rule) bool {
	if d.open.rule.Heading {
		return d.takeMessage(number, text, r)
	}
	if r == nil || r.Fallback || d.open.rule.NeedsDetail {
		if detail, ok := d.open.rule.detail().find(text); ok {
			d.open.complete(number, &detail)
			d.closeFinding()
			return true
		}
	}
	if d.waiting == 1 {
		d.closeFinding()
	} else {
		d.waiting--
	}
	return false
}

// takeMessage is takeDetail for a heading. It also takes the quoted source that
// comes before the message, where that only looks like an error.
func (d *Digest) takeMessage(number int64, text []byte, r *rule) bool {
	f := &d.open
	switch {
	case f.rule.explain().matches(text):
		f.detail, f.detailNumber = append(f.detail, text...), number
		f.fields[messageField] = append(f.fields[messageField][:0], text...)
		d.earlierLines.noteReported(f.fields[testField])
		d.closeFinding()
		return true
	case d.waiting == 1 || f.rule.until().matches(text):
		d.closeFinding()
		return false
	}
	d.waiting--
	return r != nil && r.Fallback && indentOf(text) > 0
}

func (d *Digest) begin(r *rule, number int64, m *match, split *splitLine) {
	d.closeFinding()
	f := &d.open
	f.start(r, number, m)
	f.source, f.sourceID = append(f.source[:0], split.source...), split.sourceID
	f.step, f.isAside = d.steps.current, d.steps.aside > 0 && f.rank != rankConsequence
	f.placeInRun = d.run.extend(r, d.lines)
	if d.earlierLines.isRecap(f) {
		f.rank = rankInfo
	}
	f.position = nowhere
	if !f.isAside && len(trimEnd(split.text)) > 0 {
		d.history.add(number, split.text, split.sourceID, r, f.rank)
		f.position = d.history.end - 1
	}
	d.earlierLines.complete(f)
	d.waiting = detailLines
	if r.Heading {
		d.waiting = messageLines
	} else if r.Detail == "" || len(f.detail) > 0 || f.rank == rankConsequence && !r.NeedsDetail {
		d.closeFinding()
	}
}

// A run is findings of one pattern on neighbouring lines. Tools such as npm tag
// every line of one message as an error, and the first lines say the most.
type run struct {
	rule   *rule
	last   int64
	length int
}

// extend takes a finding on the log's nth line, and returns how many precede it in its run.
func (r *run) extend(matched *rule, nth int64) int {
	r.length++
	if matched != r.rule || nth-r.last > 2 {
		r.length = 1
	}
	r.rule, r.last = matched, nth
	return r.length - 1
}

// closeFinding puts the open finding, if there is one, into its group.
func (d *Digest) closeFinding() {
	if d.waiting == 0 {
		return
	}
	d.waiting = 0
	if d.open.isIncomplete() {
		if d.open.position >= d.history.start() {
			d.history.at(d.open.position).rule = nil
		}
		return
	}
	if s := d.groups.add(&d.open, d.earlierLines.recapFrom); s != nil {
		d.unexplained = append(d.unexplained, s)
	}
}

// explain gives s its clues, if its line is still in the history.
func (d *Digest) explain(s *sample) {
	if s.position >= d.history.start() && d.history.at(s.position).number == s.line.Number {
		s.clues = d.history.explain(s.position, s.logged)
	}
}

// isExcerpt recognises source code that a compiler quotes, as in
// `12 | puts("error: none")`.
func isExcerpt(line []byte) bool {
	rest := bytes.TrimLeft(line[:min(len(line), 18)], " >0123456789")
	gutter := min(len(line), 18) - len(rest)
	return gutter > 0 && (line[gutter-1] == ' ' && hasAt(rest, 0, "| ") || hasAt(rest, 0, "▕"))
}
