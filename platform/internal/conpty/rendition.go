package conpty

import "slices"

// maxRendition bounds the sequences that are kept for a style that is never reset.
const maxRendition = 1 << 10

func (f *Filter) setStyle(sequence []byte, args []int) {
	before := f.style
	f.style.apply(args)
	if f.style != before {
		f.runStart = f.at.x
	}
	if f.style == (style{}) {
		f.styles, f.rendition = append(f.styles[:0], "\x1b[m"...), f.rendition[:0]
		return
	}
	if args[0] == 0 || len(f.rendition) > maxRendition {
		f.rendition = f.rendition[:0]
	}
	f.styles, f.rendition = append(f.styles, sequence...), append(f.rendition, sequence...)
	if len(f.styles) > maxSequence {
		f.sendStyles()
	}
}

// A savedCursor includes the style. A pass-through console counts on that: it
// saves and restores the cursor around all that programs draw through its API.
type savedCursor struct {
	at        point
	style     style
	rendition []byte
}

func (f *Filter) saveCursor() { f.saved = savedCursor{f.at, f.style, slices.Clone(f.rendition)} }

func (f *Filter) restoreCursor() {
	f.jump(f.saved.at.x, f.saved.at.y)
	if f.saved.at.x == f.cols {
		f.at.x = f.cols // The next character still wraps.
	}
	f.style, f.rendition = f.saved.style, append(f.rendition[:0], f.saved.rendition...)
	f.styles = append(append(f.styles[:0], "\x1b[m"...), f.rendition...)
}
