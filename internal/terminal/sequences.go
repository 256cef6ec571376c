package terminal

import "slices"

// This file has what each control and sequence does to an emulator.

func (e *emulator) control(b byte) {
	switch b {
	case '\n', '\v', '\f':
		e.lineFeed()
		e.cursorRow().continues = false
	case '\r':
		e.moveToColumn(1)
	case '\b':
		e.moveToColumn(e.cursor.col - 1)
	case '\t':
		e.cursor.col = e.tabStop(1) // A wrap that is pending stays so.
	}
}

func (e *emulator) escape(token []byte) {
	e.settings.applyEscape(token)
	switch string(token[1:]) {
	case "D":
		e.lineFeed()
	case "E":
		e.moveToColumn(1)
		e.lineFeed()
	case "M":
		e.reverseLineFeed()
	case "H":
		if i, found := slices.BinarySearch(e.tabStops, e.cursor.col); !found {
			e.tabStops = slices.Insert(e.tabStops, i, e.cursor.col)
		}
	case "7":
		e.saved = e.cursor
	case "8":
		e.moveTo(e.saved)
	case "c":
		e.reset()
	}
}

func (e *emulator) sequence(token []byte) {
	c, next := parseCSI(token), e.settings
	next.applyCSI(&c, e.rows)
	if c.setsPrivateModes() || c.isSoftReset() {
		e.changeSettings(&next)
		if slices.Contains(c.params[:c.n], modeOrigin) {
			e.moveTo(cellPos{1, 1})
		}
		return
	}
	e.settings = next
	if c.plain() {
		e.move(&c)
		e.edit(&c)
	}
}

// move carries out a sequence that moves the cursor, and ignores others.
func (e *emulator) move(c *csi) {
	switch n := c.count(0); c.final {
	case 'A':
		e.moveRows(-n)
	case 'B', 'e':
		e.moveRows(n)
	case 'C', 'a':
		e.moveToColumn(e.cursor.col + n)
	case 'D':
		e.moveToColumn(e.cursor.col - n)
	case 'E':
		e.moveRows(n)
		e.moveToColumn(1)
	case 'F':
		e.moveRows(-n)
		e.moveToColumn(1)
	case 'G', '`':
		e.moveToColumn(n)
	case 'H', 'f':
		e.moveTo(cellPos{c.count(1), e.originRow() + n - 1})
	case 'd':
		e.moveTo(cellPos{e.cursor.col, e.originRow() + n - 1})
	case 'I':
		e.moveToColumn(e.tabStop(n))
	case 'Z':
		e.moveToColumn(e.tabStop(-n))
	case 'r':
		if top, bottom := c.margins(e.rows); top < bottom {
			e.moveTo(cellPos{1, 1})
		}
	case 's':
		e.saved = e.cursor
	case 'u':
		e.moveTo(e.saved)
	}
}

// edit carries out a sequence that changes cells or tab stops, and ignores others.
func (e *emulator) edit(c *csi) {
	row, x := e.cursorRow(), e.cursor.col-1
	top, _ := e.region()
	switch n := c.count(0); c.final {
	case 'J':
		e.eraseScreen(c.params[0])
	case 'K':
		e.eraseRow(c.params[0])
	case 'X':
		row.erase(x, min(x+n, e.cols), e.blankPen())
		e.pendingWrap = false
	case '@':
		row.insert(x, n, e.cols, e.blankPen())
		e.pendingWrap = false
	case 'P':
		row.remove(x, n, e.cols, e.blankPen())
		e.pendingWrap = false
	case 'L':
		e.removeRows(-n)
	case 'M':
		e.removeRows(n)
	case 'S':
		e.scrollFrom(top, n)
	case 'T':
		e.scrollFrom(top, -n)
	case 'b':
		e.repeat(min(n, max(e.cols, e.rows)))
	case 'g':
		e.tabStops = slices.DeleteFunc(e.tabStops, func(col int) bool { return c.params[0] == 3 || c.params[0] == 0 && col == e.cursor.col })
	}
}

func (e *emulator) moveToColumn(col int) { e.moveTo(cellPos{col, e.cursor.row}) }

// moveRows moves the cursor down, or up if n is negative, but not out of the scrolling region.
func (e *emulator) moveRows(n int) {
	row := e.cursor.row + n
	if e.inRegion() {
		top, bottom := e.region()
		row = min(max(row, top), bottom)
	}
	e.moveTo(cellPos{e.cursor.col, row})
}

func (e *emulator) inRegion() bool {
	top, bottom := e.region()
	return e.cursor.row >= top && e.cursor.row <= bottom
}

// tabStop returns the column n tab stops to the right of the cursor, or to its left if n is negative.
func (e *emulator) tabStop(n int) int {
	i, onStop := slices.BinarySearch(e.tabStops, e.cursor.col)
	if n > 0 && !onStop {
		n--
	}
	switch {
	case i+n < 0:
		return 1
	case i+n >= len(e.tabStops):
		return e.cols
	}
	return e.tabStops[i+n]
}

func (e *emulator) lineFeed() {
	if top, bottom := e.region(); e.cursor.row == bottom {
		if top == 1 && !e.settings.altScreen {
			e.keepTopRow()
		}
		e.scrollFrom(top, 1)
	} else {
		e.moveRows(1)
	}
}

func (e *emulator) reverseLineFeed() {
	if top, _ := e.region(); e.cursor.row == top {
		e.scrollFrom(top, -1)
	} else {
		e.moveRows(-1)
	}
}

// scrollFrom scrolls the region from this row on up by n, or down if n is negative.
func (e *emulator) scrollFrom(row, n int) {
	_, bottom := e.region()
	e.shown[row-1:bottom].scroll(n, e.blankPen())
	e.pendingWrap = false
}

// removeRows takes n rows out at the cursor, or inserts them if n is negative.
func (e *emulator) removeRows(n int) {
	e.pendingWrap = false
	if e.inRegion() {
		e.scrollFrom(e.cursor.row, n)
		e.moveToColumn(1)
	}
}

// The parts of a row or of the screen that a sequence can erase.
const (
	fromCursor = iota
	toCursor
	entirely
	scrollback
)

func (e *emulator) eraseRow(part int) {
	switch part {
	case fromCursor:
		e.cursorRow().eraseFrom(e.cursor.col-1, e.blankPen())
	case toCursor:
		e.cursorRow().erase(0, e.cursor.col, e.blankPen())
	case entirely:
		e.cursorRow().eraseFrom(0, e.blankPen())
	default:
		return
	}
	if part == entirely || part == fromCursor && e.cursor.col == 1 {
		e.cursorRow().continues = false
	}
	e.pendingWrap = false
}

func (e *emulator) eraseScreen(part int) {
	if part == scrollback && !e.settings.altScreen {
		e.forgetHistory()
	}
	if part == toCursor {
		e.cursorRow().continues = false
	}
	if part == toCursor || part == entirely {
		e.shown[:e.cursor.row-1].erase(e.blankPen())
	}
	if part == fromCursor || part == entirely {
		e.shown[e.cursor.row:].erase(e.blankPen())
	}
	e.eraseRow(part)
}
