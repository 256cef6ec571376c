package digest

import (
	"bytes"
	"iter"
)

const (
	historyLines = 512 // This many recent lines are kept.
	maxAlike     = 2   // Only this many lines that differ from the one before in their numbers alone are kept.
	maxFrames    = 30  // Only this many frames of one stack are kept, and its last.
	nowhere      = -1  // It is the position of a line that was not kept.
)

// A pastLine is a recent line that is not blank, without its prefix.
type pastLine struct {
	number int64
	text   []byte
	source uint64
	indent int
	shape  shape
	// afterBlank is set if a blank line came just before, and startsStep if the
	// line is the first output of a step of a CI job.
	afterBlank, startsStep bool
	rule                   *rule // It is nil unless the line is a finding.
	rank                   rank
	isIgnored              bool
	known                  traits // It is zero until traits is first called.
}

func (l *pastLine) traits() traits {
	if l.known == 0 {
		l.known = traitsOf(l.text[l.indent:]) | examined
	}
	return l.known
}

func (l *pastLine) is(t traits) bool { return l.traits()&t != 0 }

// isFinding reports whether the line is an error or a warning.
func (l *pastLine) isFinding() bool { return l.rule != nil && l.rank < rankInfo }

// announces reports whether the line leaves its message to the next one.
func (l *pastLine) announces() bool { return bytes.HasSuffix(l.text, []byte(":")) }

func (l *pastLine) hit() Hit { return Hit{l.number, clip(l.text, 0)} }

// history is a ring of the log's recent lines. A position counts the lines that
// were ever put in it. Of a run of lines that differ only in their numbers it
// keeps the first two and the last, so that progress does not push out a cause.
type history struct {
	ring                   []pastLine
	end                    int // It is the next line's position.
	afterBlank, startsStep bool
	alike, frames          int // These are the lengths of the current runs.
	shapes                 shapeCounts
	// unusual has lines of an uncommon shape that have left the ring, and stderr those of the standard error.
	unusual, stderr shelf
}

func (h *history) start() int { return max(0, h.end-historyLines) }

func (h *history) at(position int) *pastLine { return &h.ring[position%historyLines] }

// below yields the lines of the same source and step that follow a position,
// within a distance.
func (h *history) below(position, distance int) iter.Seq[*pastLine] {
	return func(yield func(*pastLine) bool) {
		for p := position + 1; p < min(h.end, position+1+distance) && !h.at(p).startsStep; p++ {
			if l := h.at(p); l.source == h.at(position).source && !yield(l) {
				return
			}
		}
	}
}

// above is like below for the lines that precede a position, nearest first.
func (h *history) above(position, distance int) iter.Seq[*pastLine] {
	return func(yield func(*pastLine) bool) {
		for p := position - 1; p >= max(h.start(), position-distance) && !h.at(p+1).startsStep; p-- {
			if l := h.at(p); l.source == h.at(position).source && !yield(l) {
				return
			}
		}
	}
}

// add keeps a copy of the line. The rule is nil unless the line is a finding.
func (h *history) add(number int64, text []byte, source uint64, r *rule, findingRank rank) {
	text = trimEnd(text)
	if len(text) == 0 {
		h.afterBlank = true
		return
	}
	indent := indentOf(text)
	if !h.replacesLast(text, indent, r != nil && findingRank < rankInfo) {
		if len(h.ring) < historyLines {
			h.ring = append(h.ring, pastLine{})
		} else if oldest := h.at(h.end); oldest.startsStep || !h.shapes.isCommon(oldest.shape) {
			h.unusual.put(oldest)
		}
		h.end++
	}
	l := h.at(h.end - 1)
	l.number, l.text, l.source, l.indent = number, appendClippable(l.text[:0], text), source, min(indent, maxText)
	l.afterBlank, l.startsStep = h.afterBlank, h.startsStep
	l.rule, l.rank, l.isIgnored, l.known = r, findingRank, false, 0
	if h.alike <= maxAlike { // A line that replaces its like has the same shape.
		l.shape = shapeOf(text[indent:])
	}
	h.shapes.add(l.shape)
	h.afterBlank, h.startsStep = false, false
}

// isOrdinary reports whether l is like many of the log's lines, and has no word of a failure.
func (h *history) isOrdinary(l *pastLine) bool {
	return h.shapes.isCommon(l.shape) && !l.is(complains|mentions|compares|located)
}

// before yields all that is known of the lines before a position, nearest first.
func (h *history) before(position int) iter.Seq[*pastLine] {
	return func(yield func(*pastLine) bool) {
		for p := position - 1; p >= h.start(); p-- {
			if !yield(h.at(p)) {
				return
			}
		}
		h.unusual.latest()(yield)
	}
}

// markStderr notes that the latest line is of the standard error, if it has that number.
// A line of a common shape is kept only until the next comes.
func (h *history) markStderr(number int64) {
	if h.end == 0 || h.at(h.end-1).number != number {
		return
	}
	for l := range h.stderr.latest() {
		if h.shapes.isCommon(l.shape) {
			h.stderr.end--
		}
		break
	}
	h.stderr.put(h.at(h.end - 1))
}

// dismiss marks the latest line as one that a pattern ignores, if it has that number.
func (h *history) dismiss(number int64) {
	if h.end > 0 && h.at(h.end-1).number == number {
		h.at(h.end - 1).isIgnored = true
	}
}

// replacesLast follows the runs of like lines, and reports whether text
// prolongs one that is already long enough.
func (h *history) replacesLast(text []byte, indent int, isFinding bool) bool {
	if h.end == 0 || isFinding || h.startsStep || h.at(h.end-1).isFinding() {
		h.alike, h.frames = 0, 0
		return false
	}
	h.alike++
	if !sameButForNumbers(h.at(h.end-1).text, text) {
		h.alike = 0
	}
	h.frames++
	if indent == 0 || !bytes.HasPrefix(text[indent:], []byte("at ")) {
		h.frames = 0
	}
	return h.alike > maxAlike || h.frames > maxFrames
}

func sameButForNumbers(a, b []byte) bool {
	i, j := 0, 0
	for {
		for i < len(a) && a[i]-'0' < 10 {
			i++
		}
		for j < len(b) && b[j]-'0' < 10 {
			j++
		}
		if i == len(a) || j == len(b) || a[i] != b[j] {
			return i == len(a) && j == len(b)
		}
		i++
		j++
	}
}

func indentOf(text []byte) int {
	n := 0
	for n < len(text) && (text[n] == ' ' || text[n] == '\t') {
		n++
	}
	return n
}

func trimEnd(text []byte) []byte {
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}
