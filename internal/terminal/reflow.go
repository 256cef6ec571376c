package terminal

import "slices"

// This file has what a change of size does to an emulator.

const (
	// historyRows is how many rows an emulator keeps as they scroll off, to fill a screen that grows.
	historyRows = 100
	// maxHistoryRows bounds the history, together with what shrinking has pushed into it.
	maxHistoryRows = 2000
)

// keepTopRow moves the main screen's first row, which is about to scroll off, into the history.
func (e *emulator) keepTopRow() {
	if e.staleRows > 0 {
		e.staleRows--
		return
	}
	e.shown[:min(2, e.rows)].padWrapped(e.cols)
	var spare gridRow
	if len(e.history) >= e.historyLimit {
		spare, e.history = e.history[0], e.history[1:]
	} else if len(e.spareRows) > 0 {
		spare, e.spareRows = e.spareRows[0], e.spareRows[1:]
	}
	if len(e.history) == cap(e.history) { // It slides back to the start of its room, so that scrolling allocates nothing.
		e.historyRoom = slices.Grow(e.historyRoom[:0], 2*len(e.history)+1)
		e.history = append(e.historyRoom, e.history...)
	}
	e.history = append(e.history, e.shown[0])
	e.shown[0] = spare
}

// forgetHistory empties the history, and keeps its memory for the rows to come.
func (e *emulator) forgetHistory() {
	if len(e.history) > 0 {
		e.history, e.spareRows = nil, slices.Clone(e.history)
	}
}

// resize changes the size. The alternate screen is cut, since its program draws it again. The main
// screen is wrapped anew, also while it is hidden. It may take up to maxLines lines back from the
// history, and returns how many it took and which rows no longer fit at its top.
func (e *emulator) resize(cols, rows, maxLines int) (takenLines int, pushedOff grid) {
	if e.settings.altScreen {
		over := max(e.cursor.row-rows, 0)
		e.shown = e.shown[over:].resized(cols, rows)
		e.cursor.row -= over
		e.pendingWrap = false
		takenLines, pushedOff = e.reflow(&e.hidden, cols, rows, maxLines, &e.mainCursor)
	} else {
		e.hidden = make(grid, rows)
		if e.pendingWrap {
			e.cursor.col++
		}
		takenLines, pushedOff = e.reflow(&e.shown, cols, rows, maxLines, &e.cursor, &e.saved)
	}
	pastEdge := e.cursor.col > cols && !e.settings.altScreen
	e.cols, e.rows, e.settings.top, e.settings.bottom = cols, rows, 0, 0
	e.resetTabStops()
	e.moveTo(e.cursor)
	e.pendingWrap = pastEdge && e.settings.isSet(modeWrap)
	return takenLines, pushedOff
}

// reflow lays the main screen out at a new size. The places, of which the cursor is the
// first, move with their text. One may end up just past the right edge.
func (e *emulator) reflow(main *grid, cols, rows, maxLines int, places ...*cellPos) (takenLines int, pushedOff grid) {
	cursor := places[0]
	used := len(*main)
	for used > cursor.row && (*main)[used-1].text() == "" {
		used--
	}
	old := (*main)[:used]
	old.padWrapped(e.cols)
	// A screen that has room left, as after clear, stays apart from what is above it.
	missingRows := 0
	if used == len(*main) {
		missingRows = rows - len(old.rewrapped(cols))
	}
	taken, takenLines := e.takeHistory(old[0].continues, missingRows, cols, maxLines)
	old = slices.Concat(taken, old)
	old[0].continues = false
	moveDown(places, len(taken))
	// A line editor draws its line again, and finds the start by the rows that it had before.
	if e.settings.isSet(modePaste) && !e.settings.altScreen && cols != e.cols {
		start := old.lineStart(cursor.row - 1)
		for y := old.lineEnd(start) - 1; y >= start; y-- {
			old[y].cut(cols)
			old[y].continues = false
		}
	}
	laidOut := old.rewrapped(cols, places...)
	laidOut.padWrapped(cols)
	top := min(max(len(laidOut)-rows, 0), cursor.row-1)
	moveDown(places, -top)
	*main, pushedOff = laidOut[top:].resized(cols, rows), laidOut[:top]
	e.history = append(e.history, pushedOff...)
	e.history = e.history[max(len(e.history)-max(maxHistoryRows, e.historyLimit), 0):]
	e.staleRows = 0
	return takenLines, pushedOff
}

// takeHistory removes whole lines from the end of the history until they fill missingRows
// at this width. If midLine is set, the last of them goes on on the screen, and is taken in any case.
func (e *emulator) takeHistory(midLine bool, missingRows, cols, maxLines int) (taken grid, lines int) {
	from := len(e.history)
	for from > 0 && lines < maxLines && (midLine || missingRows > 0) {
		start := e.history.lineStart(from - 1)
		if e.history[start].continues {
			break // Its start is no longer kept.
		}
		if !midLine {
			missingRows -= len(e.history[start:from].rewrapped(cols))
		}
		from, midLine = start, false
		lines++
	}
	taken, e.history = e.history[from:], e.history[:from]
	return taken, lines
}

// moveDown moves places by n rows, but not above the first.
func moveDown(places []*cellPos, n int) {
	for _, place := range places {
		if *place != (cellPos{}) {
			place.row = max(place.row+n, 1)
		}
	}
}

// lineStart returns the index of the first row of the line that row y is part of.
func (g grid) lineStart(y int) int {
	for y > 0 && g[y].continues {
		y--
	}
	return y
}

// lineEnd returns the index after the last row of the line that row y is part of.
func (g grid) lineEnd(y int) int {
	for g.wraps(y) {
		y++
	}
	return y + 1
}

// wraps reports whether the line on row y goes on on the next row.
func (g grid) wraps(y int) bool { return y+1 < len(g) && g[y+1].continues }

// rewrapped returns a copy with each line wrapped at cols, and moves places with their text.
func (g grid) rewrapped(cols int, places ...*cellPos) (wrapped grid) {
	moved := make([]cellPos, len(places))
	for start := 0; start < len(g); {
		end := g.lineEnd(start)
		var cells []gridCell
		offsets := map[int]int{} // For each place on this line, it has the index in cells.
		for y := start; y < end; y++ {
			content := g.content(y)
			for i, place := range places {
				if place.row == y+1 {
					offsets[i] = len(cells) + place.col - 1
					content = g[y].cells[:max(len(content), min(place.col-1, len(g[y].cells)))]
				}
			}
			cells = append(cells, content...)
		}
		line := wrapCells(cells, cols)
		line[len(line)-1].rest = g[end-1].rest
		for i, offset := range offsets {
			moved[i] = line.placeOf(offset, cols)
			moved[i].row += len(wrapped)
		}
		wrapped, start = append(wrapped, line...), end
	}
	for i, place := range places {
		if moved[i] != (cellPos{}) {
			*place = moved[i]
		}
	}
	return wrapped
}

// padWrapped stores all the cells of each row that wraps, since the blanks at its end are inside a line.
func (g grid) padWrapped(cols int) {
	for y := range g {
		if g.wraps(y) {
			g[y].extend(cols)
		}
	}
}

// content returns the cells of row y that are part of its line. That leaves out the blanks at the
// line's end, and the cell that a wide character on the next row did not fit in.
func (g grid) content(y int) []gridCell {
	cells := g[y].cells
	if g.wraps(y) {
		if n := len(cells); n > 0 && cells[n-1].unwritten() && g[y+1].at(1).covered {
			return cells[:n-1]
		}
		return cells
	}
	for len(cells) > 0 && (cells[len(cells)-1].unwritten() || cells[len(cells)-1].isEmpty()) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (c gridCell) unwritten() bool { return c.text == "" && !c.covered }

// wrapCells divides a line into rows, at least one, and keeps each wide character whole.
func wrapCells(cells []gridCell, cols int) (line grid) {
	for len(cells) > 0 || len(line) == 0 {
		n := min(len(cells), cols)
		if n < len(cells) && cells[n].covered {
			if cols > 1 {
				n--
			} else {
				cells[0], cells[1] = gridCell{}, gridCell{} // No row can hold it.
			}
		}
		line = append(line, gridRow{cells: cells[:n:n], continues: len(line) > 0})
		cells = cells[n:]
	}
	return line
}

// placeOf returns where the cell with this index is in the rows of one line.
func (g grid) placeOf(offset, cols int) cellPos {
	y := 0
	for ; y+1 < len(g) && offset >= len(g[y].cells); y++ {
		offset -= len(g[y].cells)
	}
	if offset >= cols && len(g[y].cells) < cols {
		offset = cols - 1
	}
	return cellPos{min(offset, cols) + 1, y + 1}
}
