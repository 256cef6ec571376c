package terminal

import "bytes"

// eraseScrollback is what the clear command sends after it has erased the screen.
const eraseScrollback = "\x1b[3J"

// TextWithScrollback returns the rows of the screen, below at most limit rows that have
// scrolled off it. Those are found by replaying the latest output, so they cost nothing
// until they are asked for. The alternate screen has none.
func (s *Screen) TextWithScrollback(limit int) []string {
	s.mu.Lock()
	defer s.unlock()
	visible := s.catchUp().text()
	if s.settings.altScreen {
		return visible
	}
	var above []string
	replay := newEmulator(s.cols, s.rows)
	replay.scrolledOff = func(row *gridRow) {
		above = append(above, row.text())
		above = above[max(0, len(above)-limit):]
	}
	replay.changeSettings(&s.ring[0].settings)
	for _, c := range s.ring {
		for part := range bytes.SplitAfterSeq(c.data, []byte(eraseScrollback)) {
			replay.write(part)
			if bytes.HasSuffix(part, []byte(eraseScrollback)) {
				above = nil
			}
		}
	}
	return append(above, visible...)
}
