package reading

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// An Excerpt is text from a log, and what was left out of it. The text has no
// notes: the Start and End of each omission are both the place where its note belongs.
type Excerpt struct {
	Text      string
	Omissions []api.Omission
}

// Omitted returns the number of bytes that were left out.
func (e Excerpt) Omitted() (bytes int64) {
	for _, o := range e.Omissions {
		bytes += o.Bytes
	}
	return bytes
}

// Omits reports whether the excerpt has an omission of this kind.
func (e Excerpt) Omits(kind api.OmissionKind) bool {
	return slices.ContainsFunc(e.Omissions, func(o api.Omission) bool { return o.Kind == kind })
}

// omit notes an omission at the end of the text so far.
func (e *Excerpt) omit(o api.Omission) {
	o.Start, o.End = len(e.Text), len(e.Text)
	e.Omissions = append(e.Omissions, o)
}

// omissionAfter returns an omission that begins so many bytes after pos, within its line.
func (s Source) omissionAfter(kind api.OmissionKind, pos logstore.Pos, skipped int, stream logstore.Stream, bytes int64) api.Omission {
	o := omissionAt(kind, pos, stream, bytes)
	o.Offset = s.offsetInLine(pos, stream) + int64(skipped)
	return o
}

// omissionAt returns an omission that begins on the line of pos.
func omissionAt(kind api.OmissionKind, pos logstore.Pos, stream logstore.Stream, bytes int64) api.Omission {
	return api.Omission{Kind: kind, Bytes: bytes, Line: pos.Line + 1, Stream: streamNames[stream]}
}

// Shortening says how an excerpt is made shorter. The zero value leaves out only
// the middle of what does not fit.
type Shortening struct {
	// Traces recognises the stack traces to shorten even if there is room for them, and
	// Frames says what stays of each.
	Traces *traces.Syntax
	Frames traces.Limit
	// Condense folds the repeats, and shortens any language's traces, of what does not fit.
	Condense bool
	// Failed, with Condense, gives long output as its cause, in a small reply (cause.go).
	Failed bool
	// Patience is how long the search for that cause may spend on the middle of a flood.
	Patience time.Duration
}

// add appends text that ends on the line of end, without what how leaves out.
func (e *Excerpt) add(text string, end logstore.Pos, how Shortening) {
	copied := 0
	for _, cut := range how.Traces.Cuts(text, how.Frames) {
		e.Text += text[copied:cut.Start]
		line := end.Line + 1 - int64(strings.Count(text[cut.Start:], "\n"))
		e.omit(api.Omission{Kind: api.OmittedFrames, Bytes: int64(cut.End - cut.Start), Count: cut.Frames, Line: line})
		copied = cut.End
	}
	e.Text += text[copied:]
}

// Excerpt returns the text of the spans within the budget. Small spans come whole,
// and large ones share the rest: each gives its head, its errors and its tail.
// Once ctx has ended it searches no more than it must.
func (s Source) Excerpt(ctx context.Context, spans []supervisor.Span, how Shortening) Excerpt {
	sizes := make([]int64, len(spans))
	for i, span := range spans {
		sizes[i] = s.size(span)
	}
	share := fairShare(int64(s.Budget), sizes)
	var e Excerpt
	for i, span := range spans {
		switch {
		case how.Condense && how.Failed && sizes[i] > min(share, fairShare(untouchedBytes, sizes)):
			s.addFailure(ctx, &e, span, sizes[i], int(share), int(fairShare(s.causeBudget(), sizes)), how)
		case sizes[i] <= share:
			e.add(s.text(span), span.To, how)
		case how.Condense:
			s.addCondensed(ctx, &e, span, sizes[i], int(share), how)
		default:
			s.addEnds(ctx, &e, span, sizes[i], int(share), how)
		}
	}
	return e
}

// fairShare returns the most that any of the parts may take, if those that are
// smaller take only their size and all together stay within budget.
func fairShare(budget int64, sizes []int64) int64 {
	share := budget
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		share = budget / int64(len(sizes)-i)
		if size > share {
			break
		}
		budget -= size
	}
	return share
}

// addEnds appends the head and the tail of a span of this size, and between them
// an omission with the errors that it has.
func (s Source) addEnds(ctx context.Context, e *Excerpt, span supervisor.Span, size int64, budget int, how Shortening) {
	budget = max(0, budget-noteBytes)
	head, rest := s.head(span, budget*3/10)
	middle := supervisor.Span{From: rest, To: span.To, Stream: span.Stream}
	tail := s.tail(middle, budget/2)
	errors := s.errorLines(ctx, middle, tail, budget/5)
	if len(errors) == 0 {
		tail = s.tail(middle, budget-len(head))
	}
	omission := omissionAt(api.OmittedLines, rest, span.Stream, size-int64(len(head)+len(tail)))
	omission.Errors = errors

	e.add(head, rest, how)
	e.Text = endLine(e.Text)
	e.omit(omission)
	e.add(tail, span.To, how)
}

// errorLines returns the span's most telling error lines that are not in shown.
// With their numbers they take at most budget bytes.
func (s Source) errorLines(ctx context.Context, span supervisor.Span, shown string, budget int) []api.NumberedLine {
	found, _ := s.search(ctx, span, 0)
	// The digest knows which errors matter most, so ask it for fewer until they fit.
	for limit := maxErrors; limit > 0; limit = limit * 2 / 3 {
		var lines []api.NumberedLine
		size := 0
		for _, hit := range found.Errors(limit) {
			if !strings.Contains(shown, hit.Text) {
				lines = append(lines, api.NumberedLine{Number: hit.Number, Text: hit.Text})
				size += len(strconv.FormatInt(hit.Number, 10)) + len(hit.Text) + len(":\n")
			}
		}
		if size <= budget {
			return lines
		}
	}
	return nil
}

// Screen returns the lines of a screen, without the empty ones at the bottom,
// within budget.
func Screen(lines []string, budget int) Excerpt {
	text := []byte(endLine(strings.TrimRight(strings.Join(lines, "\n"), "\n")))
	e := Excerpt{Text: string(prefix(text, budget))}
	if rest := len(text) - len(e.Text); rest > 0 {
		e.omit(api.Omission{Kind: api.OmittedScreen, Bytes: int64(rest)})
	}
	return e
}
