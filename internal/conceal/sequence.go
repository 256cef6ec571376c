package conceal

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	esc = 0x1b
	del = 0x7f

	enterAltScreen = "\x1b[?1049h"

	// maxSequence is where a sequence is given up, and the rest of it is taken for
	// text. Package terminal shows nothing of a longer one.
	maxSequence = 4<<10 + 1
)

// isGap reports whether a line editor may print b where it wraps a line.
func isGap(b byte) bool { return b == ' ' || isBreak(b) }

// isBreak reports whether b takes the cursor back, or to another line.
func isBreak(b byte) bool { return b == '\r' || b == '\n' || b == '\b' }

// isGutter reports whether b may be a part of the sign that a line editor puts before
// the rest of a wrapped line, such as IPython's "⋮".
func isGutter(b byte) bool { return b >= utf8.RuneSelf || strings.IndexByte(".:>|+\\", b) >= 0 }

// isInvisible reports whether b is a control that leaves no trace in clean text.
func isInvisible(b byte) bool { return b == del || (b < ' ' && (b < '\b' || b > '\r')) }

// isString reports whether a sequence carries text, as one for the window's title does.
func isString[T string | []byte](sequence T) bool {
	return len(sequence) >= 2 && opensString(sequence[1])
}

func opensString(b byte) bool { return b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X' }

// isStyle reports whether a whole sequence is one of those that go with colours, and
// leave the cursor where it is.
func isStyle(sequence []byte) bool {
	if len(sequence) <= 2 {
		return false
	}
	final := sequence[len(sequence)-1]
	return sequence[1] == '(' || (sequence[1] == '[' && (final == 'm' || final == 'K'))
}

// isAdvance reports whether a whole sequence moves the cursor to the right.
func isAdvance(sequence []byte) bool {
	return len(sequence) > 2 && sequence[1] == '[' && sequence[len(sequence)-1] == 'C'
}

// isMove reports whether a whole sequence moves the cursor, or erases or shifts text
// other than that after the cursor on its row.
func isMove(sequence []byte) bool {
	switch string(sequence) {
	case "\x1b[1K", "\x1b[2K", "\x1b8", "\x1bM":
		return true
	}
	return len(sequence) > 2 && sequence[1] == '[' && strings.IndexByte("@ABCDEFGHJPX`df", sequence[len(sequence)-1]) >= 0
}

// mayAsk reports whether a program may wait for an answer to a whole sequence. No
// such sequence changes text or moves the cursor.
func mayAsk(sequence []byte) bool {
	if len(sequence) <= 2 || sequence[1] != '[' {
		return isString(sequence) && (bytes.HasSuffix(sequence, []byte("\a")) || bytes.HasSuffix(sequence, []byte("\x1b\\")))
	}
	final := sequence[len(sequence)-1]
	return strings.IndexByte("cnpqt", final) >= 0 || (final == 'u' && sequence[2] == '?')
}

// extendSequence says what b does to an unfinished escape sequence, by the rules of
// package terminal: whether it belongs to it, and whether the sequence is then over.
func extendSequence[T string | []byte](sequence T, b byte) (belongs, over bool) {
	switch {
	case b == 0x18 || b == 0x1a || len(sequence) > maxSequence:
		return false, true
	case isString(sequence) && sequence[len(sequence)-1] == esc:
		return b == '\\', true
	case isString(sequence):
		return b != '\n', b == '\n' || b == '\a'
	case b >= del || b < ' ':
		return false, true
	case len(sequence) == 1:
		return true, b >= '0' && b != '[' && !opensString(b)
	case sequence[1] == '[':
		return true, b >= '@'
	}
	return true, b >= '0'
}

// sequenceLength measures the sequence with which text begins.
func sequenceLength[T string | []byte](text T) (n int, over bool) {
	n = 1
	if len(text) > 1 && text[1] == '[' { // Floods of colours spend their time here.
		n = 2
		for n < min(len(text), maxSequence) && text[n] >= ' ' && text[n] < '@' {
			n++
		}
	}
	for ; n < len(text) && !over; n++ {
		var belongs bool
		belongs, over = extendSequence(text[:n], text[n])
		if !belongs {
			return n, true
		}
	}
	return n, over
}

func withoutSequences(text string) string {
	var plain strings.Builder
	for {
		start := strings.IndexByte(text, esc)
		if start < 0 {
			return plain.String() + text
		}
		plain.WriteString(text[:start])
		n, _ := sequenceLength(text[start:])
		text = text[start+n:]
	}
}
