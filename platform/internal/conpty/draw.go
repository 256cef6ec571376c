package conpty

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

func (f *Filter) draw(r rune) {
	if r == secondHalf {
		return
	}
	f.out, f.cleared = utf8.AppendRune(f.out, r), false
	f.mark.add(r)
}

func (f *Filter) breakRow() {
	f.out = append(f.out, "\r\n"...)
	f.drawn, f.mark = point{0, f.drawn.y + 1}, markState{}
}

// moveTo takes the output's cursor to a point. With printing, a character
// follows at once, which lets a terminal wrap by itself.
func (f *Filter) moveTo(to point, printing bool) {
	if f.unscrolled && to.y < f.rows-1 && (!printing || to.y < f.drawn.y) {
		f.moveTo(point{0, f.rows - 1}, false)
	}
	f.unscrolled = f.unscrolled && to.y < f.rows-1
	if f.drawn == to {
		return
	}
	to.x = min(to.x, f.cols-1)
	if f.margin > 0 {
		f.place(to)
		return
	}
	if to.y < f.drawn.y {
		f.out = fmt.Appendf(f.out, "\x1b[%dA\r", f.drawn.y-to.y)
		f.drawn, f.mark.open = point{0, to.y}, false
	}
	wrapped := false
	for f.drawn.y < to.y {
		y := f.drawn.y
		goesOn := printing || to.x > 0 // A terminal wraps only for a character.
		if y+1 < to.y {
			goesOn = y >= 0 && f.screen[y+1].wrapped
		}
		if direct := printing && to == (point{0, y + 1}); !direct && y >= 0 && !f.screen[y+1].blankFrom(0) {
			goesOn = false // The spaces that lead there would erase something.
		}
		if y >= 0 && f.screen[y].wrapped && f.screen[y].blankFrom(f.drawn.x) && goesOn {
			f.spaces(f.cols - f.screen[y].unused - f.drawn.x)
			f.drawn, wrapped = point{0, y + 1}, true
			continue
		}
		if wrapped {
			f.spaces(1)
		}
		f.breakRow()
		wrapped = false
	}
	if to.x < f.drawn.x {
		f.mark.open = false
		if continued := to.y > 0 && (f.screen[to.y-1].wrapped || f.screen[to.y-1].marked); f.drawn.x < f.cols && (to.x > 0 || continued) {
			f.out = fmt.Appendf(f.out, "\x1b[%dD", f.drawn.x-to.x)
			f.drawn.x = to.x
		} else {
			f.out = append(f.out, '\r')
			f.drawn.x = 0
		}
	}
	if gap := to.x - f.drawn.x; gap > 0 {
		if wrapped || (f.screen[to.y].blankFrom(f.drawn.x) && !f.drawnStyle.showsOnSpace()) {
			f.spaces(gap)
		} else {
			f.out = fmt.Appendf(f.out, "\x1b[%dC", gap)
		}
	}
	f.drawn = to
}

func (f *Filter) spaces(n int) {
	for range n {
		f.draw(' ')
	}
}

// place moves by absolute position. That is a last resort, because a reader that
// hides the marks has fewer rows on its screen than the pseudoconsole.
func (f *Filter) place(to point) {
	f.out = fmt.Appendf(f.out, "\x1b[%d;%dH", to.y+1, to.x+1)
	f.drawn, f.mark.open, f.unscrolled = to, false, false
}

func (f *Filter) sendStyles() {
	if f.style != f.drawnStyle || f.style.other {
		f.out = append(f.out, f.styles...)
	}
	f.styles, f.drawnStyle = f.styles[:0], f.style
}

// pass sends a sequence that acts at the cursor.
func (f *Filter) pass(sequence []byte) {
	f.moveTo(f.at, false)
	f.sendStyles()
	f.out = append(f.out, sequence...)
}

// settle shows the cursor where the pseudoconsole has it, unless it is in the
// middle of something that must stay in one piece.
func (f *Filter) settle() {
	opening := f.mark.opening() && (f.at == f.drawn || f.repainting)
	if f.mark.open || opening || f.afterMark || f.cleared || f.replay != nil || f.at.x == f.cols {
		return
	}
	undecided := f.mayWrap() && (f.at == point{0, f.drawn.y + 1} || (f.at.y == f.drawn.y && f.drawn.x >= f.cols-1 && f.at != f.drawn))
	if undecided {
		return
	}
	if !f.repainting {
		f.pass(nil)
	}
	if f.hidden != f.drawnHidden {
		f.drawnHidden = f.hidden
		f.out = append(f.out, "\x1b[?25"...)
		f.out = append(f.out, map[bool]byte{false: 'h', true: 'l'}[f.hidden])
	}
}

// overdrawn reports whether a change at the cursor begins a new screen in place
// of one with marks. A reader's rows are not the same then, so it cannot follow
// row by row.
func (f *Filter) overdrawn() bool {
	return !slices.ContainsFunc(f.screen[:f.at.y], func(r row) bool { return !blank(r.cells) }) &&
		slices.ContainsFunc(f.screen[f.at.y:], func(r row) bool { return r.marked })
}

func (f *Filter) clear() {
	f.place(point{})
	f.sendStyles()
	f.out, f.cleared = append(f.out, "\x1b[2J"...), true
	clear(f.screen)
}
