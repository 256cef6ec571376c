package conceal

import (
	"slices"
	"unicode/utf8"
)

// maxBackspaces is how many backspaces in a row an overstrike can follow at least.
const maxBackspaces = 256

// An overstrike finds the secrets that appear when each backspace takes back the
// character before it, as in a corrected line or in man's bold and underlined text.
type overstrike struct {
	row []struck
}

// A struck is a byte that stands on the row, with the state of the search after it.
type struck struct {
	node *node
	at   position
	b    byte
}

func (o *overstrike) reset() { o.row = o.row[:0] }

// step takes a byte, and returns where the longest secret that ends with it began,
// or nowhere.
func (o *overstrike) step(t *trie, c cell) (from position) {
	switch c.b {
	case '\r', '\n':
		o.reset()
		return nowhere
	case '\b':
		o.row = o.row[:o.lastCharacter()]
		return nowhere
	}
	n := t.root
	if len(o.row) > 0 {
		n = o.row[len(o.row)-1].node
	}
	n = t.advance(n, c.b)
	if keep := int(n.depth) + maxBackspaces*utf8.UTFMax; len(o.row) > 2*keep {
		o.row = slices.Delete(o.row, 0, len(o.row)-keep)
	}
	o.row = append(o.row, struck{node: n, at: c.at, b: c.b})
	return o.start(len(o.row), n.found)
}

// lastCharacter returns the index at which the row's last character begins.
func (o *overstrike) lastCharacter() int {
	i := max(0, len(o.row)-1)
	for i > max(0, len(o.row)-utf8.UTFMax) && !utf8.RuneStart(o.row[i].b) {
		i--
	}
	return i
}

// start returns where the last length bytes before an index begin, or nowhere if length is 0.
func (o *overstrike) start(end int, length int32) position {
	if length == 0 {
		return nowhere
	}
	return o.row[max(0, end-int(length))].at
}

// doubt returns where the text begins that is to be held back, or nowhere.
func (o *overstrike) doubt(p patience) position {
	from := nowhere
	if end := len(o.row); end > 0 {
		if n := o.row[end-1].node; n.revealing || (p != holdRevealing && n.child != nil) {
			from = o.start(end, n.depth)
		}
	}
	// A backspace may yet take back a character that has spoilt most of a secret.
	if end := o.lastCharacter(); end > 0 && p != holdRevealing {
		if n := o.row[end-1].node; n.revealing && o.row[len(o.row)-1].node.found == 0 {
			from = min(from, o.start(end, n.depth))
		}
	}
	return from
}
