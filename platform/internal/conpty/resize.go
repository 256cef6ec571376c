package conpty

import "slices"

// Resize tells the filter that the pseudoconsole is about to change its size.
func (f *Filter) Resize(cols, rows int) {
	if cols == f.cols && rows == f.rows {
		return
	}
	lost := max(f.at.y+1-rows, 0)
	f.above = nil
	for _, r := range f.screen[:lost] {
		f.above = r.appendText(f.above)
	}
	fit := func(screen []row) []row { return append(screen, make([]row, max(rows-len(screen), 0))...)[:rows] }
	f.screen = fit(f.screen[lost:])
	if f.main != nil {
		f.main = fit(f.main[max(f.mainAt.y+1-rows, 0):])
	}
	f.cols, f.rows, f.margin, f.resized, f.replay = cols, rows, 0, f.dialect != PassThrough, nil
	f.wiping = false
	f.drawn = point{min(f.drawn.x, cols), min(f.drawn.y-lost, rows)}
	f.jump(f.at.x, f.at.y-lost)
}

// A replay recognises the repaint that follows a resize, unless in PassThrough.
// The text is wrapped anew and may have lost its top, so it is compared without
// regard to places and spaces: it is some tail of the old text.
type replay struct {
	old        []rune
	candidates []int // The next character may be at any of these indexes of old.
	last       point // The old text ended here on the old screen.
	drawn      point
	whole      bool // A candidate has just reached the end.
}

func (r *row) appendText(text []rune) []rune {
	for _, c := range r.cells {
		if c.r > ' ' {
			text = append(text, c.r)
		}
	}
	return text
}

func (f *Filter) beginReplay() {
	r := &replay{old: f.above, drawn: f.drawn}
	for y, line := range f.screen {
		r.old = line.appendText(r.old)
		for x, c := range line.cells {
			if c.r > ' ' || c.r == secondHalf {
				r.last = point{x + 1, y}
			}
		}
	}
	f.resized, f.above = false, nil
	if len(r.old) == 0 {
		return
	}
	for i := range r.old {
		r.candidates = append(r.candidates, i)
	}
	f.replay, f.screen = r, make([]row, f.rows)
}

// replayed reports whether a character, about to be printed, is part of the repaint.
func (f *Filter) replayed(char rune) bool {
	r := f.replay
	r.candidates = slices.DeleteFunc(r.candidates, func(i int) bool { return r.old[i] != char })
	if len(r.candidates) == 0 {
		f.replay = nil
		if r.whole {
			return false
		}
		f.place(f.at) // A program is redrawing its screen.
		return false
	}
	for i := range r.candidates {
		r.candidates[i]++
	}
	n := len(r.candidates)
	r.whole = r.candidates[n-1] == len(r.old)
	if r.whole {
		// The output's cursor is as far from the end of the text as it was before.
		f.drawn = point{r.drawn.x, min(f.at.y+r.drawn.y-r.last.y, f.rows)}
		if r.drawn.y == r.last.y {
			f.drawn.x = min(max(f.at.x+f.width(char)+r.drawn.x-r.last.x, 0), f.cols)
		}
		r.candidates = r.candidates[:n-1]
		if n == 1 {
			f.replay = nil
		}
	}
	return true
}
