package terminal

import "slices"

// Clean returns the clean text of raw.
func Clean(raw []byte) string {
	if PlainLen(raw) == len(raw) {
		return string(raw)
	}
	t := NewText(defaultRows, 0, false)
	t.buf = make([]byte, 0, len(raw))
	var c Cleaner
	c.Write(&t, raw)
	c.Finish(&t)
	return string(t.buf)
}

// A Cleaner interprets one stream's raw bytes as changes to a Text. Several may share
// a Text. The zero Cleaner is ready for use.
type Cleaner struct {
	parser       parser
	altScreen    bool
	bottom       int  // This is the last row of the scrolling region, or 0.
	onStatusLine bool // The cursor is below that region.
	rowsDiffer   bool // The terminal showed text that the Text did not get, so their rows differ.

	savedRow, savedCol int // The row is 0 if nothing is saved.
}

// hidden reports whether output now goes where clean text leaves it out.
func (c *Cleaner) hidden() bool { return c.altScreen || c.onStatusLine }

// InCharacter reports whether the bytes so far end in the middle of a character.
func (c *Cleaner) InCharacter() bool { return c.parser.state == inChar }

// Compact gives back the memory of a Cleaner that has been finished.
func (c *Cleaner) Compact() { c.parser = parser{} }

// Write applies raw to t. A sequence or character may be split between calls.
func (c *Cleaner) Write(t *Text, raw []byte) {
	for len(raw) > 0 {
		size := len(raw)
		switch {
		case !c.parser.idle():
		case c.hidden():
			raw = raw[PlainLen(raw):]
		case t.atEnd():
			raw = t.appendPlain(raw)
		default:
			raw = t.overwriteASCII(raw)
		}
		var kind tokenKind
		var token []byte
		kind, token, raw = c.parser.next(raw)
		t.cost.earn(size - len(raw))
		switch {
		case kind == tokenCSI && token[len(token)-1] != 'm':
			t.raiseFloor()
			seq := parseCSI(token)
			c.sequence(t, &seq)
		case kind == tokenEscape && len(token) == 2:
			t.raiseFloor()
			c.escape(t, token[1])
		case c.hidden():
		case kind == tokenChar:
			t.print(token)
		case kind == tokenControl:
			t.raiseFloor()
			c.control(t, token[0])
		}
		if t.cost.owed > maxOwed {
			t.cost.owed = maxOwed - freshPageWork
			c.startPage(t, t.row())
		}
	}
	t.raiseFloor()
}

// Finish ends the stream: a character that was cut short shows as invalid, and the state is reset.
func (c *Cleaner) Finish(t *Text) {
	if c.InCharacter() && !c.hidden() {
		t.print([]byte(replacement))
	}
	*c = Cleaner{parser: parser{seq: c.parser.seq}, rowsDiffer: true}
}

// Insert adds text that the terminal never showed to t, as final lines of its own. With no
// text it only ends an unfinished line. The stream goes on in the state that it was in.
func (c *Cleaner) Insert(t *Text, text string) {
	t.NewPage()
	new(Cleaner).Write(t, []byte(text))
	t.NewPage()
	c.rowsDiffer = true
}

func (c *Cleaner) control(t *Text, b byte) {
	switch b {
	case '\n', '\v', '\f':
		t.lineFeed()
	case '\r':
		t.setColumn(0)
	case '\b':
		t.left(1)
	case '\t':
		t.tab()
	}
}

func (c *Cleaner) escape(t *Text, final byte) {
	switch {
	case final == 'c':
		c.altScreen, c.bottom = false, 0
		c.moveTo(t, 1, 0)
	case c.altScreen:
	case final == '8':
		c.restore(t)
	case c.onStatusLine:
	case final == '7':
		c.save(t)
	case final == 'D' || final == 'E':
		t.lineFeed()
	case final == 'M':
		t.moveRows(-1)
	}
}

func (c *Cleaner) sequence(t *Text, s *csi) {
	switch {
	case s.setsPrivateModes():
		if slices.ContainsFunc(s.params[:s.n], isAltScreenMode) {
			c.altScreen = s.final == 'h'
		}
	case !s.plain() || c.altScreen:
	case s.final == 'H' || s.final == 'f':
		c.moveTo(t, s.count(0), s.count(1)-1)
	case s.final == 'd':
		c.moveTo(t, s.count(0), t.column())
	case s.final == 'r':
		c.bottom, c.onStatusLine = s.params[1], false
	case s.final == 'u':
		c.restore(t)
	case !c.onStatusLine:
		c.edit(t, s)
	}
}

func (c *Cleaner) edit(t *Text, s *csi) {
	switch n := s.count(0); s.final {
	case 'A':
		t.moveRows(-n)
		t.dropReservedRows()
	case 'B', 'e':
		t.moveRows(n)
	case 'C', 'a':
		t.setColumn(t.column() + n)
	case 'D':
		t.left(n)
	case 'E':
		t.setColumn(0)
		t.moveRows(n)
	case 'F':
		t.setColumn(0)
		t.moveRows(-n)
	case 'G', '`':
		t.setColumn(n - 1)
	case 'J':
		switch s.params[0] {
		case 0:
			t.eraseBelow()
		case 1:
			t.eraseLeft()
		case 2:
			c.startPage(t, t.row())
		}
	case 'K':
		switch s.params[0] {
		case 0:
			t.eraseRight()
		case 1:
			t.eraseLeft()
		case 2:
			t.eraseLine()
		}
	case 'L':
		t.insertLines(n)
	case 'M':
		t.deleteLines(n)
	case 'P':
		t.eraseCells(n, false)
	case 'X':
		t.eraseCells(n, true)
	case '@':
		t.insertCells(n)
	case 'b':
		t.repeat(n)
	case 's':
		c.save(t)
	}
}

// moveTo goes to a screen row and a column. Where that would overwrite a whole screen, or a row
// that is final or cannot be identified, it starts a new page instead.
func (c *Cleaner) moveTo(t *Text, row, col int) {
	c.onStatusLine = c.bottom > 0 && row > c.bottom
	if c.onStatusLine {
		return
	}
	row = min(row, t.rows)
	if c.rowsDiffer || row == 1 && col == 0 || row < t.lastLineRow-t.editableLines {
		c.startPage(t, row)
		c.rowsDiffer = false
	}
	t.moveRows(row - t.row())
	t.setColumn(col)
}

func (c *Cleaner) startPage(t *Text, row int) {
	t.startPage()
	t.lastLineRow, c.savedRow = max(row, 1), 0
}

func (c *Cleaner) save(t *Text) { c.savedRow, c.savedCol = t.row(), t.column() }

func (c *Cleaner) restore(t *Text) {
	c.onStatusLine = false
	if c.savedRow > 0 {
		t.moveRows(c.savedRow - t.row())
		t.setColumn(c.savedCol)
	}
}
