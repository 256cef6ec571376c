package terminal

// appendPaint appends what takes a terminal with default settings to the emulator's state.
func (e *emulator) appendPaint(b []byte) []byte {
	current := settings{altScreen: e.settings.altScreen}
	if current.altScreen {
		b = append(b, e.mainPaint...)
		b = append(e.settings.saved.appendSGR(b), "\x1b[?1049h\x1b[m"...)
	}
	b = e.appendCells(b)
	if e.saved != (cellPos{}) {
		b = append(e.settings.saved.appendSGR(e.saved.appendMove(b)), "\x1b7"...)
	}
	// The last cell of a row is written again, since nothing else leaves a wrap pending.
	at, last := e.cursor(), e.settings
	last.insert, last.lineDrawing = false, false
	b = current.appendChange(b, &last)
	if cell := e.term.CellAt(at.col-1, at.row-1); *e.pendingWrap && cell != nil {
		if cell.Width == 0 && at.col > 1 {
			at.col--
			cell = e.term.CellAt(at.col-1, at.row-1)
		}
		content, _ := e.content(at.col-1, at.row-1)
		b = append(e.relative(at).appendMove(b), "\x1b[m"+cell.Style.String()+content...)
	} else {
		b = e.relative(at).appendMove(b)
	}
	last.top, last.bottom = 0, 0 // Setting them again would move the cursor.
	final := last
	final.insert, final.lineDrawing = e.settings.insert, e.settings.lineDrawing
	return last.appendChange(b, &final)
}

// appendCells appends what draws every row, and leaves the default style.
func (e *emulator) appendCells(b []byte) []byte {
	for y := range e.term.Height() {
		b = append(cellPos{1, y + 1}.appendMove(b), "\x1b[m\x1b[2K"...)
		end := e.term.Width()
		for ; end > 0; end-- {
			if content, _ := e.content(end-1, y); content != " " || !e.term.CellAt(end-1, y).Style.IsZero() {
				break
			}
		}
		previous := e.term.CellAt(0, y)
		for x := 0; x < end; {
			cell := e.term.CellAt(x, y)
			if x == 0 && !cell.Style.IsZero() || !cell.Style.Equal(&previous.Style) {
				b = append(b, "\x1b[m"+cell.Style.String()...)
			}
			content, width := e.content(x, y)
			b, x, previous = append(b, content...), x+width, cell
		}
	}
	return append(b, "\x1b[m"...)
}
