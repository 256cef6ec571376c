package reading

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/paddock/paddock/internal/logstore"
)

const (
	// rowBytes is the most of a line that a Row holds.
	rowBytes = 2000
	// maxRowMatches is the most matches that a Row marks.
	maxRowMatches = 50
)

// A Row is a line of a log for a person to look at, or a part of a long one.
type Row struct {
	Number int64 `json:"number"`
	// Start and End are the line's offsets. Text was lost between two rows that do not touch.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	// Parts is the text, cut so that every second part is a match.
	Parts []string `json:"parts"`
	// Before and After count the line's bytes on either side of the text.
	Before int64 `json:"before,omitempty"`
	After  int64 `json:"after,omitempty"`
	Stderr bool  `json:"stderr,omitempty"`
	// Picture is the name of the file that the line stands for.
	Picture string `json:"picture,omitempty"`
}

// RowsAround returns up to reach lines before line n, and as many from it on. Of a long
// line it gives the start, or the part with the first match of re, which may be nil.
// It gives up when ctx ends.
func RowsAround(ctx context.Context, log *logstore.Log, re *regexp.Regexp, n, reach int64) ([]Row, error) {
	stats := log.Stats()
	n = max(min(n, stats.Lines), stats.FirstLine)
	from := log.LinePos(n - reach)
	for back := reach; from.Line >= n-back && n-back > stats.FirstLine; { // That line is in a gap.
		back *= 2
		from = log.LinePos(n - back)
	}
	rows, remaining := []Row{}, reach
	for line := range log.Lines(from, log.End(), logstore.Both) {
		if remaining == 0 || ctx.Err() != nil {
			break
		}
		if line.Number >= n {
			remaining--
		} else if int64(len(rows)) == reach {
			rows = slices.Delete(rows, 0, 1)
		}
		rows = append(rows, newRow(log, re, line, offsetToShow(ctx, log, re, line)))
	}
	return rows, ctx.Err()
}

// RowPart returns the part of line n that begins offset bytes into it, if the log has that line.
func RowPart(log *logstore.Log, re *regexp.Regexp, n, offset int64) (row Row, found bool) {
	for line := range log.Lines(log.LinePos(n), log.End(), logstore.Both) {
		return newRow(log, re, line, offset), line.Number == n
	}
	return row, false
}

// offsetToShow returns where to begin a line so that its first match is in view.
func offsetToShow(ctx context.Context, log *logstore.Log, re *regexp.Regexp, line logstore.Line) int64 {
	if re == nil || len(line.Text) <= rowBytes {
		return 0
	}
	var at int64
	if line.Cut > 0 {
		at = indexInHugeLine(ctx, log, re, line)
	} else {
		at = int64(logstore.NewMatcher(re, logstore.WhenDone(ctx)).Index(line.Text))
	}
	if at < rowBytes/2 {
		return 0
	}
	return at - matchBytes/2
}

func newRow(log *logstore.Log, re *regexp.Regexp, line logstore.Line, offset int64) Row {
	row := Row{Number: line.Number, Start: line.Start.Offset, End: line.End.Offset, Stderr: line.Stream == logstore.Stderr}
	text := prefix(line.Text, rowBytes)
	if offset > 0 {
		from, _ := log.WithinLine(line.Start, offset, logstore.Both)
		row.Before = from.Offset - row.Start
		text = log.Slice(from.Offset, min(from.Offset+rowBytes, textEnd(line)), logstore.Both)
	}
	row.After = textEnd(line) - row.Start - row.Before - int64(len(text))
	row.Parts = splitAtMatches(text, re)
	for _, picture := range log.Pictures(row.Start, row.Start+1) {
		row.Picture = filepath.Base(picture.Path)
	}
	return row
}

func splitAtMatches(text []byte, re *regexp.Regexp) (parts []string) {
	done := 0
	if re != nil {
		for _, at := range re.FindAllIndex(text, maxRowMatches) {
			if at[0] < at[1] {
				parts = append(parts, string(text[done:at[0]]), string(text[at[0]:at[1]]))
				done = at[1]
			}
		}
	}
	return append(parts, string(text[done:]))
}
