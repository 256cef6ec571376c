package terminal

import "cmp"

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
	for y, row := range g {
		b = append(cellPos{1, y + 1}.appendMove(b), "\x1b[m\x1b[2K"...)
		end := cols
		for end > 0 && row.at(end-1).isEmpty() {
			end--
		}
		current := new(pen)
		for x := range end {
			cell := row.at(x)
			if style := cell.style(); *style != *current {
				b, current = style.appendSGR(b), style
			}
			b = cell.appendText(b)
		}
	}
	return append(b, "\x1b[m"...)
}

func (c gridCell) isEmpty() bool {
	return c.pen == nil && !c.covered && (c.text == "" || c.text == " ")
}

var defaultPen pen

func (c gridCell) style() *pen { return cmp.Or(c.pen, &defaultPen) }
