package terminal

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// A cellPos is a cell, counted from 1. The zero cellPos is nowhere.
type cellPos struct{ col, row int }

func (p cellPos) appendMove(b []byte) []byte { return fmt.Appendf(b, "\x1b[%d;%dH", p.row, p.col) }

// An emulator wraps x/vt. It spares it what cannot change the screen, and rewrites the sequences
// that it gets wrong, lacks or panics on.
type emulator struct {
	term        *vt.Emulator
	pendingWrap *bool // It is set when the next character goes to a new row.
	settings    settings
	saved       cellPos
	mainPaint   []byte // It repaints the main screen, and is kept while the alternate one shows.
}

func newEmulator(cols, rows int) *emulator {
	e := &emulator{term: vt.NewEmulator(cols, rows)}
	// Screen answers queries. With this pipe closed, x/vt's own answers cannot block.
	if pipe, ok := e.term.InputPipe().(io.Closer); ok {
		pipe.Close()
	}
	e.pendingWrap = pendingWrapOf(e.term)
	dropUnusedMemory(e.term)
	return e
}

func (e *emulator) send(b []byte) {
	defer func() { _ = recover() }() // A wrong cell is better than a dead daemon.
	_, _ = e.term.Write(b)           // It fails only after Close.
}

func (e *emulator) sendString(s string) { e.send([]byte(s)) }

// write takes whole characters and sequences.
func (e *emulator) write(data []byte) {
	var p parser
	for len(data) > 0 {
		n := flowLen(data)
		// Scrolling is slow, so leave out the text that would scroll away.
		shown := n
		for lines := 0; shown > 0 && lines <= 2*e.term.Height(); lines++ {
			shown = max(bytes.LastIndexByte(data[:shown], '\n'), 0)
		}
		if shown > 0 && data[shown-1] == '\r' {
			shown--
		}
		e.writePart(&p, data[:shown], false)
		e.writePart(&p, data[shown:n], true)
		data = data[n:]
	}
}

// flowLen returns the length of data up to and including the first sequence that jumps.
func flowLen(data []byte) int {
	var p parser
	for rest := data; ; {
		i := bytes.IndexByte(rest, esc)
		if i < 0 {
			return len(data)
		}
		kind, token, after := p.next(rest[i:])
		rest = after
		if kind != tokenNone && jumps(kind, token) {
			return len(data) - len(rest)
		}
	}
}

func (e *emulator) writePart(p *parser, data []byte, withText bool) {
	for len(data) > 0 {
		text := data
		if i := bytes.IndexByte(data, esc); i >= 0 {
			text = data[:i]
		}
		if withText {
			e.writeText(text)
		}
		var kind tokenKind
		var token []byte
		kind, token, data = p.next(data[len(text):])
		switch {
		case kind == tokenCSI && isSGR(token):
			e.settings.pen.apply(token)
			e.send(token)
		case kind == tokenCSI:
			e.writeCSI(token)
		case kind == tokenEscape:
			e.writeEscape(token)
		}
	}
}

func (e *emulator) writeText(text []byte) {
	for len(text) > 0 {
		n := 0
		for !e.settings.insert && n < len(text) && text[n] < utf8.RuneSelf && (n+1 == len(text) || text[n+1] < utf8.RuneSelf) {
			n++
		}
		if n == 0 && text[0] < ' ' {
			n = 1
		}
		if n > 0 {
			e.send(text[:n])
			text = text[n:]
			continue
		}
		cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		text = text[max(len(cluster), 1):]
		if width > 0 {
			e.writeCluster(cluster, width)
		}
	}
}

func (e *emulator) writeCluster(cluster []byte, width int) {
	cols, wrap := e.term.Width(), e.settings.isSet(modeWrap)
	if wrap && (*e.pendingWrap || e.cursor().col+width-1 > cols) {
		e.sendString("\r\x1bD")
	}
	if e.settings.insert {
		e.send(fmt.Appendf(nil, "\x1b[%d@", width))
	}
	fills := e.cursor().col+width-1 == cols
	e.send(cluster)
	*e.pendingWrap = wrap && fills
}

func (e *emulator) writeEscape(token []byte) {
	e.settings.applyEscape(token)
	switch string(token[1:]) {
	case "E":
		e.sendString("\r\x1bD")
	case "7":
		e.saved = e.cursor()
	case "8":
		e.restoreCursor()
	case "c":
		e.saved, e.mainPaint = cellPos{}, nil
		e.send(token)
	case "D", "H", "M", "(0", "(B":
		e.send(token)
	}
}

func (e *emulator) restoreCursor() {
	e.moveTo(cellPos{max(e.saved.col, 1), max(e.saved.row, 1)})
	e.send(e.settings.pen.appendSGR(nil))
}

func (e *emulator) writeCSI(token []byte) {
	c, cols, rows := parseCSI(token), e.term.Width(), e.term.Height()
	next := e.settings
	next.applyCSI(&c, rows)
	if c.setsPrivateModes() || c.isSoftReset() {
		e.changeSettings(&next)
		if slices.Contains(c.params[:c.n], modeOrigin) {
			e.sendString("\x1b[H")
		}
		return
	}
	e.settings = next
	if !c.plain() {
		return
	}
	switch c.final {
	case 's':
		e.saved = e.cursor()
	case 'u':
		e.restoreCursor()
	case 'r':
		top, bottom := c.margins(rows)
		e.send(fmt.Appendf(nil, "\x1b[%d;%dr", top, bottom))
	case 'H', 'f':
		e.send(cellPos{c.count(1), c.count(0)}.appendMove(nil))
	case 'J':
		e.eraseScreen(c.params[0])
	case 'K', 'g':
		e.send(fmt.Appendf(nil, "\x1b[%d%c", c.params[0], c.final))
	case '@', 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'I', 'L', 'M', 'P', 'S', 'T', 'X', 'Z', '`', 'a', 'b', 'd', 'e':
		e.send(fmt.Appendf(nil, "\x1b[%d%c", min(c.count(0), max(cols, rows)), c.final))
		*e.pendingWrap = *e.pendingWrap && c.final == 'b'
	}
}

func (e *emulator) eraseScreen(part int) {
	at := e.cursor()
	switch part {
	case 0:
		e.sendString("\x1b[J")
	case 1:
		for i := range (at.row - 1) * e.term.Width() {
			e.term.SetCell(i%e.term.Width(), i/e.term.Width(), nil)
		}
		e.sendString("\x1b[1K")
	case 2:
		e.sendString("\x1b[2J")
	}
}

// changeSettings changes the settings, and leaves the cursor where it is on the screen that then shows.
func (e *emulator) changeSettings(to *settings) {
	from := e.settings
	if from.altScreen != to.altScreen {
		at := e.cursor()
		e.mainPaint = nil
		if to.altScreen {
			e.mainPaint = at.appendMove(e.appendCells(nil))
			e.sendString("\x1b[?1047h\x1b[r")
		} else {
			e.sendString("\x1b[?1047l")
			at = e.cursor()
			e.sendString("\x1b[r")
		}
		from.altScreen, e.settings.top, e.settings.bottom = to.altScreen, 0, 0
		e.moveTo(at)
	} else if (from.flipped^to.flipped)&(modeBit(modeOrigin)|modeBit(modeWrap)) == 0 && from.pen == to.pen &&
		from.top == to.top && from.bottom == to.bottom && from.lineDrawing == to.lineDrawing {
		e.settings = *to
		return
	}
	at, pending := e.cursor(), *e.pendingWrap
	e.settings = *to
	e.send(from.appendChange(nil, to))
	e.moveTo(at)
	*e.pendingWrap = pending && to.isSet(modeWrap)
}

func (e *emulator) resize(cols, rows int) {
	at := e.cursor()
	e.settings.top, e.settings.bottom = 0, 0
	e.sendString("\x1b[r")
	if over := at.row - rows; over > 0 { // Terminals keep the cursor's line in view.
		e.send(fmt.Appendf(nil, "\x1b[%dS", over))
	}
	defer func() { _ = recover() }() // A wrong cell is better than a dead daemon.
	e.term.Resize(cols, rows)
	e.moveTo(at)
}

func (e *emulator) cursor() cellPos {
	at := e.term.CursorPosition()
	return cellPos{min(at.X+1, e.term.Width()), min(at.Y+1, e.term.Height())}
}

// relative converts a place on the screen to what a program would call it.
func (e *emulator) relative(at cellPos) cellPos {
	if e.settings.top > 0 && e.settings.isSet(modeOrigin) {
		at.row = max(at.row-e.settings.top+1, 1)
	}
	return at
}

func (e *emulator) reportedCursor() cellPos { return e.relative(e.cursor()) }

func (e *emulator) moveTo(at cellPos) { e.send(e.relative(at).appendMove(nil)) }

func (e *emulator) text() []string {
	lines := make([]string, e.term.Height())
	for y := range lines {
		var line strings.Builder
		for x := 0; x < e.term.Width(); {
			content, width := e.content(x, y)
			line.WriteString(content)
			x += width
		}
		lines[y] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (e *emulator) content(x, y int) (content string, width int) {
	if cell := e.term.CellAt(x, y); cell != nil && cell.Width > 0 && cell.Content != "" && x+cell.Width <= e.term.Width() {
		return cell.Content, cell.Width
	}
	return " ", 1
}
