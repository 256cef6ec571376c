package conceal

import "bytes"

// A repaint follows a line editor that has echoed some of a secret. Once that moves
// the cursor it may paint any part of the line again, which no search for words would
// find, and its moves do not fit the Marker that stands in the secret's place.
//
// So from the first move until the line's end, output is judged in runs of text.
// A move is withheld together with the run before it. A run that ends at a newline
// or a pause is withheld if it has only characters of the line. Otherwise it is the
// program's own output, and nothing more is withheld until another secret key comes.
type repaint struct {
	// inLine holds the bytes of the prompt and of the keys.
	inLine [256]bool
	// fullScreen means that the program's moves are for more than this line, and must stay.
	fullScreen bool

	// echo is where the echo began, or 0 if there has been none.
	echo position
	// moved means that the cursor has moved since then, and suspended that the
	// program's own output has followed.
	moved, suspended bool

	// run is where the current run began, and foreign means that it has a byte that is not inLine.
	run     position
	foreign bool
	// carriageReturn is the position of one that no text or newline has followed yet, or 0.
	carriageReturn position
	// rowStart means that no text has followed the last newline, so a carriage return moves nothing.
	rowStart bool
}

func (r *repaint) active() bool { return r.echo != 0 && !r.suspended }

func (r *repaint) addToLine(text []byte) {
	for _, b := range text {
		r.inLine[b] = true
	}
}

// begin notes an echo, unless the line already has one.
func (r *repaint) begin(echo position) {
	if echo != nowhere && r.echo == 0 && !r.fullScreen {
		r.echo = echo
		r.beginRun(echo)
	}
}

func (r *repaint) beginRun(at position) { r.run, r.foreign = at, false }

// end forgets the echo. Keys that were typed ahead are still inLine.
func (r *repaint) end() { *r = repaint{inLine: r.inLine, fullScreen: r.fullScreen} }

// doubt returns where the text begins that is to be held back, or nowhere.
func (r *repaint) doubt() position {
	switch {
	case r.active() && r.moved:
		return r.run
	case r.active() && r.carriageReturn != 0:
		return r.carriageReturn
	}
	return nowhere
}

// followText takes a byte of text that has just been held, and looks for the echo in it.
func (f *Filter) followText(c cell) {
	r := &f.repaint
	if r.carriageReturn != 0 && c.b != '\r' && c.b != '\n' {
		f.followMove(c.at)
	}
	switch c.b {
	case '\b':
		f.followMove(c.at + 1)
	case '\r':
		if r.carriageReturn == 0 && !r.rowStart {
			r.carriageReturn = c.at
		}
	case '\n':
		f.followNewline(c.at)
	default:
		r.foreign = r.foreign || (!r.inLine[c.b] && c.b != ' ' && !isGutter(c.b))
	}
	r.rowStart = c.b == '\n' || (r.rowStart && c.b == '\r')
	echo := min(f.echo.step(c), f.editedEcho.step(c))
	f.mark(echo, c.stream)
	r.begin(echo)
}

// followMove deals with a move of the cursor that ends just before a position.
func (f *Filter) followMove(end position) {
	r := &f.repaint
	r.carriageReturn = 0
	if f.echo.matched > 0 {
		r.begin(f.echo.from)
	}
	if r.active() {
		r.moved, f.echo.matched, f.editedEcho.matched = true, 0, 0
		f.withholdRun(end)
	}
}

func (f *Filter) followNewline(at position) {
	r := &f.repaint
	f.judgeRun(at)
	r.carriageReturn = 0
	switch {
	case bytes.IndexByte(f.echo.expected, '\n') >= 0: // Enter has been typed.
		r.end()
	case !r.moved:
		r.suspended = r.echo != 0
	}
}

// judgeRun deals with a run that no move has ended, up to a position.
func (f *Filter) judgeRun(end position) {
	r := &f.repaint
	if r.carriageReturn != 0 {
		end = r.carriageReturn // It may belong to a newline.
	}
	switch {
	case !r.active() || !r.moved:
	case r.foreign:
		r.suspended = true
	default:
		f.withholdRun(end)
	}
}

// withholdRun makes the run a part of the echo, up to a position. Questions to the
// terminal, and changes of its modes and colours, still reach it.
func (f *Filter) withholdRun(end position) {
	r := &f.repaint
	for i := len(f.held) - 1; i >= 0 && f.held[i].at >= r.run; i-- {
		c := &f.held[i]
		if c.at < end && (c.kind == text || c.kind == advance || c.kind == move) {
			c.secret = r.echo
		}
	}
	r.beginRun(end)
}
