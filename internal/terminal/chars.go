package terminal

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// CharStart returns the first index from i on that is not inside a character.
func CharStart(b []byte, i int) int {
	for i < len(b) && !utf8.RuneStart(b[i]) {
		i++
	}
	return i
}

// WholeLen returns the length of b without a last character that is cut short.
func WholeLen(b []byte) int {
	for i := len(b) - 1; i >= max(len(b)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(b[i]) {
			if !utf8.FullRune(b[i:]) {
				return i
			}
			break
		}
	}
	return len(b)
}

// charWidth returns the number of terminal columns that r takes.
func charWidth(r rune) int {
	if r < 0x300 {
		return 1
	}
	slot := &recentWidths[r%rune(len(recentWidths))]
	known := slot.Load()
	if known>>2 != r {
		known = r<<2 | int32(lookUpWidth(r))
		slot.Store(known)
	}
	return int(known & 3)
}

// recentWidths spares charWidth the search of four tables. Each slot has a character,
// and its width in the two lowest bits.
var recentWidths [1024]atomic.Int32

func lookUpWidth(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
