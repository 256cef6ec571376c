// Package conpty turns what a Windows pseudoconsole paints back into the stream
// of text that its programs wrote.
//
// A pseudoconsole keeps a screen, and sends instructions for drawing it.
// Depending on its Dialect, it breaks long lines at the margin, draws text again
// that it has already sent, and replaces spaces and empty lines by cursor moves.
// A Filter follows those instructions on a screen of its own and passes on only
// the changes, reaching each by the plainest move. Its output still draws the
// same picture on a terminal. It makes no system call, and so is tested on every
// OS.
package conpty

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// maxSequence is how much of an unfinished escape sequence is held back.
const maxSequence = 1 << 16

type point struct{ x, y int }

func (p point) before(q point) bool { return p.y < q.y || (p.y == q.y && p.x < q.x) }

// A Filter is the state of one pseudoconsole's output.
type Filter struct {
	// Title receives the window titles, which are left out of the output.
	Title func(string)

	dialect    Dialect
	begun      bool // The console has printed or asked something.
	cols, rows int
	screen     []row
	main       []row // It holds the main screen while the alternate one is shown.
	mainAt     point // The cursor returns here from the alternate screen.
	margin     int   // This is the bottom of the scrolling region, or 0 if there is none.
	style      style
	rendition  []byte // These sequences lead from the plain style to the current one.
	at         point  // Its x is cols when the last column has just been written.
	saved      savedCursor
	hidden     bool
	noWrap     bool
	repainting bool    // The hidden cursor has gone back, and has changed nothing since.
	wiping     bool    // The screen has been cleared only to be painted again.
	asked      []point // The cursor was here at the queries of its place that await an answer.

	// The run is the characters since the last cursor move or change of style.
	runStart    int
	overwriting bool

	// What the output has drawn so far. Its row may have scrolled off the screen.
	drawn       point
	unscrolled  bool // The cursor has not been to the last row since that came into view.
	cleared     bool // The screen is empty, and the cursor may be on its way home.
	drawnStyle  style
	drawnHidden bool
	styles      []byte // These sequences have not been sent yet.
	mark        markState
	afterMark   bool // The cursor has not left the row of the last mark.

	resized bool
	above   []rune // This is the text of the rows that the resize cut off.
	replay  *replay

	partial, out []byte
}

// NewFilter returns a Filter for a new pseudoconsole of this size.
func NewFilter(dialect Dialect, cols, rows int) *Filter {
	return &Filter{dialect: dialect, cols: cols, rows: rows, screen: make([]row, rows), Title: func(string) {}}
}

// Feed returns what p adds to the stream. The result is valid until the next call.
func (f *Filter) Feed(p []byte) []byte {
	f.out = f.out[:0]
	if len(f.partial) > 0 {
		p = append(f.partial, p...)
	}
	for len(p) > 0 {
		n := f.step(p)
		if n == 0 && len(p) < maxSequence {
			break
		}
		p = p[max(n, 1):]
	}
	f.partial = bytes.Clone(p)
	if len(p) == 0 {
		f.settle()
	}
	return f.out
}

// Finish returns what was held back in case a line went on.
func (f *Filter) Finish() []byte {
	f.out = f.out[:0]
	if f.at.y > f.drawn.y {
		f.breakRow()
	}
	return f.out
}

// step takes one character or sequence, or nothing if it is incomplete.
func (f *Filter) step(p []byte) int {
	switch b := p[0]; {
	case b == esc:
		return f.escape(p)
	case b < ' ' || b == 0x7f:
		f.control(b)
		return 1
	case !utf8.FullRune(p):
		return 0
	}
	r, size := utf8.DecodeRune(p)
	f.print(r)
	return size
}

func (f *Filter) control(b byte) {
	switch b {
	case '\r':
		f.wipeRow()
		f.jump(0, f.at.y)
	case '\b':
		f.endWipe()
		f.backspace()
	case '\n', '\v', '\f':
		f.lineFeed()
	case '\t':
		f.pass([]byte{b})
		f.jump(f.at.x/8*8+8, f.at.y)
		f.drawn = f.at
	case '\a':
		f.out = append(f.out, b)
	}
}

func (f *Filter) jump(x, y int) {
	to := point{min(max(x, 0), f.cols-1), min(max(y, 0), f.rows-1)}
	if to.y == f.at.y {
		f.moveInRow(to.x)
	}
	f.repainting = f.hidden && f.dialect != PassThrough && (f.repainting || to.before(f.drawn))
	f.afterMark = f.afterMark && to.y == f.at.y
	f.at, f.runStart, f.overwriting = to, to.x, false
}

func (f *Filter) lineFeed() {
	switch {
	case f.margin > 0 && f.at.y == f.margin:
		f.pass([]byte{'\n'})
		f.forget(0, f.rows)
	case f.at.y < f.rows-1:
		f.jump(f.at.x, f.at.y+1)
	default:
		top := f.screen[0]
		copy(f.screen, f.screen[1:])
		f.screen[f.rows-1] = row{cells: top.cells[:0]}
		f.at.y--
		f.drawn.y--
		f.unscrolled = true
		f.jump(f.at.x, f.rows-1)
	}
}

func (f *Filter) width(r rune) int {
	switch {
	case r < 0x300 || f.dialect == Wine:
		return 1
	case f.dialect == PassThrough && unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf): // The others give these cells too.
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func (f *Filter) print(r rune) {
	f.begun = true
	cells := f.width(r)
	if cells == 0 {
		if f.drawn == f.at {
			f.out = utf8.AppendRune(f.out, r)
		}
		return
	}
	if f.at.x+cells > f.cols {
		f.overflow(cells)
	}
	line, x := &f.screen[f.at.y], f.at.x
	old, next := line.at(x), cell{r, f.style}
	if r == ' ' && (f.afterMark || !f.style.showsOnSpace()) {
		next = cell{}
	}
	changed := old != next || (f.overwriting && next != cell{})
	if f.replay != nil && r != ' ' {
		changed = !f.replayed(r)
	}
	if changed {
		// Text that replaces other text goes out whole, even where it begins alike:
		// it may be a mark.
		from := x
		if old != (cell{}) && !f.overwriting {
			from, f.overwriting = f.runStart, true
		}
		if from == 0 && f.at.y < f.drawn.y && f.overdrawn() {
			run := line.span(0, x)
			f.clear()
			line.cells = run
		}
		f.joinRows(cells)
		f.moveTo(point{from, f.at.y}, true)
		f.sendStyles()
		for ; from < x; from++ {
			f.draw(line.at(from).char())
		}
		f.draw(r)
		f.drawn.x, f.repainting = x+cells, false
	}
	line.set(x, next)
	if cells == 2 {
		line.set(x+1, cell{r: secondHalf})
	}
	f.at.x += cells
	if f.at.x == f.cols {
		f.reachMargin(r, changed)
	}
	if changed && f.mark.ended() {
		f.afterMark, line.wrapped, line.marked = true, false, true
		f.breakRow()
	}
}
