package conpty

import (
	"fmt"
	"slices"
	"strings"
)

// A model is a console that programs write plain lines to, and the renderer of
// one dialect. It is written from the renderers' sources, and shares no code with
// the filter. Only 漢 is wide.
type model struct {
	dialect    Dialect
	cols, rows int
	cells      [][]rune // The second cell of a wide character is 0.
	dirty      [][]bool
	wrapped    []bool
	cursor     point
	wrapIsDue  bool // The last column has been written, and the cursor is still on it.

	sent      strings.Builder
	sentAt    point // The renderer takes its terminal's cursor to be here.
	scrolled  bool  // The terminal is one row behind.
	runsOver  bool  // The last row painted goes on, so the next needs no move.
	hides     bool  // This frame hides the cursor.
	newBottom bool
}

func newModel(dialect Dialect, cols, rows int) *model {
	m := &model{dialect: dialect, cols: cols, rows: rows}
	for range rows {
		m.addRow()
	}
	if dialect == PassThrough {
		m.sent.WriteString(greeting)
	} else {
		m.sent.WriteString("\x1b[2J\x1b[m\x1b[H\x1b]0;title\a\x1b[?25h")
	}
	return m
}

func (m *model) addRow() {
	m.cells = append(m.cells, slices.Repeat([]rune{' '}, m.cols))
	m.dirty = append(m.dirty, make([]bool, m.cols))
	m.wrapped = append(m.wrapped, false)
}

func (m *model) widthOf(r rune) int {
	if r == '漢' && m.dialect != Wine {
		return 2
	}
	return 1
}

// write is one write of a program, in which "\n" stands for CR and LF.
func (m *model) write(text string) {
	if m.dialect == PassThrough {
		m.sent.WriteString(strings.ReplaceAll(text, "\n", "\r\n"))
		return
	}
	for _, r := range text {
		if r == '\n' {
			m.cursor.x = 0
			m.nextRow()
			continue
		}
		width := m.widthOf(r)
		if m.wrapIsDue || m.cursor.x+width > m.cols {
			m.wrapped[m.cursor.y], m.dirty[m.cursor.y][m.cols-1] = true, true
			m.nextRow()
		}
		for i, c := range []rune{r, 0}[:width] {
			m.cells[m.cursor.y][m.cursor.x+i], m.dirty[m.cursor.y][m.cursor.x+i] = c, true
		}
		m.wrapIsDue = m.cursor.x+width == m.cols
		m.cursor.x = min(m.cursor.x+width, m.cols-1)
	}
}

// nextRow paints before it scrolls, so that no row is lost.
func (m *model) nextRow() {
	if m.cursor.y == m.rows-1 {
		m.paint()
		m.cells, m.dirty, m.wrapped = m.cells[1:], m.dirty[1:], m.wrapped[1:]
		m.addRow()
		m.invalidate(m.rows-1, m.rows)
		m.scrolled = true
		m.cursor.y--
	}
	m.cursor, m.wrapIsDue = point{0, m.cursor.y + 1}, false
}

func (m *model) invalidate(from, to int) {
	for y := from; y < to; y++ {
		m.dirty[y] = slices.Repeat([]bool{true}, m.cols)
	}
}

// paint sends one frame.
func (m *model) paint() {
	if m.dialect == PassThrough {
		return
	}
	earlier := m.sent.String()
	m.sent.Reset()
	m.hides = m.dialect == Wine
	top, bottom, left, right := m.dirtyRectangle()
	cleared := m.dialect == RowByRow && bottom-top == m.rows && right-left == m.cols
	if cleared {
		m.sent.WriteString("\x1b[2J")
	}
	if m.scrolled {
		m.scroll()
	}
	for y := range m.rows {
		if m.dialect == Repainting { // It knows each dirty cell, where the others know one rectangle.
			top, bottom = 0, m.rows
			left, right = dirtySpan(m.dirty[y])
		}
		if y >= top && y < bottom && left < right {
			m.paintRow(y, left, right, cleared)
		}
		clear(m.dirty[y])
	}
	if !m.runsOver {
		m.move(m.cursor)
	}
	frame := m.sent.String()
	if m.hides && m.dialect == RowByRow {
		frame = "\x1b[25l" + frame + "\x1b[?25h"
	} else if m.hides {
		frame = "\x1b[?25l" + frame + "\x1b[?25h"
	}
	m.sent.Reset()
	m.sent.WriteString(earlier + frame)
}

func dirtySpan(row []bool) (left, right int) {
	left = len(row)
	for x, dirty := range row {
		if dirty {
			left, right = min(left, x), x+1
		}
	}
	return left, right
}

func (m *model) dirtyRectangle() (top, bottom, left, right int) {
	top, left = m.rows, m.cols
	for y, row := range m.dirty {
		if from, to := dirtySpan(row); from < to {
			top, bottom, left, right = min(top, y), y+1, min(left, from), max(right, to)
		}
	}
	return top, bottom, left, right
}

func (m *model) scroll() {
	if m.runsOver { // The newline ends the wrap, so the row's last cell is painted again.
		m.dirty[m.rows-2][m.cols-1] = true
	}
	m.runsOver = false
	m.move(point{0, m.rows - 1})
	m.sent.WriteString("\n")
	m.scrolled, m.newBottom = false, true
}

func (m *model) paintRow(y, left, right int, cleared bool) {
	if m.cells[y][left] == 0 {
		left--
	}
	m.move(point{left, y})
	text := strings.ReplaceAll(string(m.cells[y][left:right]), "\x00", "")
	spaces := len(text) - len(strings.TrimRight(text, " "))
	m.runsOver = m.dialect == Repainting && m.wrapped[y] && right == m.cols
	trim, erasure := false, ""
	switch {
	case m.runsOver:
	case m.dialect == Wine:
		trim = spaces >= 4 && right == m.cols
		erasure = "\x1b[K"
	case cleared || (m.newBottom && y == m.rows-1):
		trim = spaces > 8 || (cleared && !m.newBottom)
	case right == m.cols:
		trim, erasure = spaces > 8, "\x1b[K"
	default:
		trim, erasure = spaces > 8, fmt.Sprintf("\x1b[%dX", spaces)
	}
	if trim {
		text, right = text[:len(text)-spaces]+erasure, right-spaces
	}
	m.sent.WriteString(text)
	if m.dialect != RowByRow || left < m.cols-1 { // Windows 10 does not count a last column that it paints alone.
		m.sentAt.x = right
	}
	m.newBottom = m.newBottom && y < m.rows-1
}

func (m *model) move(to point) {
	from := m.sentAt
	switch {
	case to == from:
	case to == point{}:
		m.hides = true
		m.sent.WriteString("\x1b[H")
	case to == point{0, from.y + 1}:
		if !m.runsOver {
			m.sent.WriteString("\r\n")
		}
	case to == point{0, from.y}:
		m.sent.WriteString("\r")
	case m.dialect == Wine && from.x == m.cols && to == point{m.cols - 1, from.y}:
	case m.dialect == Repainting && from.x >= m.cols-1:
		fmt.Fprintf(&m.sent, "\x1b[%d;%dH", to.y+1, to.x+1)
	case to == point{from.x - 1, from.y}:
		m.sent.WriteString("\b")
	case to.y == from.y && to.x > from.x:
		fmt.Fprintf(&m.sent, "\x1b[%dC", to.x-from.x)
	default:
		m.hides = true
		fmt.Fprintf(&m.sent, "\x1b[%d;%dH", to.y+1, to.x+1)
	}
	m.sentAt, m.runsOver = to, false
}
