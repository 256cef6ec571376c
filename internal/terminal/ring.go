package terminal

import "slices"

const (
	chunkSize = 32 << 10
	maxChunks = 16
)

// A chunk is a stretch of whole characters and sequences that can be replayed by itself.
type chunk struct {
	pos      int64
	data     []byte
	settings settings // These are the settings at its start.

	switchesScreen bool // It enters or leaves the alternate screen.
	leavesLine     bool // It reaches beyond the cursor's line.
	resizes        bool // The size changes in it.
	stale          bool // Later output has replaced all that it drew.
}

func (c *chunk) end() int64 { return c.pos + int64(len(c.data)) }

func (c *chunk) append(b []byte) {
	if need := len(c.data) + len(b); need > cap(c.data) {
		c.data = append(make([]byte, 0, min(max(2*need, 256), chunkSize)), c.data...)
	}
	c.data = append(c.data, b...)
}

func (s *Screen) last() *chunk { return &s.ring[len(s.ring)-1] }

// reserve returns the last chunk, once it has room for n bytes.
func (s *Screen) reserve(n int) *chunk {
	if len(s.last().data)+n > chunkSize {
		next := chunk{pos: s.last().end(), settings: s.settings}
		if len(s.ring) == maxChunks {
			// A chunk that only redraws one line, such as a progress bar's, is not worth an emulator.
			if oldest := &s.ring[0]; oldest.leavesLine && !oldest.stale && s.fed < oldest.end() {
				s.feed(oldest)
			}
			next.data = s.ring[0].data[:0]
			s.ring, s.partial = slices.Delete(s.ring, 0, 1), true
		}
		s.ring = append(s.ring, next)
	}
	return s.last()
}

// scrolled notes that text has moved the cursor down by at least n rows. After two screenfuls of
// that, with no jump in between, nothing from before can be on the screen.
func (s *Screen) scrolled(n int) {
	s.last().leavesLine = true
	s.flowRows += n
	if s.flowRows > s.rows && !s.paging {
		s.releaseMain() // Text that scrolls away is no drawing.
	}
	if s.flowRows > 2*s.rows && s.settings.bottom == 0 {
		s.replacedFrom(s.flowStart)
		s.flowStart, s.flowRows = s.last().end(), 0
	}
}

// jumped notes a sequence that may move the cursor up.
func (s *Screen) jumped() {
	s.last().leavesLine = true
	s.lastJump = s.last().end()
	s.flowStart, s.flowRows = s.lastJump, 0
}

// replacedFrom notes that the current screen owes nothing to the output before pos.
func (s *Screen) replacedFrom(pos int64) {
	for i := len(s.ring) - 2; i >= 0; i-- {
		c := &s.ring[i]
		if s.settings.altScreen && (c.switchesScreen || s.ring[i+1].switchesScreen) {
			return // The main screen will be back.
		}
		c.stale = c.stale || c.end() <= pos
	}
}

// jumps reports whether a sequence may move the cursor or text against the flow, or depends on
// where the cursor is.
func jumps(kind tokenKind, token []byte) bool {
	switch final := token[len(token)-1]; kind {
	case tokenEscape:
		return len(token) == 2 && slices.Contains([]byte("78Mc"), final)
	case tokenCSI:
		if final == 'h' || final == 'l' {
			c := parseCSI(token)
			return slices.ContainsFunc(c.params[:c.n], func(mode int) bool { return isAltScreenMode(mode) || mode == modeOrigin })
		}
		return slices.Contains([]byte("AFHLTdfrsu"), final)
	}
	return false
}

// feed gives the emulator, which it creates if need be, the part of c that it has not had.
func (s *Screen) feed(c *chunk) {
	if s.emulator == nil {
		s.emulator = newEmulator(s.cols, s.rows)
		s.emulator.write(s.snapshot)
		s.snapshot = nil
	}
	if s.fed < c.pos {
		if !c.settings.altScreen {
			s.emulator.forgetHistory()
			s.emulator.staleRows = s.rows
		}
		s.emulator.changeSettings(&c.settings)
		s.fed = c.pos
	}
	s.emulator.write(c.data[s.fed-c.pos:])
	s.fed = c.end()
}

// catchUp returns an emulator that shows the current screen.
func (s *Screen) catchUp() *emulator {
	for i := range s.ring {
		if c := &s.ring[i]; c == s.last() || !c.stale && s.fed < c.end() {
			s.feed(c)
		}
	}
	return s.emulator
}
