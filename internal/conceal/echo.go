package conceal

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// An echo finds the terminal's echo of secret keys. A Set cannot, if the secret is
// short, is typed a key at a time, or is corrected on the way.
type echo struct {
	// expected holds the text that has been typed and not yet echoed, without spaces.
	expected []byte
	// matched counts the bytes of expected that have just been printed, starting at from.
	matched int
	from    position
	// end is the position of the last byte of the latest echo.
	end position
}

func (e *echo) expect(keys []byte) {
	for _, b := range []byte(withoutSequences(string(keys))) {
		if strings.IndexByte(LineEnds, b) >= 0 {
			e.expected = append(e.expected, '\n')
		} else if b > ' ' && b != del {
			e.expected = append(e.expected, b)
		}
	}
}

// expectEdited is expect for a console that paints only the outcome of quick keys, as
// Windows' does. Text that is erased before it has been echoed is not expected.
func (e *echo) expectEdited(keys []byte) {
	for _, key := range []byte(withoutSequences(string(keys))) {
		lineStart := bytes.LastIndexByte(e.expected, '\n') + 1
		switch key {
		case del, '\b':
			_, size := utf8.DecodeLastRune(e.expected[lineStart:])
			e.expected = e.expected[:len(e.expected)-size]
		case ansi.NAK:
			e.expected = e.expected[:lineStart]
		default:
			e.expect([]byte{key})
		}
		if e.matched >= len(e.expected) {
			e.matched = 0
		}
	}
}

// step takes a byte of text, and returns where the echo that ends with it began, or
// nowhere. A line that is not echoed by the next newline never will be.
func (e *echo) step(c cell) position {
	switch {
	case len(e.expected) == 0:
		return nowhere
	case c.b == '\n':
		_, e.expected, _ = bytes.Cut(e.expected, []byte("\n"))
		e.matched = 0
		return nowhere
	case c.b <= ' ':
		return nowhere
	case c.b != e.expected[e.matched]:
		e.matched = 0
	}
	if c.b != e.expected[e.matched] {
		return nowhere
	}
	if e.matched == 0 {
		e.from = c.at
	}
	e.matched++
	if e.matched < len(e.expected) && e.expected[e.matched] != '\n' {
		return nowhere
	}
	from := e.from
	if e.end > 0 && from == e.end+1 {
		from = e.end // Keys that are echoed one by one share a Marker.
	}
	e.expected, e.matched, e.end = e.expected[e.matched:], 0, c.at
	return from
}

// unfinished returns where an echo began that has got some way, or nowhere.
func (e *echo) unfinished() position {
	if e.matched < MinLength {
		return nowhere
	}
	return e.from
}

// doubt returns where the text begins that is to be held back, or nowhere.
func (e *echo) doubt(p patience) position {
	if e.matched == 0 || (p == holdRevealing && e.matched <= min(len(e.expected)/2, maxShown)) {
		return nowhere
	}
	return e.from
}
