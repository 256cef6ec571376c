package conpty

import (
	"fmt"
	"slices"
)

// When all of its screen needs painting, Windows 10 clears it and paints every
// row again, without the spaces at the ends of runs. To take that at its word
// would repeat the screen, marks and all. So a wipe erases only the cells that
// the painting skips, at the moment when it skips them.

// beginWipe reports whether it has taken on a clearing of the screen.
func (f *Filter) beginWipe() bool {
	if f.dialect != RowByRow || !slices.ContainsFunc(f.screen, func(r row) bool { return !blank(r.cells) }) {
		return false
	}
	f.jump(0, 0)
	f.wiping = true
	return true
}

// wipeRow erases the rest of a row that the painting leaves by a carriage return.
func (f *Filter) wipeRow() {
	if f.at.y == f.rows-1 {
		f.endWipe()
	} else if f.wiping {
		f.erase([]byte("\x1b[K"), 'K', 0)
	}
}

// wipeTo erases what a sequence that moves the cursor skips. Within a row the
// painting only goes right, so any other move is the end of it.
func (f *Filter) wipeTo(to point) {
	switch {
	case !f.wiping || to == f.at:
	case to.y == f.at.y && to.x > f.at.x:
		skipped := to.x - f.at.x
		f.erase(fmt.Appendf(nil, "\x1b[%dX", skipped), 'X', skipped)
	default:
		f.endWipe()
	}
}

func (f *Filter) endWipe() {
	if f.wiping {
		f.wiping = false
		f.erase([]byte("\x1b[J"), 'J', 0)
	}
}
