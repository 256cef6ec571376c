package terminal

import "bytes"

// MaxEditable is the most bytes of a Text that are editable after an append. Edits may double it.
const MaxEditable = 64 << 10

const (
	defaultRows = 43
	maxPadding  = 512 // The cursor can go this many columns past the end of a line.
	tabWidth    = 8
	// floorStep is how many bytes of an overlong text become final at a time. Columns count
	// from the floor, so each step makes the ruler start again.
	floorStep = 8 << 10
)

// A Text is clean text that grows as raw output is written to it. Its start is final, and
// its last screenful is editable: it has a cursor, and later output may still change it.
// A Text is not safe for concurrent use.
//
// The text is one slice and not a list of lines, so that plain output costs a copy and a count.
// The floor moves only as a function of what was appended, and raiseFloor runs before any other change.
// That is why the result does not depend on when, or how often, raiseFloor runs in between.
type Text struct {
	buf           []byte
	discarded     int64 // This counts the bytes before buf that the Text once had.
	midLine       bool  // The text before buf ends in an unfinished line.
	floor         int   // The text before this index is final.
	lines         int64 // This counts the newlines in buf and before it.
	editableLines int   // This counts the newlines in the editable text.
	grown         bool  // Text was appended since raiseFloor.
	changedFrom   int   // This is the lowest index changed in place since Track began.

	cursor       int // This is the start of the cell under the cursor, or the end of its line.
	columnsRight int // The cursor is this many columns to the right of that index.
	rowsBelow    int // The cursor is this many rows below the last line. If it is, columnsRight is its column.

	rows        int
	lastLineRow int // The last line is on this row of the screen, counted from 1.

	ruler ruler
	cost  editCost
}

// NewText returns an empty Text whose last rows lines are editable, or 43 if rows
// is 0. It continues earlier text that had this many newlines, and that ended in
// an unfinished line if midLine is set.
func NewText(rows int, newlines int64, midLine bool) Text {
	if rows <= 0 {
		rows = defaultRows
	}
	return Text{rows: rows, lastLineRow: 1, lines: newlines, midLine: midLine}
}

// Bytes returns the text that has not been discarded. It is valid until the next change.
func (t *Text) Bytes() []byte { return t.buf }

// FinalLen is how many of Bytes can no longer change.
func (t *Text) FinalLen() int { return t.floor }

// Rows is the height of the editable screenful.
func (t *Text) Rows() int { return t.rows }

// Newlines counts the newlines in the whole text, including what was discarded.
func (t *Text) Newlines() int64 { return t.lines }

// FinalNewlines counts the newlines before the editable text.
func (t *Text) FinalNewlines() int64 { return t.lines - int64(t.editableLines) }

// StartsMidLine reports whether Bytes begins in the middle of a line.
func (t *Text) StartsMidLine() bool { return t.midLine }

// Unfinished reports whether the last line has text but no newline.
func (t *Text) Unfinished() bool {
	if len(t.buf) == 0 {
		return t.midLine
	}
	return t.buf[len(t.buf)-1] != '\n'
}

// Track runs edit, and returns the lowest index of Bytes that it changed in place.
// If edit only appended, that is the length that Bytes had before.
func (t *Text) Track(edit func()) (changedFrom int) {
	t.changedFrom = len(t.buf)
	edit()
	return t.changedFrom
}

// Freeze makes all text final and puts the cursor after it.
func (t *Text) Freeze() {
	t.floor, t.editableLines, t.grown = len(t.buf), 0, false
	t.cursor, t.columnsRight, t.rowsBelow = len(t.buf), 0, 0
}

// NewPage makes all text final, ends an unfinished line, and puts the cursor on the
// screen's first row.
func (t *Text) NewPage() {
	t.startPage()
	t.lastLineRow = 1
}

// Discard forgets the first n of Bytes, which must be final.
func (t *Text) Discard(n int) {
	if n > 0 {
		t.midLine = t.buf[n-1] != '\n'
		t.buf = t.buf[:copy(t.buf, t.buf[n:])]
		t.floor -= n
		t.cursor -= n
		t.ruler.start -= n
		t.discarded += int64(n)
	}
}

// Compact gives back the memory that the text does not use.
func (t *Text) Compact() { t.buf, t.ruler = bytes.Clone(t.buf), ruler{} }
