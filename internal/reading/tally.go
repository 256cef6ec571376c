package reading

import (
	"bufio"
	"context"
	"io"
	"regexp"

	"github.com/paddock/paddock/internal/logstore"
)

const (
	// strideBytes is the most of a line that Grep searches. A longer line is therefore
	// always the last of a stride, where it can be searched apart.
	strideBytes = logstore.MaxLineText
	// tallyStrides bounds the work of one Tally, so that its caller can show progress.
	tallyStrides = 4
)

// A Tally counts the matching lines among those from From to To.
type Tally struct {
	From  int64 `json:"from"`
	To    int64 `json:"to"`
	Count int64 `json:"count"`
	// First and Last are matching lines, or 0 if there are none.
	First int64 `json:"first"`
	Last  int64 `json:"last"`
	// Editable says that the program may yet finish or rewrite some of the lines.
	Editable bool `json:"editable,omitempty"`
}

func (t *Tally) add(line int64) {
	if line == t.Last { // A gap has cut the line in two.
		return
	}
	if t.Count == 0 {
		t.First = line
	}
	t.Count++
	t.Last = line
}

// TallyMatches searches the lines from from to to, however long they are. It stops after
// a few megabytes, and the result's To says where. It gives up when ctx ends.
func TallyMatches(ctx context.Context, log *logstore.Log, re *regexp.Regexp, from, to int64) (Tally, error) {
	final := log.Final()
	tally := Tally{From: from, To: min(to, log.Stats().Lines)}
	at, end := log.LinePos(from), log.LinePos(tally.To+1)
	for stride := 0; at.Offset < end.Offset; stride++ {
		if stride == tallyStrides {
			tally.To = at.Line
			break
		}
		at = tally.addStride(ctx, log, re, at, end)
	}
	tally.Editable = tally.To > final.Line
	return tally, ctx.Err()
}

// addStride counts the lines that begin within strideBytes of from, and returns where they end.
func (t *Tally) addStride(ctx context.Context, log *logstore.Log, re *regexp.Regexp, from, end logstore.Pos) logstore.Pos {
	grepTo, isHuge := end, false
	last, found := firstLine(log, logstore.Pos{Offset: min(from.Offset+strideBytes, end.Offset)}, end)
	if found {
		end, last.Start = last.End, log.LinePos(last.Number)
		grepTo, isHuge = end, textEnd(last)-last.Start.Offset > strideBytes
	}
	if isHuge {
		grepTo = last.Start
	}
	for line := range log.GrepContext(ctx, re, from, grepTo, logstore.Both) {
		t.add(line.Number)
	}
	if isHuge && indexInHugeLine(ctx, log, re, last) >= 0 {
		t.add(last.Number)
	}
	return end
}

// firstLine returns what there is of a line between two positions, without its text.
func firstLine(log *logstore.Log, from, to logstore.Pos) (first logstore.Line, found bool) {
	for line := range log.Lines(from, to, logstore.Both) {
		line.Text = nil
		return line, true
	}
	return first, false
}

// indexInHugeLine returns where the first match is in a line that is too
// long to hold in memory, or -1.
func indexInHugeLine(ctx context.Context, log *logstore.Log, re *regexp.Regexp, line logstore.Line) int64 {
	text := log.Reader(line.Start, logstore.Pos{Offset: textEnd(line)}, logstore.Both)
	at := re.FindReaderIndex(stoppableRunes{ctx, bufio.NewReader(text)})
	if at == nil {
		return -1
	}
	return int64(at[0])
}

// textEnd returns the offset at which a line ends, before its newline.
func textEnd(line logstore.Line) int64 {
	if line.Open {
		return line.End.Offset
	}
	return line.End.Offset - 1
}

// stoppableRunes ends early when ctx does.
type stoppableRunes struct {
	ctx   context.Context
	runes io.RuneReader
}

func (s stoppableRunes) ReadRune() (char rune, size int, err error) {
	if err := s.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return s.runes.ReadRune()
}
