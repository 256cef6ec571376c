package digest

import "iter"

const shelfLines = 48

// A shelf keeps the latest few lines of some kind for longer than the history does.
type shelf struct {
	ring [shelfLines]pastLine
	end  int // It counts the lines that were ever put on the shelf.
}

// put keeps a copy of l, and reuses the oldest line's buffer for it.
func (s *shelf) put(l *pastLine) {
	slot := &s.ring[s.end%shelfLines]
	text := append(slot.text[:0], l.text...)
	*slot = *l
	slot.text = text
	s.end++
}

// latest yields the lines, the latest first.
func (s *shelf) latest() iter.Seq[*pastLine] {
	return func(yield func(*pastLine) bool) {
		for n := s.end - 1; n >= max(0, s.end-shelfLines); n-- {
			if !yield(&s.ring[n%shelfLines]) {
				return
			}
		}
	}
}
