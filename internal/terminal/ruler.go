package terminal

import (
	"bytes"
	"math"
	"sort"
)

// tickBytes is the least distance between a ruler's ticks.
const tickBytes = 16

// A ruler remembers columns along the line that was measured last, so that a move on a
// long line measures from nearby and not from its start.
type ruler struct {
	start int    // The line's editable part begins at this index. The ruler is void if that is final.
	ticks []tick // They are in order, and the first is at start. A void ruler may have none.
}

// A tick is the start of a cell.
type tick struct{ offset, col int } // The offset counts from the ruler's start.

// last returns the last tick that is neither past index nor past col.
func (r *ruler) last(index, col int) tick {
	return r.ticks[sort.Search(len(r.ticks), func(i int) bool { return r.start+r.ticks[i].offset > index || r.ticks[i].col > col })-1]
}

// forget drops what a change of the text from index on makes untrue.
func (r *ruler) forget(index int) {
	for n := len(r.ticks); n > 0 && r.start+r.ticks[n-1].offset >= index; n-- {
		r.ticks = r.ticks[:n-1]
	}
}

func (t *Text) hasRuler() bool { return len(t.ruler.ticks) > 0 && t.ruler.start >= t.floor }

// lineStart returns where the editable part of the line that holds index i begins.
func (t *Text) lineStart(i int) int {
	start, from := t.floor, t.floor
	if t.hasRuler() && i >= t.ruler.start {
		start, from = t.ruler.start, t.ruler.start+t.ruler.last(i, math.MaxInt).offset
	}
	if n := bytes.LastIndexByte(t.buf[from:i], '\n'); n >= 0 {
		return from + n + 1
	}
	return start
}

// measure goes along the line that holds the index within, and returns where it stops: at
// the line's end, at the first cell from maxIndex on, or at the cell that holds maxCol.
func (t *Text) measure(within, maxIndex, maxCol int) (index, col int) {
	r := &t.ruler
	start := t.lineStart(within)
	if !t.hasRuler() || r.start != start {
		r.start, r.ticks = start, append(r.ticks[:0], tick{})
	}
	t.cost.chargeSearch(within - start - r.last(within, math.MaxInt).offset)
	from := r.last(maxIndex, maxCol)
	index, col = start+from.offset, from.col
	for index < maxIndex && col < maxCol && !t.atLineEnd(index) {
		if index-start >= r.ticks[len(r.ticks)-1].offset+tickBytes {
			r.ticks = append(r.ticks, tick{index - start, col})
		}
		next, width := t.cell(index, col)
		if col+width > maxCol {
			break
		}
		index, col = next, col+width
	}
	return index, col
}

func (t *Text) columnAt(index int) int {
	_, col := t.measure(index, index, math.MaxInt)
	return col
}
