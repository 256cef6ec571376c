package terminal

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const (
	defaultRows = 43
	maxEditable = 64 << 10 // editable bytes after an append; edits may double it
	maxPadding  = 512      // columns that the cursor can go past the end of a line
	tabWidth    = 8
)

// An editor is clean text with a cursor in its last screenful.
//
// The text is one slice and not a list of lines, so that plain output costs a copy and a count.
// The floor moves only as a function of what was appended, and settle runs before any other change.
// That is why the result does not depend on when, or how often, settle runs in between.
type editor struct {
	buf     []byte
	midLine bool  // the text before buf ends in an unfinished line
	floor   int   // buf[:floor] is final
	lines   int64 // newlines in buf and before it
	held    int   // newlines in buf[floor:]
	grown   bool  // text was appended since settle
	dirty   int   // lowest index changed in place since the owner last set it

	cur   int // start of the cell under the cursor, or end of its line
	skew  int // columns that the cursor is to the right of cur
	below int // rows that the cursor is below the last line; skew is then its column

	rows   int
	height int // screen row of the last line, from 1
}

func newEditor(rows int) editor {
	if rows <= 0 {
		rows = defaultRows
	}
	return editor{rows: rows, height: 1}
}

func countLines(b []byte) int { return bytes.Count(b, []byte{'\n'}) }

func spaces(n int) []byte { return bytes.Repeat([]byte{' '}, n) }

func (e *editor) atEnd() bool { return e.cur == len(e.buf) && e.skew == 0 && e.below == 0 }

func (e *editor) atLineEnd(i int) bool { return i == len(e.buf) || e.buf[i] == '\n' }

// unfinished reports whether the last line has text but no newline.
func (e *editor) unfinished() bool {
	if len(e.buf) == 0 {
		return e.midLine
	}
	return e.buf[len(e.buf)-1] != '\n'
}

// appendPlain appends the prefix of raw that needs no parser, and returns the rest.
func (e *editor) appendPlain(raw []byte) []byte {
	start := len(e.buf)
	for {
		n := PlainLen(raw)
		e.buf, raw = append(e.buf, raw[:n]...), raw[n:]
		if len(raw) < 2 || raw[0] != '\r' || raw[1] != '\n' {
			break
		}
		e.buf, raw = appendASCIILines(append(e.buf, '\n'), raw[2:])
	}
	if len(e.buf) > start {
		e.appended(countLines(e.buf[start:]))
	}
	return raw
}

func (e *editor) appendNewline() {
	e.buf = append(e.buf, '\n')
	e.appended(1)
}

func (e *editor) appended(newlines int) {
	e.addLines(newlines)
	e.cur, e.skew, e.below, e.grown = len(e.buf), 0, 0, true
}

func (e *editor) addLines(n int) {
	e.lines += int64(n)
	e.held += n
	e.height = max(min(e.height+n, e.rows), 1)
}

// settle raises the floor to the last screenful.
func (e *editor) settle() {
	if !e.grown {
		return
	}
	e.grown = false
	if e.held > 4*e.rows {
		i := len(e.buf)
		for range e.rows {
			i = bytes.LastIndexByte(e.buf[:i], '\n')
		}
		e.floor, e.held = i+1, e.rows-1
	}
	for ; e.held >= e.rows; e.held-- {
		e.floor = e.lineEnd(e.floor) + 1
	}
	if len(e.buf)-e.floor > maxEditable {
		floor := CharStart(e.buf, len(e.buf)-maxEditable)
		e.held -= countLines(e.buf[e.floor:floor])
		e.floor = floor
	}
}

// freeze makes all text final and puts the cursor after it.
func (e *editor) freeze() {
	e.floor, e.held, e.grown = len(e.buf), 0, false
	e.cur, e.skew, e.below = len(e.buf), 0, 0
}

// newPage makes all text final and goes on at a fresh line.
func (e *editor) newPage() {
	if e.unfinished() {
		e.appendNewline()
	}
	e.freeze()
}

// discard forgets the first n bytes, which must be final.
func (e *editor) discard(n int) {
	if n > 0 {
		e.midLine = e.buf[n-1] != '\n'
		e.buf = e.buf[:copy(e.buf, e.buf[n:])]
		e.floor -= n
		e.cur -= n
	}
}

func (e *editor) splice(from, to int, text []byte) {
	if bytes.Equal(e.buf[from:to], text) {
		return
	}
	e.addLines(countLines(text) - countLines(e.buf[from:to]))
	e.buf = slices.Replace(e.buf, from, to, text...)
	e.dirty = min(e.dirty, from)
}

// reachCursor fills in the lines and spaces up to the cursor, so that text can go in at cur.
func (e *editor) reachCursor() {
	if len(e.buf)-e.floor > 2*maxEditable {
		e.newPage()
	}
	skew := e.skew
	if e.below > 0 {
		for range e.below {
			e.appendNewline()
		}
		e.settle()
	}
	if skew > 0 {
		end, width := e.cur, skew
		if !e.atLineEnd(e.cur) {
			end, width = e.cell(e.cur, e.columnAt(e.cur))
		}
		e.splice(e.cur, end, spaces(max(width, skew)))
		e.cur, e.skew = e.cur+skew, 0
	}
}

// print puts one character at the cursor.
func (e *editor) print(char []byte) {
	if !e.atEnd() {
		e.reachCursor()
	}
	if e.atEnd() {
		e.buf = append(e.buf, char...)
		e.appended(0)
		return
	}
	r, _ := utf8.DecodeRune(char)
	end, over := e.span(charWidth(r))
	e.splice(e.cur, end, char)
	e.cur += len(char)
	if over > 0 {
		e.splice(e.cur, e.cur, spaces(over))
	}
}

// overwriteASCII does what print would for as long as ASCII replaces ASCII, and returns the rest.
func (e *editor) overwriteASCII(raw []byte) []byte {
	if e.skew > 0 || len(e.buf)-e.floor > 2*maxEditable {
		return raw
	}
	for len(raw) > 0 && printableASCII(raw[0]) &&
		e.cur+1 < len(e.buf) && printableASCII(e.buf[e.cur]) && e.buf[e.cur+1] < utf8.RuneSelf {
		if e.buf[e.cur] != raw[0] {
			e.buf[e.cur], e.dirty = raw[0], min(e.dirty, e.cur)
		}
		e.cur, raw = e.cur+1, raw[1:]
	}
	return raw
}

// repeat prints the character before the cursor n more times.
func (e *editor) repeat(n int) {
	r, size := utf8.DecodeLastRune(e.buf[e.floor:e.cur])
	if size == 0 || r < ' ' {
		return
	}
	char := utf8.AppendRune(nil, r)
	for range min(n, maxPadding) {
		e.print(char)
	}
}

func (e *editor) eraseRight() {
	e.splice(e.cur, e.lineEnd(e.cur), nil)
}

func (e *editor) eraseLine() {
	if e.below == 0 {
		col := e.column()
		e.cur = e.lineStart(e.cur)
		e.eraseRight()
		e.setColumn(col)
	}
}

func (e *editor) eraseLeft() {
	col := e.column()
	e.setColumn(0)
	e.eraseCells(col+1, true)
	e.setColumn(col)
}

func (e *editor) eraseBelow() {
	e.splice(e.cur, len(e.buf), nil)
}

// eraseCells removes n columns at the cursor, and leaves spaces if keep is set and text follows.
func (e *editor) eraseCells(n int, keep bool) {
	if e.atLineEnd(e.cur) {
		return
	}
	e.reachCursor()
	end, blank := e.span(n)
	if keep {
		blank += n
	}
	if e.atLineEnd(end) {
		blank = 0
	}
	e.splice(e.cur, end, spaces(blank))
}

func (e *editor) insertCells(n int) {
	if !e.atLineEnd(e.cur) {
		e.reachCursor()
		e.splice(e.cur, e.cur, spaces(min(n, maxPadding)))
	}
}

func (e *editor) insertLines(n int) {
	if e.setColumn(0); e.cur < len(e.buf) {
		e.reachCursor()
		e.splice(e.cur, e.cur, bytes.Repeat([]byte{'\n'}, min(n, e.rows)))
	}
}

func (e *editor) deleteLines(n int) {
	e.setColumn(0)
	end := e.cur
	for ; n > 0 && end < len(e.buf); n-- {
		end = min(e.lineEnd(end)+1, len(e.buf))
	}
	e.splice(e.cur, end, nil)
}
