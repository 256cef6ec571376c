package logstore

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// stepsBetweenChecks bounds the work that a Matcher does without asking whether to give up.
// A step is one instruction of the pattern on one byte, so this is some tens of milliseconds.
const stepsBetweenChecks = 2 << 20

// A Matcher runs a regular expression so that it can be stopped. Package regexp takes up
// to the pattern's size times the text's, which can be minutes for one line.
type Matcher struct {
	re     *regexp.Regexp
	giveUp func() bool
	stride int    // This many bytes are matched between two calls of giveUp.
	prefix []byte // Every match begins with this, whatever comes before it.

	withinLine bool
}

// NewMatcher returns a Matcher that calls giveUp now and then during a long match, and
// reports no match once that returns true. A short match is always finished.
func NewMatcher(re *regexp.Regexp, giveUp func() bool) *Matcher {
	m := &Matcher{re: re, giveUp: giveUp, stride: 1 << 10}
	parsed, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil { // The pattern has POSIX syntax.
		return m
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return m
	}
	prefix, _ := program.Prefix()
	m.stride, m.prefix = max(stepsBetweenChecks/len(program.Inst), 1), []byte(prefix)
	m.withinLine = !slices.ContainsFunc(program.Inst, looksPastLine)
	return m
}

func looksPastLine(inst syntax.Inst) bool {
	switch inst.Op {
	case syntax.InstRuneAny:
		return true
	case syntax.InstRune, syntax.InstRune1:
		return inst.MatchRune('\n')
	case syntax.InstEmptyWidth:
		return syntax.EmptyOp(inst.Arg)&syntax.EmptyBeginText != 0
	}
	return false
}

// WithinLine reports whether a match owes nothing to the lines before the one that it ends on.
func (m *Matcher) WithinLine() bool { return m.withinLine }

// Match reports whether text has a match.
func (m *Matcher) Match(text []byte) bool {
	if len(text) <= m.stride {
		return m.re.Match(text)
	}
	start := bytes.Index(text, m.prefix)
	if start < 0 {
		return false
	}
	reader := &stoppableReader{matcher: m, text: text[start:]}
	return m.re.MatchReader(reader) && !reader.stopped
}

// Index returns where the first match in text begins, or -1.
func (m *Matcher) Index(text []byte) int {
	start := bytes.Index(text, m.prefix)
	if start < 0 {
		return -1
	}
	reader := &stoppableReader{matcher: m, text: text[start:]}
	if at := m.re.FindReaderIndex(reader); at != nil && !reader.stopped {
		return start + at[0]
	}
	return -1
}

// A stoppableReader ends early when its Matcher gives up. That may look like a match of $.
type stoppableReader struct {
	matcher   *Matcher
	text      []byte
	unchecked int // This counts the bytes since giveUp was last called.
	stopped   bool
}

func (r *stoppableReader) ReadRune() (char rune, size int, err error) {
	if r.unchecked >= r.matcher.stride && !r.stopped {
		r.unchecked, r.stopped = 0, r.matcher.giveUp()
	}
	if r.stopped || len(r.text) == 0 {
		return 0, 0, io.EOF
	}
	char, size = utf8.DecodeRune(r.text)
	r.text, r.unchecked = r.text[size:], r.unchecked+size
	return char, size, nil
}

// WhenDone returns a giveUp function that reports whether ctx has ended.
func WhenDone(ctx context.Context) func() bool { return func() bool { return ctx.Err() != nil } }
