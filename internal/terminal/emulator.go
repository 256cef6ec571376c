package terminal

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxCellBytes bounds a character with its combining marks. The longest emoji has 35 bytes.
const maxCellBytes = 64

// lineDrawingChars are what the characters from ` to ~ show as in the line-drawing set.
var lineDrawingChars = strings.Split("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│⩽⩾π≠£·", "")

// A cellPos is a cell, counted from 1. The zero cellPos is nowhere.
type cellPos struct{ col, row int }

func (p cellPos) appendMove(b []byte) []byte { return fmt.Appendf(b, "\x1b[%d;%dH", p.row, p.col) }

// An emulator works out the cells that a terminal would show. No sequence costs more than
// one pass over a row and one over the list of rows, so that a flood of scrolls, clears
// or resets is about as cheap as text. sequences.go says what each sequence does.
type emulator struct {
	cols, rows int
	settings   settings
	parser     parser

	shown      grid
	hidden     grid    // This is the main screen while the alternate one shows, and the other way round.
	mainCursor cellPos // It is where the cursor goes when the main screen comes back.

	cursor      cellPos
	pendingWrap bool // It is set when the next character goes to a new row.
	saved       cellPos
	tabStops    []int  // These are columns, in order.
	lastChar    string // This is the character that a repeat prints.

	lastTextPen, lastBlankPen *pen // Cells of one style share these.

	// history has the latest rows that left the top of the main screen, each as wide as it was then.
	history      grid
	historyLimit int
	historyRoom  grid // The history moves through this array.
	spareRows    grid // Their cells can be used again.
	staleRows    int  // So many of the next rows to scroll off may be wrong, because output was skipped.
}

func newEmulator(cols, rows int) *emulator {
	e := &emulator{cols: cols, rows: rows, shown: make(grid, rows), hidden: make(grid, rows), historyLimit: historyRows}
	e.reset()
	return e
}

func (e *emulator) reset() {
	e.shown.erase(nil)
	e.hidden.erase(nil)
	e.settings, e.saved, e.lastChar = settings{}, cellPos{}, ""
	e.forgetHistory()
	e.resetTabStops()
	e.moveTo(cellPos{1, 1})
}

func (e *emulator) resetTabStops() {
	e.tabStops = e.tabStops[:0]
	for col := 1; col <= e.cols; col += tabWidth {
		e.tabStops = append(e.tabStops, col)
	}
}

// write takes whole characters and sequences.
func (e *emulator) write(data []byte) {
	for len(data) > 0 {
		if data[0] >= ' ' {
			data = e.writeText(data)
			continue
		}
		var kind tokenKind
		var token []byte
		kind, token, data = e.parser.next(data)
		switch {
		case kind == tokenControl:
			e.control(token[0])
		case kind == tokenCSI && isSGR(token):
			e.settings.pen.apply(token)
		case kind == tokenCSI:
			e.sequence(token)
		case kind == tokenEscape:
			e.escape(token)
		}
	}
}

// writeText prints the start of data, which is not a control, and returns the rest.
func (e *emulator) writeText(data []byte) []byte {
	n := 0
	for n < len(data) && printableASCII(data[n]) && (n+1 == len(data) || data[n+1] < utf8.RuneSelf) {
		n++
	}
	if n > 0 {
		e.printASCII(data[:n])
		return data[n:]
	}
	cluster, width := ansi.FirstGraphemeCluster(data, ansi.GraphemeWidth)
	if len(cluster) == 1 && printableASCII(cluster[0]) {
		e.printASCII(cluster)
	} else if width > 0 {
		e.print(string(cluster[:WholeLen(cluster[:min(len(cluster), maxCellBytes)])]), min(width, 2))
	}
	return data[max(len(cluster), 1):]
}

// printASCII prints a row's worth at a time.
func (e *emulator) printASCII(text []byte) {
	for style := e.textPen(); len(text) > 0; {
		e.wrapFor(1)
		cells := e.takeCells(min(len(text), e.cols-e.cursor.col+1))
		for i := range cells {
			char := string(text[i : i+1])
			if e.settings.lineDrawing && text[i] >= '`' {
				char = lineDrawingChars[text[i]-'`']
			}
			cells[i] = gridCell{text: char, pen: style}
		}
		e.lastChar, text = cells[len(cells)-1].text, text[len(cells):]
	}
}

// print prints one character, which is one or two columns wide.
func (e *emulator) print(char string, width int) {
	e.wrapFor(width)
	cell := gridCell{text: char, pen: e.textPen()}
	switch {
	case e.cursor.col+width-1 > e.cols:
		e.takeCells(1)[0] = gridCell{pen: cell.pen}
	case width == 2:
		copy(e.takeCells(2), []gridCell{cell, {pen: cell.pen, covered: true}})
	default:
		e.takeCells(1)[0] = cell
		e.lastChar = char
	}
}

// repeat prints the last narrow character n more times.
func (e *emulator) repeat(n int) {
	for cell := (gridCell{text: e.lastChar, pen: e.textPen()}); n > 0 && cell.text != ""; {
		e.wrapFor(1)
		cells := e.takeCells(min(n, e.cols-e.cursor.col+1))
		for i := range cells {
			cells[i] = cell
		}
		n -= len(cells)
	}
}

// wrapFor goes to the next row if a character of this width is not to go on this one.
func (e *emulator) wrapFor(width int) {
	if (e.pendingWrap || e.cursor.col+width-1 > e.cols) && e.settings.isSet(modeWrap) {
		if !e.pendingWrap {
			e.cursorRow().cut(e.cursor.col - 1) // A wide character leaves the last cell empty.
		}
		e.cursor.col = 1
		e.lineFeed()
		e.cursorRow().continues = true
	}
}

// takeCells moves the cursor over n cells of its row, and returns them to be set.
func (e *emulator) takeCells(n int) []gridCell {
	row, x := e.cursorRow(), e.cursor.col-1
	if e.settings.insert {
		row.insert(x, n, e.cols, nil)
	}
	e.cursor.col = min(x+n+1, e.cols)
	e.pendingWrap = x+n == e.cols && e.settings.isSet(modeWrap)
	return row.replace(x, x+n)
}

func (e *emulator) cursorRow() *gridRow { return &e.shown[e.cursor.row-1] }

// textPen returns the style of the text to come.
func (e *emulator) textPen() *pen { return sharePen(&e.lastTextPen, &e.settings.pen) }

// blankPen returns the style of erased cells, which keep only the background colour.
func (e *emulator) blankPen() *pen {
	var background pen
	background.parts[penBackground] = e.settings.pen.parts[penBackground]
	return sharePen(&e.lastBlankPen, &background)
}

// sharePen returns a copy of p that cells can keep, and reuses the last if it is the same.
func sharePen(last **pen, p *pen) *pen {
	if *p == (pen{}) {
		return nil
	}
	if *last == nil || **last != *p {
		*last = new(*p)
	}
	return *last
}

// region returns the first and the last row that scroll.
func (e *emulator) region() (top, bottom int) {
	if e.settings.bottom == 0 {
		return 1, e.rows
	}
	// Output that is replayed after a resize may have been meant for a taller screen.
	return min(e.settings.top, e.rows), min(e.settings.bottom, e.rows)
}

// moveTo puts the cursor on the nearest cell that it may be on.
func (e *emulator) moveTo(at cellPos) {
	top, bottom := 1, e.rows
	if e.settings.bottom > 0 && e.settings.isSet(modeOrigin) {
		top, bottom = e.region()
	}
	e.cursor, e.pendingWrap = cellPos{min(max(at.col, 1), e.cols), min(max(at.row, top), bottom)}, false
}

// originRow returns the row that a program calls the first.
func (e *emulator) originRow() int {
	if top, _ := e.region(); e.settings.isSet(modeOrigin) {
		return top
	}
	return 1
}

// relative converts a place on the screen to what a program would call it.
func (e *emulator) relative(at cellPos) cellPos {
	return cellPos{at.col, max(at.row-e.originRow()+1, 1)}
}

func (e *emulator) reportedCursor() cellPos { return e.relative(e.cursor) }

// changeSettings changes the settings, and leaves the cursor where it is on the screen that then shows.
func (e *emulator) changeSettings(to *settings) {
	at, pending := e.cursor, e.pendingWrap
	if to.altScreen != e.settings.altScreen {
		e.shown, e.hidden, pending = e.hidden, e.shown, false
		if to.altScreen {
			e.mainCursor = at
			e.shown.erase(nil)
		} else {
			at, e.saved = e.mainCursor, e.mainCursor
		}
	}
	e.settings = *to
	e.moveTo(at)
	e.pendingWrap = pending && to.isSet(modeWrap)
}

func (e *emulator) text() []string {
	lines := make([]string, e.rows)
	for y := range lines {
		lines[y] = e.shown[y].text()
	}
	return lines
}
