package terminal

import (
	"bytes"
	"unicode/utf8"
)

// lineStart returns where the editable part of the line that holds index i begins.
func (e *editor) lineStart(i int) int {
	return e.floor + bytes.LastIndexByte(e.buf[e.floor:i], '\n') + 1
}

func (e *editor) lineEnd(i int) int {
	if n := bytes.IndexByte(e.buf[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(e.buf)
}

// cell measures the character at index i and column col, with the marks that combine with it.
func (e *editor) cell(i, col int) (end, width int) {
	r, size := utf8.DecodeRune(e.buf[i:])
	if width = charWidth(r); r == '\t' {
		width = tabWidth - col%tabWidth
	}
	for end = i + size; end < len(e.buf) && e.buf[end] >= utf8.RuneSelf; end += size {
		if r, size = utf8.DecodeRune(e.buf[end:]); charWidth(r) > 0 {
			break
		}
	}
	return end, width
}

// span returns the end of the cells that cover n columns from cur, and how many more they cover.
func (e *editor) span(n int) (end, over int) {
	for end = e.cur; n > 0 && !e.atLineEnd(end); {
		col := 0
		if e.buf[end] == '\t' {
			col = e.columnAt(end)
		}
		next, width := e.cell(end, col)
		end, n = next, n-width
	}
	return end, max(-n, 0)
}

func (e *editor) columnAt(index int) (col int) {
	for i := e.lineStart(index); i < index; {
		next, width := e.cell(i, col)
		i, col = next, col+width
	}
	return col
}

// column returns the cursor's column, from 0.
func (e *editor) column() int {
	if e.below > 0 {
		return e.skew
	}
	return e.columnAt(e.cur) + e.skew
}

func (e *editor) setColumn(target int) {
	col := 0
	if e.below == 0 {
		for e.cur = e.lineStart(e.cur); col < target && !e.atLineEnd(e.cur); {
			next, width := e.cell(e.cur, col)
			if col+width > target {
				break
			}
			e.cur, col = next, col+width
		}
	}
	e.skew = min(max(target-col, 0), maxPadding)
}

func (e *editor) left(n int) {
	// A spinner at the end of a long line must not measure the line at each turn.
	for ; n > 0 && e.skew == 0 && e.below == 0 && e.cur > e.floor && printableASCII(e.buf[e.cur-1]); n-- {
		e.cur--
	}
	if n > 0 {
		e.setColumn(e.column() - n)
	}
}

// row returns the cursor's screen row, from 1.
func (e *editor) row() int { return e.height - countLines(e.buf[e.cur:]) + e.below }

// moveRows moves the cursor down, or up if n is negative, but not into final text or off the screen.
func (e *editor) moveRows(n int) {
	col := e.column()
	n, e.below = n+e.below, 0
	for ; n < 0 && e.lineStart(e.cur) > e.floor; n++ {
		e.cur = e.lineStart(e.cur) - 1
	}
	for ; n > 0 && e.lineEnd(e.cur) < len(e.buf); n-- {
		e.cur = e.lineEnd(e.cur) + 1
	}
	if n > 0 {
		e.cur, e.below = len(e.buf), min(n, e.rows-e.height)
	}
	e.setColumn(col)
}

// dropReservedRows removes the blank rows, ending in a space, that prompt_toolkit leaves
// under its prompt for a menu. The prompt is then the last line.
func (e *editor) dropReservedRows() {
	if !bytes.HasSuffix(e.buf[e.cur:], []byte("\n\n ")) {
		return
	}
	if end := e.lineEnd(e.cur); len(bytes.TrimLeft(e.buf[end:], "\n")) == 1 {
		e.splice(end, len(e.buf), nil)
	}
}

func (e *editor) lineFeed() {
	if end := e.lineEnd(e.cur); end < len(e.buf) {
		e.cur, e.skew = end+1, 0
		return
	}
	for range e.below + 1 {
		e.appendNewline()
	}
}

// tab is text at the end of a line and a move anywhere else.
func (e *editor) tab() {
	if e.atLineEnd(e.cur) {
		e.print([]byte{'\t'})
		return
	}
	e.setColumn((e.column()/tabWidth + 1) * tabWidth)
}
