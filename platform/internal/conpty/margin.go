package conpty

// This file decides which rows go on in the next one. Most dialects say so, by
// printing past the margin. Those that end every row with a newline paint a full
// row in the same way whether its line goes on or not, so there a row that is
// filled to the last column is taken to go on.

// reachMargin notes that r has been painted in the last column of the cursor's row.
func (f *Filter) reachMargin(r rune, changed bool) {
	line := &f.screen[f.at.y]
	switch {
	case f.afterMark:
	case f.mark.open || f.dialect == Wine:
		line.wrapped = true
	case f.dialect == RowByRow && (r != ' ' || changed):
		line.wrapped = r != ' ' // It pads short rows with spaces.
	}
}

// backspace moves left. After a full row, Windows 10 counts from beyond the
// margin, and so puts its cursor on the last column. It does that when it has to
// scroll in the middle of a line, which tells spaces of the line from padding.
func (f *Filter) backspace() {
	if f.dialect != RowByRow || f.at.x < f.cols {
		f.jump(min(f.at.x, f.cols-1)-1, f.at.y)
		return
	}
	f.jump(f.cols-1, f.at.y)
	f.screen[f.at.y].wrapped = !f.afterMark
}

// moveInRow notes that the cursor goes to another column of its row. If it comes
// back from the margin to rest there, the row was only padded.
func (f *Filter) moveInRow(x int) {
	if x == 0 || x >= f.cols-1 {
		return
	}
	line := &f.screen[f.at.y]
	if (f.dialect == Wine && f.at.x == f.cols) || (f.dialect == RowByRow && line.blankFrom(f.cols-1)) {
		line.wrapped = false
	}
}

// joinRows finds the wraps that only the next character gives away. That takes
// this many cells, and is about to be drawn at the cursor.
func (f *Filter) joinRows(cells int) {
	if f.dialect == PassThrough || f.drawn.y < 0 || f.cols < 2 {
		return
	}
	// A mark holds no newline, so these rows of it have ended in spaces.
	for y := f.drawn.y; f.mark.inMessage() && f.dialect.breaksRows() && y < f.at.y; y++ {
		f.screen[y].wrapped = true
	}
	// A last column that is too narrow for a wide character is painted as a space.
	if cells == 2 && f.at.x == 0 && f.at.y > f.drawn.y {
		above := &f.screen[f.at.y-1]
		filledToThere := f.dialect == RowByRow && f.drawn == point{f.cols - 1, f.at.y - 1} && !above.blankFrom(f.cols-2)
		if filledToThere || (above.wrapped && above.blankFrom(f.cols-1)) {
			above.wrapped, above.unused = true, 1
		}
	}
}

// overflow makes room for a character of this many cells that does not fit in its row.
func (f *Filter) overflow(cells int) {
	if f.noWrap || f.dialect == Wine { // Wine takes its terminal's cursor to stay on the last column.
		f.jump(f.cols-cells, f.at.y)
		return
	}
	f.screen[f.at.y].wrapped, f.screen[f.at.y].unused = true, f.cols-f.at.x
	overwriting := f.overwriting
	f.lineFeed()
	f.jump(0, f.at.y)
	f.overwriting = overwriting
}

// mayWrap reports whether the line that the output ends with may go on in the next row.
func (f *Filter) mayWrap() bool {
	if f.drawn.y < 0 || f.drawn.y >= f.rows || f.dialect == PassThrough {
		return false
	}
	line := &f.screen[f.drawn.y]
	return line.wrapped || f.drawn.x == f.cols || (f.dialect == RowByRow && f.drawn.x == f.cols-1)
}
