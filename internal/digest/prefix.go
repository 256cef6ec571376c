package digest

import (
	"bytes"
	"slices"
)

const (
	maxPrefixes   = 8   // A line has at most this many prefixes.
	maxName       = 100 // A name in a prefix has at most this many bytes, and so has its padding.
	maxJobAndStep = 512 // The names of a CI job and its step have at most this many bytes together.
	maxAnnounced  = 64  // This many names that only a banner shows to be prefixes are remembered.
	seenSlots     = 256 // About this many names are remembered in all.
	doubtedLines  = 2   // A name may be the tool's own words until it has started more lines than this.
)

// A splitLine is a line of a log, told apart from the prefixes that CI systems, process managers
// and build tools put before it. Its slices point into the line.
type splitLine struct {
	// text is what the tool itself printed, with its indentation but no spaces at its end.
	// It is empty for a line that is only a prefix.
	text []byte
	// tagged is text with the tag before it that the tool may have printed itself: a level, as in
	// "[error] no such file", a last name in brackets, as in "[vite] ready", or a last name that the log
	// has hardly had yet, as in "cart:total: FAIL". It is text if there is none.
	tagged []byte
	// level is "error", "warning" or "info" if a prefix gave one, and empty otherwise.
	level string
	// source is the innermost name in the prefixes: a service, a task, or a CI job and its step with a tab between.
	source []byte
	// sourceID is the same for lines whose prefixes hold the same names, and 0 if they hold none.
	sourceID uint64
}

// A prefix is one of those before a line. The zero prefix means that there is none.
type prefix struct {
	size  int // This includes the space that parts it from the text.
	name  []byte
	level string
	isTag bool // The tool may have printed it itself.
}

// A prefixScanner splits the lines of one log, in order. It remembers what a single line cannot
// show. The zero prefixScanner is ready for use, and knows only the prefixes of known forms.
type prefixScanner struct {
	banks             []bank // These tell whether a shared label hides a diagnostic.
	label             sharedLabel
	group             exceptionGroup
	clockGap, mockGap gap
	jobAndStep        uint64 // This is the hash of the latest CI job and step.
	// announced is a ring of the hashes of the names that a script's banner has followed.
	announced      [maxAnnounced]uint64
	announcedCount int
	// seen counts the lines of recent names, each in the slot that its hash gives.
	seen [seenSlots]struct {
		hash  uint64
		lines int
	}
}

// split takes the prefixes off a line. It goes by shape, so a caller that finds nothing in the text
// should also try the tagged text. A word such as ERROR is never taken for a name.
func (s *prefixScanner) split(line []byte) (split splitLine) {
	split.text = withoutPadding(withoutBOM(line))
	split.tagged = split.text
	// A bare number has no prefix, and floods of them are common.
	if skip(line, 0, isDigit) == len(line) {
		return split
	}
	if p := s.ciNames(split.text); p.size > 0 {
		split.take(p)
	}
	s.takeKnown(&split)
	s.takeSharedLabel(&split)
	if size := s.group.gutterEnd(&split); size > 0 {
		split.take(prefix{size: size})
	}
	// A tool follows its own tag with a message, so a tag before an indented line or a comment is another's.
	if first := at(split.text, 0); (first == ' ' || first == '\t' || first == '#') && !split.isSevere() {
		split.tagged = split.text
	}
	return split
}

// takeKnown moves past the prefixes of known forms.
func (s *prefixScanner) takeKnown(split *splitLine) {
	for range maxPrefixes {
		p := s.next(split.text)
		if p.size == 0 {
			return
		}
		if len(p.name) > 0 && s.isDoubted(p.name) {
			p.isTag = true
		}
		split.take(p)
	}
}

func (l *splitLine) isSevere() bool { return l.level == "error" || l.level == "warning" }

// take moves past a prefix at the start of the text.
func (l *splitLine) take(p prefix) {
	rest := withoutBOM(l.text[p.size:])
	switch {
	case p.level != "":
		l.level, l.tagged = p.level, l.text
	case l.isSevere():
		// The tagged text keeps the severity.
	case p.isTag:
		l.tagged = l.text
	default:
		l.tagged = rest
	}
	if len(p.name) > 0 {
		l.sourceID = hashName(l.sourceID, p.name)
		// A number, such as a process's id, says less than the name before it.
		if len(l.source) == 0 || !isDigit(p.name[0]) {
			l.source = p.name
		}
	}
	l.text = rest
}

// next returns the prefix that b starts with. The first byte rules out most forms.
func (s *prefixScanner) next(b []byte) prefix {
	switch c := at(b, 0); {
	case c == '[':
		return bracketed(b)
	case c == '#' && at(b, 1) == '#':
		return annotation(b)
	case c == '#':
		return dockerStep(b)
	case c == ' ':
		return s.indented(b)
	case c == '=':
		return s.machine(b)
	case isDigit(c):
		if p := s.timed(b); p.size > 0 {
			return p
		}
		if p := numbered(b); p.size > 0 {
			return p
		}
	case isUpper(c):
		if p := s.timed(b); p.size > 0 {
			return p
		}
		if p := s.capitalised(b); p.size > 0 {
			return p
		}
	}
	return s.named(b)
}

// ciNames reads "job\tstep\t", as `gh run view --log` prints it. Tables have tabs too, so a time must
// follow, unless the names are those of the line before.
func (s *prefixScanner) ciNames(b []byte) prefix {
	head := b[:min(len(b), maxJobAndStep)]
	job := bytes.IndexByte(head, '\t')
	if job <= 0 {
		return prefix{}
	}
	step := bytes.IndexByte(head[job+1:], '\t')
	if step < 0 {
		return prefix{}
	}
	names := b[:job+1+step]
	hash := hashName(0, names)
	if hash != s.jobAndStep && !startsWithISOTime(withoutBOM(b[len(names)+1:])) {
		return prefix{}
	}
	s.jobAndStep = hash
	return prefix{size: len(names) + 1, name: names}
}

// isDoubted counts a line under a name, and reports whether it is one of the name's first.
func (s *prefixScanner) isDoubted(name []byte) bool {
	hash := hashName(0, name)
	slot := &s.seen[hash%seenSlots]
	if slot.hash != hash {
		slot.hash, slot.lines = hash, 0
	}
	slot.lines++
	return slot.lines <= doubtedLines
}

func (s *prefixScanner) announce(name []byte) {
	if !s.isAnnounced(name) {
		s.announced[s.announcedCount%maxAnnounced] = hashName(0, name)
		s.announcedCount++
	}
}

func (s *prefixScanner) isAnnounced(name []byte) bool {
	return s.announcedCount > 0 && slices.Contains(s.announced[:min(s.announcedCount, maxAnnounced)], hashName(0, name))
}

// A gap follows a prefix that some tools end with two spaces and others with one. It is two spaces
// wide until a line shows that it is not.
type gap struct{ isSingle bool }

// end returns where the text starts if the gap starts at i, and 0 if there is no gap.
func (g *gap) end(b []byte, i int) int {
	end := afterSpace(b, i)
	if end == 0 || end == len(b) {
		return end
	}
	if b[end] != ' ' {
		g.isSingle = true
	}
	if g.isSingle {
		return end
	}
	return end + 1
}

// hashName adds a name to the hash of those before it, by FNV-1a. The result is never 0.
func hashName(hash uint64, name []byte) uint64 {
	hash ^= 14695981039346656037
	for _, c := range name {
		hash = (hash ^ uint64(c)) * 1099511628211
	}
	return hash | 1<<63
}

// withoutPadding drops the spaces with which consoles and copied logs end their lines.
func withoutPadding(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return b
}

func withoutBOM(b []byte) []byte {
	if hasAt(b, 0, "\ufeff") {
		return b[len("\ufeff"):]
	}
	return b
}
