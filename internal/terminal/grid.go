package terminal

import (
	"bytes"
	"slices"
)

// A gridCell is one column of a row. The zero gridCell is blank.
type gridCell struct {
	text    string // This is one character with its marks, or "" for a blank.
	pen     *pen   // It is nil for the default style, and what it points to never changes.
	covered bool   // The cell is the right half of a wide character.
}

// A gridRow stores its cells only as far as they have been written, so that erasing
// it costs the same at any width. Its indexes count from 0.
type gridRow struct {
	cells []gridCell
	rest  *pen // This is the style of the blanks after cells.
	// continues is set if the row goes on with the line of the row above, which reached the edge.
	continues bool
}

func (r *gridRow) at(x int) gridCell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return gridCell{pen: r.rest}
}

// extend stores at least n cells.
func (r *gridRow) extend(n int) {
	for len(r.cells) < n {
		r.cells = append(r.cells, gridCell{pen: r.rest})
	}
}

// splitAt blanks a wide character whose halves are on both sides of the left edge of cell x.
func (r *gridRow) splitAt(x int) {
	if x < len(r.cells) && r.cells[x].covered {
		blank := gridCell{pen: r.cells[x-1].pen}
		r.cells[x-1], r.cells[x] = blank, blank
	}
}

// replace returns the cells in [from, to), all of which the caller must set.
func (r *gridRow) replace(from, to int) []gridCell {
	r.splitAt(from)
	r.splitAt(to)
	r.extend(to)
	return r.cells[from:to]
}

// cut drops the stored cells from x on.
func (r *gridRow) cut(x int) {
	r.splitAt(x)
	r.cells = r.cells[:min(x, len(r.cells))]
}

// erase blanks the cells in [from, to).
func (r *gridRow) erase(from, to int, style *pen) {
	cells := r.replace(from, to)
	for i := range cells {
		cells[i] = gridCell{pen: style}
	}
}

// eraseFrom blanks the cells from x on.
func (r *gridRow) eraseFrom(x int, style *pen) {
	r.cut(x)
	if style != r.rest {
		r.extend(x)
		r.rest = style
	}
}

// insert puts n blanks at x, and drops what that pushes past the width.
func (r *gridRow) insert(x, n, width int, style *pen) {
	n = min(n, width-x)
	r.splitAt(x)
	r.extend(x)
	r.cut(width - n)
	end := len(r.cells)
	r.extend(end + n)
	copy(r.cells[x+n:], r.cells[x:end])
	for i := range n {
		r.cells[x+i] = gridCell{pen: style}
	}
}

// remove takes n cells out at x, and blanks as many at the end of the width.
func (r *gridRow) remove(x, n, width int, style *pen) {
	n = min(n, width-x)
	r.replace(x, x+n)
	r.cells = slices.Delete(r.cells, x, x+n)
	r.eraseFrom(width-n, style)
}

// A grid is some or all of the rows of a screen.
type grid []gridRow

func (g grid) erase(style *pen) {
	for i := range g {
		g[i] = gridRow{cells: g[i].cells[:0], rest: style}
	}
}

// scroll moves the rows up by n, or down if n is negative, and blanks those that come
// in. It moves no cells.
func (g grid) scroll(n int, style *pen) {
	n = min(max(n, -len(g)), len(g))
	if n < 0 {
		g[len(g)+n:].erase(style)
		g.rotate(len(g) + n)
	} else {
		g[:n].erase(style)
		g.rotate(n)
	}
}

// rotate moves the first n rows to the end.
func (g grid) rotate(n int) {
	if n == 1 {
		first := g[0]
		copy(g, g[1:])
		g[len(g)-1] = first
		return
	}
	slices.Reverse(g[:n])
	slices.Reverse(g[n:])
	slices.Reverse(g)
}

// resized returns the grid cut or padded at its right and its bottom.
func (g grid) resized(cols, rows int) grid {
	resized := make(grid, rows)
	copy(resized, g)
	for i := range resized {
		resized[i].cut(cols)
	}
	return resized
}

// text returns a row's characters without trailing spaces.
func (r *gridRow) text() string {
	var text []byte
	for _, cell := range r.cells {
		text = cell.appendText(text)
	}
	return string(bytes.TrimRight(text, " "))
}

func (c gridCell) appendText(b []byte) []byte {
	if c.text == "" && !c.covered {
		return append(b, ' ')
	}
	return append(b, c.text...)
}
