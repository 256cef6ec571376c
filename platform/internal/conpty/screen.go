package conpty

import "slices"

// A cell is zero if it is blank.
type cell struct {
	r     rune
	style style
}

// What a cell may hold besides a character.
const (
	secondHalf rune = -1 // It stands in the right-hand cell of a wide character.
	unknown    rune = -2
)

func (c cell) char() rune {
	if c.r == 0 || c.r == unknown {
		return ' '
	}
	return c.r
}

type row struct {
	cells   []cell // Any cells after these are blank.
	wrapped bool   // The row's line goes on in the next row.
	marked  bool   // The row ends with a mark, so to a reader that hides marks its line goes on too.
	unused  int    // A wide character did not fit in this many columns at the row's end.
}

func (r *row) at(x int) cell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return cell{}
}

func (r *row) set(x int, c cell) {
	if x >= len(r.cells) && c == (cell{}) {
		return
	}
	for len(r.cells) <= x {
		r.cells = append(r.cells, cell{})
	}
	r.cells[x] = c
}

func (r *row) span(from, to int) []cell {
	return r.cells[min(from, len(r.cells)):min(to, len(r.cells))]
}

func (r *row) blankFrom(x int) bool { return blank(r.span(x, len(r.cells))) }

func blank(cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return c != cell{} })
}

// forget gives up on knowing what these rows show, so that all that is painted
// there is passed on.
func (f *Filter) forget(from, to int) {
	for y := from; y < to; y++ {
		f.screen[y] = row{cells: slices.Repeat([]cell{{r: unknown}}, f.cols)}
	}
}

// A style is as much of a cell's rendition as it takes to notice a change.
type style struct {
	fore, back uint32
	flags      uint16 // Bit n stands for SGR n, from 1 to 9.
	other      bool
}

func (s style) showsOnSpace() bool {
	const underline, reverse, crossed = 1 << 4, 1 << 7, 1 << 9
	return s.back != 0 || s.flags&(underline|reverse|crossed) != 0
}

func (s *style) apply(args []int) {
	for i := 0; i < len(args); i++ {
		n := args[i]
		colour := uint32(n)
		if (n == 38 || n == 48) && i+1 < len(args) {
			end := min(i+3, len(args))
			if args[i+1] == 2 {
				end = min(i+5, len(args))
			}
			for _, part := range args[i+1 : end] {
				colour = colour<<8 | uint32(part)
			}
			i = end - 1
		}
		switch {
		case n == 0:
			*s = style{}
		case n <= 9:
			s.flags |= 1 << n
		case n == 22:
			s.flags &^= 1<<1 | 1<<2
		case n >= 23 && n <= 29:
			s.flags &^= 1 << (n - 20)
		case n == 39:
			s.fore = 0
		case n == 49:
			s.back = 0
		case n/10 == 3 || n/10 == 9:
			s.fore = colour
		case n/10 == 4 || n/10 == 10:
			s.back = colour
		default:
			s.other = true
		}
	}
}
