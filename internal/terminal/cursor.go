package terminal

import (
	"bytes"
	"math"
	"unicode/utf8"
)

func (t *Text) lineEnd(i int) int {
	if n := bytes.IndexByte(t.buf[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(t.buf)
}

// cell measures the character at index i and column col, with the marks that combine with it.
func (t *Text) cell(i, col int) (end, width int) {
	r, size := utf8.DecodeRune(t.buf[i:])
	width = charWidth(r)
	if r == '\t' {
		width = tabWidth - col%tabWidth
	}
	end = i + size
	for ; end < len(t.buf) && t.buf[end] >= utf8.RuneSelf; end += size {
		r, size = utf8.DecodeRune(t.buf[end:])
		if charWidth(r) > 0 {
			break
		}
	}
	t.cost.charge(end - i)
	return end, width
}

// span returns the end of the cells that cover n columns from the cursor, and how many more they cover.
func (t *Text) span(n int) (end, over int) {
	end = t.cursor
	for n > 0 && !t.atLineEnd(end) {
		col := 0
		if t.buf[end] == '\t' {
			col = t.columnAt(end)
		}
		next, width := t.cell(end, col)
		end, n = next, n-width
	}
	return end, max(-n, 0)
}

// column returns the cursor's column, from 0.
func (t *Text) column() int {
	if t.rowsBelow > 0 {
		return t.columnsRight
	}
	return t.columnAt(t.cursor) + t.columnsRight
}

func (t *Text) setColumn(target int) {
	col := 0
	switch {
	case t.rowsBelow > 0:
	case target <= 0:
		// This is free and leaves the ruler alone, because whether the CR of a CRLF comes
		// here depends on how the output is split.
		t.cursor = t.lineStart(t.cursor)
	default:
		t.cursor, col = t.measure(t.cursor, math.MaxInt, target)
	}
	t.columnsRight = min(max(target-col, 0), maxPadding)
}

func (t *Text) left(n int) {
	// A spinner at the end of a long line must not measure the line at each turn. The ruler is
	// quicker for a longer move.
	for ; n > 0 && n <= tickBytes && t.columnsRight == 0 && t.rowsBelow == 0 && t.cursor > t.floor && printableASCII(t.buf[t.cursor-1]); n-- {
		t.cursor--
	}
	if n > 0 {
		t.setColumn(t.column() - n)
	}
}

// row returns the cursor's screen row, from 1.
func (t *Text) row() int {
	t.cost.chargeCopy(len(t.buf) - t.cursor)
	return t.lastLineRow - countLines(t.buf[t.cursor:]) + t.rowsBelow
}

// moveRows moves the cursor down, or up if n is negative, but not into final text or off the screen.
func (t *Text) moveRows(n int) {
	if n == 0 {
		return
	}
	col := t.column()
	n, t.rowsBelow = n+t.rowsBelow, 0
	for ; n < 0; n++ {
		start := t.lineStart(t.cursor)
		if start == t.floor {
			break
		}
		t.cursor = t.lineStart(start - 1)
		t.cost.chargeSearch(start - t.cursor)
	}
	for ; n > 0; n-- {
		end := t.lineEnd(t.cursor)
		t.cost.chargeSearch(end - t.cursor)
		if end == len(t.buf) {
			break
		}
		t.cursor = end + 1
	}
	if n > 0 {
		t.cursor, t.rowsBelow = len(t.buf), min(n, t.rows-t.lastLineRow)
	}
	t.setColumn(col)
}

// dropReservedRows removes the blank rows, ending in a space, that prompt_toolkit leaves
// under its prompt for a menu. The prompt is then the last line.
func (t *Text) dropReservedRows() {
	if !bytes.HasSuffix(t.buf[t.cursor:], []byte("\n\n ")) {
		return
	}
	t.cost.chargeSearch(len(t.buf) - t.cursor)
	if end := t.lineEnd(t.cursor); len(bytes.TrimLeft(t.buf[end:], "\n")) == 1 {
		t.splice(end, len(t.buf), nil)
	}
}

func (t *Text) lineFeed() {
	if end := t.lineEnd(t.cursor); end < len(t.buf) {
		t.cursor, t.columnsRight = end+1, 0
		return
	}
	for range t.rowsBelow + 1 {
		t.appendNewline()
	}
}

// tab is text at the end of a line and a move anywhere else.
func (t *Text) tab() {
	if t.atLineEnd(t.cursor) {
		t.print([]byte{'\t'})
		return
	}
	t.setColumn((t.column()/tabWidth + 1) * tabWidth)
}
