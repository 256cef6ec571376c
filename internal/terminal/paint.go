package terminal

import (
	"cmp"
	"fmt"
)

// appendPaint appends what takes a terminal with default settings to the emulator's state.
func (e *emulator) appendPaint(b []byte) []byte {
	current := settings{altScreen: e.settings.altScreen}
	if current.altScreen {
		b = e.mainCursor.appendMove(e.hidden.appendCells(b, e.cols))
		b = append(e.settings.saved.appendSGR(b), "\x1b[?1049h\x1b[m"...)
	}
	b = e.appendCells(b)
	if e.saved != (cellPos{}) {
		b = append(e.settings.saved.appendSGR(e.saved.appendMove(b)), "\x1b7"...)
	}
	// The last cell of a row is written again, since nothing else leaves a wrap pending.
	at, last := e.cursor, e.settings
	last.insert, last.lineDrawing = false, false
	b = current.appendChange(b, &last)
	if e.pendingWrap {
		if e.cursorRow().at(at.col - 1).covered {
			at.col--
		}
		cell := e.cursorRow().at(at.col - 1)
		b = cell.appendText(cell.style().appendSGR(e.relative(at).appendMove(b)))
	} else {
		b = e.relative(at).appendMove(b)
	}
	last.top, last.bottom = 0, 0 // Setting them again would move the cursor.
	final := last
	final.insert, final.lineDrawing = e.settings.insert, e.settings.lineDrawing
	return last.appendChange(b, &final)
}

// appendCells appends what draws every row that shows, and leaves the default style.
func (e *emulator) appendCells(b []byte) []byte { return e.shown.appendCells(b, e.cols) }

func (g grid) appendCells(b []byte, cols int) []byte {
	for y := range g {
		b = g[y].appendAt(b, y+1, cols, g.wraps(y))
	}
	return append(b, "\x1b[m"...)
}

// appendScrolledOff appends what puts rows, which belong just above the main screen, into the
// scrollback of a terminal whose screen is blank.
func (e *emulator) appendScrolledOff(b []byte, rows grid) []byte {
	main := e.shown
	if e.settings.altScreen {
		main = e.hidden
	}
	for y := range rows {
		wraps := rows.wraps(y) || y+1 == len(rows) && main[0].continues
		b = rows[y].appendAt(b, 1, e.cols, wraps)
		b = append(cellPos{1, e.rows}.appendMove(b), "\x1b[m\n"...)
	}
	return b
}

// appendAt appends what draws r on a row of a terminal. If wraps is set, the terminal
// learns that the line goes on below, so that it can copy, search and rewrap it whole.
func (r *gridRow) appendAt(b []byte, row, cols int, wraps bool) []byte {
	b = append(b, "\x1b[m"...)
	if wraps {
		b = append(cellPos{cols, row}.appendMove(b), "  "...)
	}
	b = cellPos{1, row}.appendMove(b)
	if r.continues || row == 1 {
		b = fmt.Appendf(b, "\x1b[%dX", cols) // Erasing the row as a whole would part it from the one above.
	} else {
		b = append(b, "\x1b[2K"...)
	}
	end := cols
	for end > 0 && r.at(end-1).isEmpty() && (!wraps || r.at(end-1).text == "") {
		end--
	}
	current := new(pen)
	for x := range end {
		cell := r.at(x)
		if style := cell.style(); *style != *current {
			b, current = style.appendSGR(b), style
		}
		b = cell.appendText(b)
	}
	return b
}

func (c gridCell) isEmpty() bool {
	return c.pen == nil && !c.covered && (c.text == "" || c.text == " ")
}

var defaultPen pen

func (c gridCell) style() *pen { return cmp.Or(c.pen, &defaultPen) }
