package conpty

// A Dialect is the way in which one generation of pseudoconsole writes its output.
type Dialect int

const (
	// Repainting is the renderer of Windows 11, 24H2 included. It paints the
	// changes of its screen on a timer, and lets a long line run over the margin.
	Repainting Dialect = iota
	// RowByRow is the renderer of Windows 10. It paints on a timer too, and ends
	// every row with a newline, even in the middle of a line.
	RowByRow
	// PassThrough is the console of Microsoft's conpty.dll since version 1.22. It
	// sends what programs write at once, and leaves their queries to its terminal.
	// A Filter changes to it by itself, because only this console begins by asking
	// what terminal it has.
	PassThrough
	// Wine paints row by row, and gives every character one cell.
	Wine
)

// firstWrappingBuild is the first build of Windows whose console is known to let
// lines wrap. RowByRow follows such a console too, but joins its full rows.
const firstWrappingBuild = 21376

// SystemDialect returns the dialect of the console in this build of Windows.
func SystemDialect(build uint32) Dialect {
	if build < firstWrappingBuild {
		return RowByRow
	}
	return Repainting
}

// breaksRows reports whether a wrap is painted as a newline.
func (d Dialect) breaksRows() bool { return d == RowByRow || d == Wine }

func (d Dialect) String() string {
	return [...]string{Repainting: "repainting", RowByRow: "row by row", PassThrough: "pass-through", Wine: "Wine"}[d]
}
