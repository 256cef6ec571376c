package conceal

import (
	"math"
	"slices"
	"unicode/utf8"
)

// A position counts the bytes that a Filter has been given, from 1.
type position int64

// nowhere comes after every position.
const nowhere position = math.MaxInt64

const (
	// These keep ordinary lines from passing for a wrapped secret, as the output of
	// seq would for 1234. A row between two wraps holds at least minRow bytes of it,
	// and a secret with a newline inside has at least minWrapped in all.
	minRow, minWrapped = 16, 8
	maxGap, maxGutter  = 256, 6
	// maxWraps bounds the candidates that are followed across wraps at one time.
	maxWraps = 16
)

// A matcher finds secrets in text that has no escape sequences, a byte at a time.
// The zero matcher is at the start of a text.
type matcher struct {
	node *node
	// path holds the latest bytes, as many as node stands for.
	path  []cell
	wraps []wrap
}

// A wrap is the start of a word that has met a gap, and may go on after it.
type wrap struct {
	node *node
	from position
	// row counts the bytes since the last gap, and afterReturn means that that had no newline.
	row         int
	afterReturn bool
	// gap is the length of the gap that it is in, or 0. That is a wrap only if it
	// is broken, which means that it has more than spaces.
	gap             int
	broken, newline bool
	// gutter counts the bytes of that gap, after its newline, that are not blank.
	gutter int
	// multiline means that this gap or an earlier one has had a newline.
	multiline bool
}

func (m *matcher) idle() bool { return len(m.path) == 0 && len(m.wraps) == 0 }

func (m *matcher) clone() matcher {
	return matcher{node: m.node, path: slices.Clone(m.path), wraps: slices.Clone(m.wraps)}
}

// moveTo carries the matcher over to another trie.
func (m *matcher) moveTo(t *trie) {
	path := m.path
	*m = matcher{}
	for _, c := range path {
		m.step(t, c)
	}
}

// step takes a byte, and returns where the longest secret that ends with it began,
// or nowhere.
func (m *matcher) step(t *trie, c cell) (from position) {
	if len(m.path) == 0 {
		m.node = t.root
	}
	if isGap(c.b) {
		for n := m.node; n != t.root && len(m.wraps) < maxWraps/2; n = n.suffix {
			m.wraps = append(m.wraps, wrap{node: n, from: m.path[len(m.path)-int(n.depth)].at, row: minRow})
		}
	}
	from = m.stepWraps(c.b)

	m.node = t.advance(m.node, c.b)
	m.path = append(m.path, c)
	if m.node.found > 0 {
		from = min(from, m.path[len(m.path)-int(m.node.found)].at)
	}
	for m.node != t.root && m.node.child == nil {
		m.node = m.node.suffix
	}
	if m.node == t.root {
		m.path = m.path[:0]
	} else {
		m.path = m.path[len(m.path)-int(m.node.depth):]
	}
	return from
}

func (m *matcher) stepWraps(b byte) (from position) {
	from = nowhere
	if len(m.wraps) == 0 {
		return from
	}
	var buffer [2 * maxWraps]wrap
	next := buffer[:0]
	for _, w := range m.wraps {
		if stayed, ok := w.stay(b); ok {
			next = append(next, stayed)
		}
		advanced, ok := w.advance(b)
		if !ok {
			continue
		}
		n := advanced.node
		if n.found == n.depth && (n.depth >= minWrapped || !advanced.multiline) {
			from = min(from, advanced.from)
		}
		if n.child != nil {
			next = append(next, advanced)
		}
	}
	m.wraps = append(m.wraps[:0], next[:min(len(next), maxWraps)]...)
	return from
}

// stay takes b as no part of the word. That is so for a gap, and for the last
// character when a line editor goes back and prints it again.
func (w wrap) stay(b byte) (_ wrap, ok bool) {
	if w.newline && isGutter(b) {
		w.gutter++
		return w, w.gutter <= maxGutter
	}
	if !isGap(b) {
		ok = w.broken && !w.newline && b == w.node.last
		w.gap, w.broken = 0, false
		return w, ok
	}
	ok = w.gap < maxGap && (b != '\n' || !w.newline)
	w.gap++
	w.broken = w.broken || isBreak(b)
	w.newline = w.newline || b == '\n'
	w.multiline = w.multiline || w.newline
	return w, ok
}

// advance takes b as the word's next byte.
func (w wrap) advance(b byte) (_ wrap, ok bool) {
	if w.gap > 0 {
		// An editor may go back to paint a row's last column by itself, and then wrap.
		lastColumn := w.newline && w.afterReturn && w.row <= utf8.UTFMax
		if !w.broken || (w.row < minRow && !lastColumn) {
			return w, false
		}
		w = wrap{node: w.node, from: w.from, multiline: w.multiline, afterReturn: !w.newline}
	}
	w.node = w.node.next(b)
	w.row++
	return w, w.node != nil
}

// A patience says which starts of secrets are worth holding output back for.
type patience int

const (
	// holdAll is for the middle of a write.
	holdAll patience = iota
	// holdLikely is for the end of a write. It lets a line or a word go that merely
	// ends as a secret begins.
	holdLikely
	// holdRevealing is for a pause. It holds only what gives much of a secret away,
	// and has not been ended by a space or a newline.
	holdRevealing
)

// doubt returns where the text begins that is to be held back, or nowhere.
func (m *matcher) doubt(p patience) position {
	from := nowhere
	if len(m.path) > 0 && (p != holdRevealing || m.node.revealing) {
		from = m.path[0].at
	}
	for _, w := range m.wraps {
		inWord, revealing := w.gap == 0, w.node.revealing
		if p == holdAll || (inWord && revealing) || (p == holdLikely && (inWord || revealing)) {
			from = min(from, w.from)
		}
	}
	return from
}

// endLine gives up the words that could go on only after a wrap.
func (m *matcher) endLine() {
	m.wraps = slices.DeleteFunc(m.wraps, func(w wrap) bool { return w.gap > 0 })
}
