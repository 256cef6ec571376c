package reading

import (
	"context"
	"iter"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// groupSeparator stands between lines that are not neighbours in the log, as it does in grep's output.
const groupSeparator = "--\n"

// A role says why a search gives a line.
type role int

const (
	beforeMatch role = iota
	isMatch
	afterMatch
)

// A foundLine is a match, or a line of its context.
type foundLine struct {
	logstore.Line
	role role
	// apart says that lines were passed over since the last one, in a search with context.
	apart bool
}

// A contextSearch gives matches among their context, each line once. It carries on from one
// span to the next, so that a log can be searched as it grows. The zero value is ready.
type contextSearch struct {
	begun bool
	// next is the end of the last line given, or where the search began.
	next logstore.Pos
	// owed is the number of lines still to give after the last match.
	owed    int64
	matches int64
}

// lines yields what chosen selects of a span, which follows that of the last call. With no
// Grep every line is a match.
func (c *contextSearch) lines(ctx context.Context, log *logstore.Log, span supervisor.Span, chosen Selection) iter.Seq[foundLine] {
	return func(yield func(foundLine) bool) {
		if !c.begun {
			c.begun, c.next = true, span.From
		}
		for match := range chosen.lines(ctx, log, span) {
			if chosen.Lines > 0 && c.matches >= chosen.Lines {
				break
			}
			apart := false
			if chosen.Context > 0 {
				if !c.giveOwed(log, match.Start, span.Stream, yield) {
					return
				}
				from := linesBefore(log, supervisor.Span{From: c.next, To: match.Start, Stream: span.Stream}, chosen.Context)
				apart = c.matches > 0 && from.Offset > c.next.Offset
				for line := range log.Lines(from, match.Start, span.Stream) {
					if !yield(foundLine{line, beforeMatch, apart}) {
						return
					}
					apart = false
				}
			}
			c.next, c.owed = match.End, chosen.Context
			c.matches++
			if !yield(foundLine{match, isMatch, apart}) {
				return
			}
			if c.matches == chosen.Lines {
				break
			}
		}
		c.giveOwed(log, span.To, span.Stream, yield)
	}
}

// giveOwed yields the context after the last match, up to a position, and reports whether to go on.
func (c *contextSearch) giveOwed(log *logstore.Log, to logstore.Pos, stream logstore.Stream, yield func(foundLine) bool) bool {
	if c.owed == 0 {
		return true
	}
	for line := range log.Lines(c.next, to, stream) {
		c.next = line.End
		c.owed--
		if !yield(foundLine{Line: line, role: afterMatch}) {
			return false
		}
		if c.owed == 0 {
			break
		}
	}
	return true
}

// linesBefore returns where the last n lines of a span begin, or span.From if it has no more.
func linesBefore(log *logstore.Log, span supervisor.Span, n int64) logstore.Pos {
	if n == 0 {
		return span.To
	}
	// One stream may be a small part of the log, so go back in ever larger steps.
	for back := n + 1; ; back *= 4 {
		from := span.From
		if span.To.Line-back > from.Line {
			from = log.LinePos(span.To.Line - back + 1)
		}
		var starts []logstore.Pos
		for line := range log.Lines(from, span.To, span.Stream) {
			starts = append(starts[max(0, int64(len(starts))-n):], line.Start)
		}
		if int64(len(starts)) > n {
			return starts[1]
		}
		if from == span.From {
			return from
		}
	}
}
