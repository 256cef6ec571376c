package terminal

// TextWithScrollback returns the rows of the screen, below at most limit rows that have
// scrolled off it. Those are found by replaying the latest output, so they cost nothing
// until they are asked for. The alternate screen has none.
func (s *Screen) TextWithScrollback(limit int) []string {
	s.mu.Lock()
	defer s.unlock()
	visible := s.catchUp().text()
	if s.settings.altScreen || limit <= 0 {
		return visible
	}
	replay := newEmulator(s.sizeAt(s.ring[0].pos))
	replay.historyLimit = max(limit, historyRows)
	replay.changeSettings(&s.ring[0].settings)
	for _, c := range s.ring {
		done := int64(0)
		for _, r := range s.resizesIn(c.pos, c.end()) {
			replay.write(c.data[done : r.pos-c.pos])
			replay.resize(r.cols, r.rows, r.takenLines)
			done = r.pos - c.pos
		}
		replay.write(c.data[done:])
	}
	above := replay.history
	if len(s.resizes) > 0 {
		above = above.rewrapped(s.cols)
	}
	var lines []string
	for _, row := range above[max(len(above)-limit, 0):] {
		lines = append(lines, row.text())
	}
	return append(lines, visible...)
}
