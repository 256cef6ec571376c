package conversation

import (
	"bytes"
	"unicode/utf8"
)

// A Line works out what stands at a prompt from the keys that were typed. It knows text
// and Backspace. After any other key, such as Up or Tab, only the echo can tell.
type Line struct {
	text   []byte
	edited bool
}

// Type adds keys.
func (l *Line) Type(keys []byte) {
	for _, key := range keys {
		switch {
		case key == '\r' || key == '\n':
			l.text = append(l.text, '\n')
		case key == '\x03':
			*l = Line{}
		case key == '\x7f' || key == '\b':
			if last, size := utf8.DecodeLastRune(l.text); last != '\n' {
				l.text = l.text[:len(l.text)-size]
			}
		case key < ' ' || len(l.text) >= maxInput:
			l.edited = true
		default:
			l.text = append(l.text, key)
		}
	}
}

// TakeEntered removes and returns the lines that Enter has ended, if there are any.
// Unless exact is set, the text is not what the REPL got.
func (l *Line) TakeEntered() (text string, exact, entered bool) {
	end := bytes.LastIndexByte(l.text, '\n')
	if end < 0 {
		return "", false, false
	}
	text, exact = string(l.text[:end]), !l.edited
	l.text = l.text[end+1:]
	l.edited = l.edited && len(l.text) > 0
	return text, exact, true
}

// Unfinished returns the text after the last Enter.
func (l *Line) Unfinished() string { return string(l.text[bytes.LastIndexByte(l.text, '\n')+1:]) }
