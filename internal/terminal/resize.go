package terminal

import (
	"fmt"
	"math"
	"slices"
)

// Terminals differ in what they do with their text when their size changes, and most cut some off. So
// a viewer that can is told what to do, by two sequences that no program's output may contain:
const (
	// takeBackSequence asks it to grow until that many lines of its scrollback are on its screen.
	takeBackSequence = "\x1b]7770;%d\x1b\\"
	// sizeSequence asks it to take that many columns and rows.
	sizeSequence = "\x1b]7771;%d;%d\x1b\\"
)

// maxResizes is how many of the latest changes of size a Screen remembers.
const maxResizes = 64

// A resize is a change of size. In the ring it is one NUL, so that it has a position of its own.
type resize struct {
	pos                int64
	fromCols, fromRows int
	cols, rows         int
	takenLines         int    // So many lines came back from the scrollback.
	redraw             []byte // It takes a viewer from the screen before to the screen after.
}

// Resize changes the size. Each side is brought into the range 1 to 1000. Lines are wrapped
// anew, and rows that no longer fit scroll off the top, to come back when there is room.
func (s *Screen) Resize(cols, rows int) {
	s.mu.Lock()
	defer s.unlock()
	cols, rows = clampSide(cols), clampSide(rows)
	if cols == s.cols && rows == s.rows {
		return
	}
	r := resize{pos: s.last().end(), fromCols: s.cols, fromRows: s.rows, cols: cols, rows: rows}
	if r.pos == 0 {
		s.emulator, s.snapshot = nil, nil // An empty screen needs none.
		r.redraw = fmt.Appendf(nil, sizeSequence, cols, rows)
	} else {
		s.resizeEmulator(&r)
	}
	s.cols, s.rows, s.settings.top, s.settings.bottom = cols, rows, 0, 0
	s.add([]byte{0})
	s.last().resizes = true
	s.jumped()
	s.resizes = append(s.resizes, r)
	if len(s.resizes) > maxResizes {
		s.resizesFrom = s.resizes[0].pos + 1
		s.resizes = slices.Delete(s.resizes, 0, 1)
	}
}

// resizeEmulator carries r out, and fills in the rest of it. The viewer erases all that is laid
// out anew before it takes the size, which leaves it only its scrollback to wrap.
func (s *Screen) resizeEmulator(r *resize) {
	for i := max(0, len(s.ring)-3); i < len(s.ring); i++ {
		s.ring[i].stale = false // A taller screen may show it.
	}
	e := s.catchUp()
	var pushedOff grid
	r.takenLines, pushedOff = e.resize(r.cols, r.rows, math.MaxInt)
	s.partial = true

	b := append(s.settings.appendChange(nil, &settings{}), "\x1b[r"...)
	b = fmt.Appendf(cellPos{1, r.fromRows}.appendMove(b), takeBackSequence, r.takenLines)
	b = fmt.Appendf(append(b, "\x1b[H\x1b[J"...), sizeSequence, r.cols, r.rows)
	r.redraw = e.appendPaint(e.appendScrolledOff(b, pushedOff))
}

// resizesIn returns the changes of size at the positions in [from, to).
func (s *Screen) resizesIn(from, to int64) (found []resize) {
	for _, r := range s.resizes {
		if r.pos >= from && r.pos < to {
			found = append(found, r)
		}
	}
	return found
}

// sizeAt returns the size for which the output at pos was meant.
func (s *Screen) sizeAt(pos int64) (cols, rows int) {
	if later := s.resizesIn(pos, math.MaxInt64); len(later) > 0 {
		return later[0].fromCols, later[0].fromRows
	}
	return s.cols, s.rows
}

// withRedraws returns data, which is the output at pos, with the redraw for each change of size in it.
func (s *Screen) withRedraws(data []byte, pos int64) []byte {
	var b []byte
	for _, r := range s.resizesIn(pos, pos+int64(len(data))) {
		b = append(append(b, data[:r.pos-pos]...), r.redraw...)
		data, pos = data[r.pos-pos+1:], r.pos+1
	}
	if b == nil {
		return data
	}
	return append(b, data...)
}
