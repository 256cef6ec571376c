package terminal

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// This file has the changes that a Cleaner makes to a Text. cursor.go has the moves.

func countLines(b []byte) int { return bytes.Count(b, []byte{'\n'}) }

func spaces(n int) []byte { return bytes.Repeat([]byte{' '}, n) }

func (t *Text) atEnd() bool { return t.cursor == len(t.buf) && t.columnsRight == 0 && t.rowsBelow == 0 }

func (t *Text) atLineEnd(i int) bool { return i == len(t.buf) || t.buf[i] == '\n' }

// appendPlain appends the prefix of raw that needs no parser, and returns the rest.
func (t *Text) appendPlain(raw []byte) []byte {
	start := len(t.buf)
	for {
		n := PlainLen(raw)
		t.buf, raw = append(t.buf, raw[:n]...), raw[n:]
		if len(raw) < 2 || raw[0] != '\r' || raw[1] != '\n' {
			break
		}
		t.buf, raw = appendASCIILines(append(t.buf, '\n'), raw[2:])
	}
	if len(t.buf) > start {
		t.appended(countLines(t.buf[start:]))
	}
	return raw
}

func (t *Text) appendNewline() {
	t.buf = append(t.buf, '\n')
	t.appended(1)
}

// appended brings the counts and the cursor up to date after an append.
func (t *Text) appended(newlines int) {
	t.addLines(newlines)
	t.cursor, t.columnsRight, t.rowsBelow, t.grown = len(t.buf), 0, 0, true
}

func (t *Text) addLines(n int) {
	t.lines += int64(n)
	t.editableLines += n
	t.lastLineRow = max(min(t.lastLineRow+n, t.rows), 1)
}

// raiseFloor raises the floor to the last screenful.
func (t *Text) raiseFloor() {
	if !t.grown {
		return
	}
	t.grown = false
	if t.editableLines > 4*t.rows {
		i := len(t.buf)
		for range t.rows {
			i = bytes.LastIndexByte(t.buf[:i], '\n')
		}
		t.floor, t.editableLines = i+1, t.rows-1
	}
	for ; t.editableLines >= t.rows; t.editableLines-- {
		t.floor = t.lineEnd(t.floor) + 1
	}
	lowest := t.discarded + int64(len(t.buf)-MaxEditable)
	if floor := int((lowest+floorStep-1)/floorStep*floorStep - t.discarded); floor > t.floor {
		floor = CharStart(t.buf, floor)
		t.editableLines -= countLines(t.buf[t.floor:floor])
		t.floor = floor
	}
}

// startPage makes all text final and goes on at a fresh line.
func (t *Text) startPage() {
	if t.Unfinished() {
		t.appendNewline()
	}
	t.Freeze()
}

// splice replaces a range of the editable text, and records the change for Track.
func (t *Text) splice(from, to int, text []byte) {
	t.cost.chargeSearch(to - from + len(text))
	if bytes.Equal(t.buf[from:to], text) {
		return
	}
	if to-from != len(text) {
		t.cost.chargeCopy(len(t.buf) - to)
	}
	t.ruler.forget(from)
	t.addLines(countLines(text) - countLines(t.buf[from:to]))
	t.buf = slices.Replace(t.buf, from, to, text...)
	t.changedFrom = min(t.changedFrom, from)
}

// reachCursor fills in the lines and spaces up to the cursor, so that text can go in at the cursor.
func (t *Text) reachCursor() {
	if len(t.buf)-t.floor > 2*MaxEditable {
		t.startPage()
	}
	columnsRight := t.columnsRight
	if t.rowsBelow > 0 {
		for range t.rowsBelow {
			t.appendNewline()
		}
		t.raiseFloor()
	}
	if columnsRight > 0 {
		end, width := t.cursor, columnsRight
		if !t.atLineEnd(t.cursor) {
			end, width = t.cell(t.cursor, t.columnAt(t.cursor))
		}
		t.splice(t.cursor, end, spaces(max(width, columnsRight)))
		t.cursor, t.columnsRight = t.cursor+columnsRight, 0
	}
}

// print puts one character at the cursor.
func (t *Text) print(char []byte) {
	r, _ := utf8.DecodeRune(char)
	t.overwrite(char, charWidth(r))
}

// overwrite puts text of this width at the cursor.
func (t *Text) overwrite(text []byte, width int) {
	if !t.atEnd() {
		t.reachCursor()
	}
	if t.atEnd() {
		t.buf = append(t.buf, text...)
		t.appended(0)
		return
	}
	end, over := t.span(width)
	t.splice(t.cursor, end, text)
	t.cursor += len(text)
	if over > 0 {
		t.splice(t.cursor, t.cursor, spaces(over))
	}
}

// overwriteASCII does what print would for as long as ASCII replaces ASCII, and returns the rest.
func (t *Text) overwriteASCII(raw []byte) []byte {
	if t.columnsRight > 0 || len(t.buf)-t.floor > 2*MaxEditable {
		return raw
	}
	for len(raw) > 0 && printableASCII(raw[0]) &&
		t.cursor+1 < len(t.buf) && printableASCII(t.buf[t.cursor]) && t.buf[t.cursor+1] < utf8.RuneSelf {
		if t.buf[t.cursor] != raw[0] {
			t.buf[t.cursor], t.changedFrom = raw[0], min(t.changedFrom, t.cursor)
		}
		t.cursor, raw = t.cursor+1, raw[1:]
	}
	return raw
}

// repeat prints the character before the cursor n more times.
func (t *Text) repeat(n int) {
	r, size := utf8.DecodeLastRune(t.buf[t.floor:t.cursor])
	if size == 0 || r < ' ' {
		return
	}
	t.overwrite(bytes.Repeat(utf8.AppendRune(nil, r), min(n, maxPadding)), min(n, maxPadding)*charWidth(r))
}

func (t *Text) eraseRight() {
	t.splice(t.cursor, t.lineEnd(t.cursor), nil)
}

func (t *Text) eraseLine() {
	if t.rowsBelow == 0 {
		col := t.column()
		t.cursor = t.lineStart(t.cursor)
		t.eraseRight()
		t.setColumn(col)
	}
}

func (t *Text) eraseLeft() {
	col := t.column()
	t.setColumn(0)
	t.eraseCells(col+1, true)
	t.setColumn(col)
}

func (t *Text) eraseBelow() {
	t.splice(t.cursor, len(t.buf), nil)
}

// eraseCells removes n columns at the cursor, and leaves spaces if keep is set and text follows.
func (t *Text) eraseCells(n int, keep bool) {
	if t.atLineEnd(t.cursor) {
		return
	}
	t.reachCursor()
	end, blank := t.span(n)
	if keep {
		blank += n
	}
	if t.atLineEnd(end) {
		blank = 0
	}
	t.splice(t.cursor, end, spaces(blank))
}

func (t *Text) insertCells(n int) {
	if !t.atLineEnd(t.cursor) {
		t.reachCursor()
		t.splice(t.cursor, t.cursor, spaces(min(n, maxPadding)))
	}
}

func (t *Text) insertLines(n int) {
	t.setColumn(0)
	if t.cursor < len(t.buf) {
		t.reachCursor()
		t.splice(t.cursor, t.cursor, bytes.Repeat([]byte{'\n'}, min(n, t.rows)))
	}
}

func (t *Text) deleteLines(n int) {
	t.setColumn(0)
	end := t.cursor
	for ; n > 0 && end < len(t.buf); n-- {
		end = min(t.lineEnd(end)+1, len(t.buf))
	}
	t.splice(t.cursor, end, nil)
}
