package supervisor

import (
	"context"
	"iter"
	"time"

	"github.com/paddock/paddock/internal/logstore"
)

// A Line is one line of a session's clean text.
type Line struct {
	// Number counts the lines of the whole log, from 1.
	Number int64
	// Text is the line without its newline. It holds at most 1 MiB, and Cut counts
	// the bytes that were left out for that.
	Text string
	Cut  int64
	// Time is when the line was printed.
	Time time.Time
	// End is the place after the line, from which Follow can go on.
	End Pos
}

// Follow yields the lines of the log from a place on, each as soon as its newline is
// printed, until the session has ended. The last line comes then even if it has no
// newline. If ctx ends first, or the log cannot be opened, Follow yields that error
// and stops.
//
// A slow reader holds nothing up. Lines that the log has dropped for room meanwhile
// show as a gap in the numbers. If the program goes back up and rewrites a line, as
// a progress display does, the lines from there on come again with the same numbers.
func (s *Session) Follow(ctx context.Context, from Pos) iter.Seq2[Line, error] {
	return s.follow(ctx, from, func(log *logstore.Log) (Span, bool) {
		ended := !s.Live() // This comes first, or the last output could be missed.
		return Span{To: log.End()}, ended
	})
}

// Follow is Session.Follow for the command's output, from its start until the
// command has ended.
func (c *Command) Follow(ctx context.Context) iter.Seq2[Line, error] {
	return c.session.follow(ctx, c.Span().From, func(*logstore.Log) (Span, bool) {
		ended := !c.Running() // This comes first, or the last output could be missed.
		return c.Span(), ended
	})
}

// follow yields lines from a place on. Bounds gives the part of the log that it may
// read now, and whether that will grow no more.
func (s *Session) follow(ctx context.Context, from Pos, bounds func(*logstore.Log) (span Span, ended bool)) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		log, err := s.Log()
		if err != nil {
			yield(Line{}, err)
			return
		}
		for next := from; ctx.Err() == nil; {
			printed, changed := s.Printed(), s.Changed()
			span, ended := bounds(log)
			next = log.Resume(next)
			if next.Offset < span.From.Offset {
				next = span.From
			}
			// Without a new newline there is no need to read a long line again.
			if ended || span.To.Line != next.Line {
				for line := range log.Lines(next, span.To, Both) {
					if line.Open && !ended && line.End.Offset >= span.To.Offset {
						break
					}
					if err := ctx.Err(); err != nil {
						yield(Line{}, err)
						return
					}
					if !yield(Line{Number: line.Number, Text: string(line.Text), Cut: line.Cut, Time: line.Time, End: line.End}, nil) {
						return
					}
					next = line.End
				}
			}
			if ended {
				return
			}
			select {
			case <-printed:
			case <-changed:
			case <-ctx.Done():
			}
		}
		yield(Line{}, ctx.Err())
	}
}
