package reading

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

const (
	// failureReplyBytes is the most that the whole reply about a failure's cause takes, and
	// statusBytes the part of that which is kept for its status line.
	failureReplyBytes = 6000
	statusBytes       = 500
	// untouchedBytes is the most output of a failed command that is always given as it is.
	untouchedBytes = failureReplyBytes - statusBytes
	// causeHeadLines is the most lines before the summary, and causeLines the most in it.
	causeHeadLines = 5
	causeLines     = 40
	// linesPerClockCheck is how many lines a search reads between looks at the time.
	linesPerClockCheck = 1024
)

// causeBudget returns the room for the text about a failure's cause.
func (s Source) causeBudget() int64 {
	reply := min(s.Budget, failureReplyBytes)
	return int64(reply - min(statusBytes, reply/8))
}

// addFailure appends a failed command's long output within small: all of it condensed, or else
// its first lines, its summary and its tail. Output in which no error is known may be data, as
// that of diff is, so it takes up to budget if it then loses nothing.
func (s Source) addFailure(ctx context.Context, e *Excerpt, span supervisor.Span, size int64, budget, small int, how Shortening) {
	found, skipped := s.search(ctx, span, how.Patience)
	room := small
	if found.Report().Errors == 0 {
		room = budget
	}
	if size <= int64(room) {
		e.add(s.text(span), span.To, how)
		return
	}
	start, whole := s.condense(span, how)
	if whole && start.cost() <= room {
		e.addPieces(start)
		return
	}
	room = max(0, small-noteBytes)
	head, omission, middle := s.condensedHead(span, size, start[:min(len(start), causeHeadLines+1)], room/10)
	tail := s.condensedTail(middle, s.condensedEnd(middle, how), room*3/10)
	caveat := ""
	if skipped.From != skipped.To {
		caveat = fmt.Sprintf("\n(lines %d to %d were not searched: view=summary reads them all)", skipped.From.Line+1, skipped.To.Line)
	}
	inTail := lastWholeLines(tail, span)
	omission.Summary = found.Summarize(digest.Options{
		Lines: causeLines, Bytes: max(1, room-head.cost()-tail.cost()-len(caveat)), Outcome: digest.Failed,
		Shown: func(line int64) bool { return line < omission.Line || line >= inTail },
	}) + caveat
	e.addAround(head, omission, tail)
}

// lastWholeLines returns a line from which on the tail of a span has every line.
func lastWholeLines(tail pieces, span supervisor.Span) int64 {
	if len(tail) > 1 {
		return tail[0].start.Line + 1
	}
	// A plain tail may begin within a line, so its first one does not count.
	return span.To.Line + 2 - int64(strings.Count(tail.text(), "\n"))
}

// search returns the digest of a span. It always reads scanBytes at each end. It skips what is
// left between those once its patience has run out or ctx has ended.
func (s Source) search(ctx context.Context, span supervisor.Span, patience time.Duration) (found *digest.Digest, skipped supervisor.Span) {
	found = s.Patterns.Digest()
	deadline := time.Now().Add(patience)
	from := s.Log.Resume(logstore.Pos{Offset: span.From.Offset})
	count := 0
	for line := range s.Log.Lines(span.From, span.To, span.Stream) {
		found.Add(line.Number, line.Text)
		count++
		inMiddle := line.End.Offset-from.Offset > scanBytes && span.To.Offset-line.End.Offset > scanBytes
		if inMiddle && count%linesPerClockCheck == 0 && (ctx.Err() != nil || !time.Now().Before(deadline)) {
			skipped.From = line.End
			break
		}
	}
	if skipped.From.Offset == 0 {
		return found, skipped
	}
	// The first line here may be the end of one, and counts as skipped.
	skipped.To = span.To
	resumed := false
	for line := range s.Log.Lines(logstore.Pos{Offset: span.To.Offset - scanBytes}, span.To, span.Stream) {
		if resumed {
			found.Add(line.Number, line.Text)
		} else {
			skipped.To, resumed = line.End, true
		}
	}
	return found, skipped
}
