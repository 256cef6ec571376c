package terminal

import "slices"

// Clean returns the clean text of raw.
func Clean(raw []byte) string {
	if PlainLen(raw) == len(raw) {
		return string(raw)
	}
	e := newEditor(defaultRows)
	e.buf = make([]byte, 0, len(raw))
	var c cleaner
	c.write(&e, raw)
	c.finish(&e)
	return string(e.buf)
}

// A cleaner interprets one stream's bytes as changes to an editor.
type cleaner struct {
	parser    parser
	altScreen bool
	bottom    int  // last row of the scrolling region, or 0
	onStatus  bool // the cursor is below that region
	adrift    bool // the terminal showed text that the editor did not get, so their rows differ

	savedRow, savedCol int // savedRow is 0 if nothing is saved
}

func (c *cleaner) hidden() bool { return c.altScreen || c.onStatus }

func (c *cleaner) write(e *editor, raw []byte) {
	for len(raw) > 0 {
		switch {
		case !c.parser.idle():
		case c.hidden():
			raw = raw[PlainLen(raw):]
		case e.atEnd():
			raw = e.appendPlain(raw)
		default:
			raw = e.overwriteASCII(raw)
		}
		var kind tokenKind
		var token []byte
		switch kind, token, raw = c.parser.next(raw); {
		case kind == tokenCSI && token[len(token)-1] != 'm':
			e.settle()
			seq := parseCSI(token)
			c.sequence(e, &seq)
		case kind == tokenEscape && len(token) == 2:
			e.settle()
			c.escape(e, token[1])
		case c.hidden():
		case kind == tokenChar:
			e.print(token)
		case kind == tokenControl:
			e.settle()
			c.control(e, token[0])
		}
	}
	e.settle()
}

// finish ends the stream: a character that was cut short shows as invalid, and the state is reset.
func (c *cleaner) finish(e *editor) {
	if c.parser.state == inChar && !c.hidden() {
		e.print([]byte(replacement))
	}
	*c = cleaner{parser: parser{seq: c.parser.seq}, adrift: true}
}

func (c *cleaner) control(e *editor, b byte) {
	switch b {
	case '\n', '\v', '\f':
		e.lineFeed()
	case '\r':
		e.setColumn(0)
	case '\b':
		e.left(1)
	case '\t':
		e.tab()
	}
}

func (c *cleaner) escape(e *editor, final byte) {
	switch {
	case final == 'c':
		c.altScreen, c.bottom = false, 0
		c.moveTo(e, 1, 0)
	case c.altScreen:
	case final == '8':
		c.restore(e)
	case c.onStatus:
	case final == '7':
		c.save(e)
	case final == 'D' || final == 'E':
		e.lineFeed()
	case final == 'M':
		e.moveRows(-1)
	}
}

func (c *cleaner) sequence(e *editor, s *csi) {
	switch {
	case s.setsPrivateModes():
		if slices.ContainsFunc(s.params[:s.n], isAltScreenMode) {
			c.altScreen = s.final == 'h'
		}
	case !s.plain() || c.altScreen:
	case s.final == 'H' || s.final == 'f':
		c.moveTo(e, s.count(0), s.count(1)-1)
	case s.final == 'd':
		c.moveTo(e, s.count(0), e.column())
	case s.final == 'r':
		c.bottom, c.onStatus = s.params[1], false
	case s.final == 'u':
		c.restore(e)
	case !c.onStatus:
		c.edit(e, s)
	}
}

func (c *cleaner) edit(e *editor, s *csi) {
	switch n := s.count(0); s.final {
	case 'A':
		e.moveRows(-n)
		e.dropReservedRows()
	case 'B', 'e':
		e.moveRows(n)
	case 'C', 'a':
		e.setColumn(e.column() + n)
	case 'D':
		e.left(n)
	case 'E':
		e.setColumn(0)
		e.moveRows(n)
	case 'F':
		e.setColumn(0)
		e.moveRows(-n)
	case 'G', '`':
		e.setColumn(n - 1)
	case 'J':
		switch s.params[0] {
		case 0:
			e.eraseBelow()
		case 1:
			e.eraseLeft()
		case 2:
			c.newPage(e, e.row())
		}
	case 'K':
		switch s.params[0] {
		case 0:
			e.eraseRight()
		case 1:
			e.eraseLeft()
		case 2:
			e.eraseLine()
		}
	case 'L':
		e.insertLines(n)
	case 'M':
		e.deleteLines(n)
	case 'P':
		e.eraseCells(n, false)
	case 'X':
		e.eraseCells(n, true)
	case '@':
		e.insertCells(n)
	case 'b':
		e.repeat(n)
	case 's':
		c.save(e)
	}
}

// moveTo goes to a screen row and a column. Where that would overwrite a whole screen, or a row
// that is final or cannot be identified, it starts a new page instead.
func (c *cleaner) moveTo(e *editor, row, col int) {
	if c.onStatus = c.bottom > 0 && row > c.bottom; c.onStatus {
		return
	}
	row = min(row, e.rows)
	if c.adrift || row == 1 && col == 0 || row < e.height-e.held {
		c.newPage(e, row)
		c.adrift = false
	}
	e.moveRows(row - e.row())
	e.setColumn(col)
}

func (c *cleaner) newPage(e *editor, row int) {
	e.newPage()
	e.height, c.savedRow = max(row, 1), 0
}

func (c *cleaner) save(e *editor) { c.savedRow, c.savedCol = e.row(), e.column() }

func (c *cleaner) restore(e *editor) {
	c.onStatus = false
	if c.savedRow > 0 {
		e.moveRows(c.savedRow - e.row())
		e.setColumn(c.savedCol)
	}
}
