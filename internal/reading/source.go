// Package reading decides what a client gets of a session's log.
//
// A Source cuts a log to the size of a reply: an excerpt of new output
// (excerpt.go), a page (page.go), matching lines (matches.go) or a summary. An excerpt
// that does not fit is condensed (condense.go), or gives a failure's cause (cause.go). What
// it leaves out comes back as api.Omissions, which package render puts into words.
// A Cursor is what one client has been given of one session (cursor.go), and a
// Follower streams a log without a bound (follow.go). A person's view of a log is
// made of Rows (rows.go), and searched by Tallies (tally.go).
package reading

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	// noteBytes is the part of a budget that is kept for the notes on omissions.
	noteBytes = 220
	// scanBytes is how much of each end of an omission is always searched for
	// errors. Summary searches everything.
	scanBytes = 8 << 20
	// maxErrors is the most error lines that an omission shows.
	maxErrors = 20
	// summaryLines is the most lines of the log that a summary quotes.
	summaryLines = 15
	// matchBytes is how much of a long line is shown around a match.
	matchBytes = 600
)

// A Source is a log, and the bounds within which one reply reads it. It has no
// state, so a reply about several sessions gives each a Source with its share of
// the budget.
type Source struct {
	Log *logstore.Log
	// Budget is the most bytes that a result takes, its notes included.
	Budget int
	// Patterns tells which lines are errors.
	Patterns *digest.Matcher
}

// size returns how many bytes of the span the log still has.
func (s Source) size(span supervisor.Span) int64 {
	size := span.To.Offset - max(span.From.Offset, s.Log.Stats().Dropped)
	if span.Stream != logstore.Both && size > 0 {
		size, _ = io.Copy(io.Discard, s.Log.Reader(span.From, span.To, span.Stream)) // Stats reports any error.
	}
	return max(0, size)
}

// offsetInLine returns how many bytes of the stream its line has before pos.
func (s Source) offsetInLine(pos logstore.Pos, stream logstore.Stream) int64 {
	return s.size(supervisor.Span{From: s.Log.LinePos(pos.Line + 1), To: pos, Stream: stream})
}

func (s Source) text(span supervisor.Span) string {
	return string(s.Log.Slice(span.From.Offset, span.To.Offset, span.Stream))
}

// head returns the span's first whole lines within budget, and where the next
// line starts. If those fill little of the budget, it adds the start of that line.
func (s Source) head(span supervisor.Span, budget int) (text string, rest logstore.Pos) {
	var out []byte
	for line := range s.Log.Lines(span.From, span.To, span.Stream) {
		if len(out)+len(line.Text)+1 > budget || line.Cut > 0 {
			if len(out) < budget/4 {
				out = append(out, prefix(line.Text, budget-len(out))...)
			}
			return string(out), line.Start
		}
		out = append(out, line.Text...)
		if !line.Open {
			out = append(out, '\n')
		}
	}
	return string(out), span.To
}

// tail returns the end of the span within budget. It begins at the start of a
// line unless that would waste most of the budget.
func (s Source) tail(span supervisor.Span, budget int) string {
	// One stream may be a small part of the log, so go back a block at a time.
	from, found := span.To.Offset, 0
	for step := int64(budget) + 1; found <= budget && from > span.From.Offset; step = min(4*step, 1<<20) {
		to := from
		from = max(span.From.Offset, to-step)
		found += len(s.Log.Slice(from, to, span.Stream))
	}
	// The blocks themselves lack any character that lies across a border.
	text := s.Log.Slice(from, span.To.Offset, span.Stream)
	if len(text) <= budget {
		return string(text)
	}
	text = text[len(text)-budget-1:]
	start := 1
	if i := bytes.IndexByte(text, '\n'); i >= 0 && i < budget*3/4 {
		start = i + 1
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return string(text[start:])
}

// prefix returns at most n bytes of whole characters.
func prefix(text []byte, n int) []byte {
	if n >= len(text) {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// endLine adds a newline to text that ends within a line.
func endLine(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "\n"
	}
	return text
}
