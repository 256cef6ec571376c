package conpty

import "unicode"

// A mark is printable, because only text keeps its order on the way through a
// pseudoconsole. It ends its row, so that what follows cannot overwrite it
// before it is painted. A Filter delivers it in one piece. The parentheses have
// codes in cmd's PROMPT, so that listing that variable shows no mark.
const (
	MarkOpening = "~pdk("
	MarkClosing = markEnd + "\r\n"
	markEnd     = ")kdp~"
)

// minNonce is the length of the shortest nonce that makes an opening a real one.
const minNonce = 8

// A markState follows the output's way through a mark.
type markState struct {
	recent [len(markEnd)]byte // These are the last characters.
	open   bool
	nonce  int  // So many letters and digits have followed the opening. It is -1 after them.
	headed bool // They were a nonce and its semicolon.
}

func (m *markState) add(r rune) {
	copy(m.recent[:], m.recent[1:])
	m.recent[len(m.recent)-1] = byte(min(r, 0xff))
	switch {
	case string(m.recent[:]) == MarkOpening:
		m.open, m.nonce, m.headed = true, 0, false
	case !m.open || m.nonce < 0:
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		m.nonce++
	default:
		m.headed = r == ';' && m.nonce >= minNonce
		m.nonce = -1
	}
}

// opening reports whether the output ends with the first part of a mark's opening.
func (m *markState) opening() bool {
	for n := 1; n < len(MarkOpening); n++ {
		if string(m.recent[len(m.recent)-n:]) == MarkOpening[:n] {
			return true
		}
	}
	return false
}

// inMessage reports whether the output is in a real mark, and not after text
// that only mentions an opening.
func (m *markState) inMessage() bool { return m.open && m.headed }

func (m *markState) ended() bool { return string(m.recent[:]) == markEnd }
