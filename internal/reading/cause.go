package reading

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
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
	// failureNoteBytes is the room for the note on the omission, with the headings around the summary.
	failureNoteBytes = 180
	// minSummaryBytes is the room that the summary has before the head and the tail get any.
	minSummaryBytes = 700
	// minTailBytes is the least room in which a tail is more than a fragment.
	minTailBytes = 60
	// linesPerClockCheck is how many lines a search reads between looks at the time.
	linesPerClockCheck = 1024
)

// causeBudget returns the room for the text about a failure's cause.
func (s Source) causeBudget() int64 {
	reply := min(s.Budget, failureReplyBytes)
	return int64(reply - min(statusBytes, reply/8))
}

// addFailure appends a failed command's long output: all of it condensed, or else its cause within
// small. Unless it is clearly diagnostics, it takes up to budget if it then loses nothing.
func (s Source) addFailure(ctx context.Context, e *Excerpt, span supervisor.Span, size int64, budget, small int, how Shortening) {
	found, skipped := s.search(ctx, span, how.Patience)
	kind := s.kindOf(span, size, found)
	room := budget
	if kind == diagnostics {
		room = small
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
	f := failure{source: s, span: span, size: size, kind: kind, found: found, skipped: skipped, start: start, how: how}
	shown := f.within(small)
	e.addAround(shown.head, shown.omission, shown.tail)
}

// A failure is a failed command's output that cannot be given whole.
type failure struct {
	source Source
	span   supervisor.Span
	size   int64
	kind   outputKind
	// found is the digest of the span without what was skipped.
	found   *digest.Digest
	skipped supervisor.Span
	// start is the span's first lines, condensed as how says.
	start pieces
	how   Shortening
}

// Ends are the first and the last lines of a span, and the omission of all that follows the first.
type ends struct {
	head, tail pieces
	omission   api.Omission
}

func (e ends) cost() int { return e.head.cost() + e.tail.cost() }

// within returns the failure's first lines, its summary and its tail. The summary has the first
// claim on the budget, and output that may be data gets all that the summary leaves.
func (f failure) within(budget int) ends {
	caveat := ""
	if f.skipped.From != f.skipped.To {
		caveat = fmt.Sprintf("\n(lines %d to %d were not searched: view=summary reads them all)", f.skipped.From.Line+1, f.skipped.To.Line)
	}
	room := max(0, budget-failureNoteBytes-len(caveat))
	spare := max(0, room-minSummaryBytes)
	shown := f.ends(causeHeadLines, min(room/10, spare/4), min(room*4/10, spare))
	summaryRoom := room - shown.cost()
	summary := f.summary(shown, summaryRoom)
	switch left := room - len(summary); {
	case f.kind == mayBeData && spare > 0:
		shown = f.ends(len(f.start), left*4/10, left)
		if shorter := f.summary(shown, summaryRoom); len(shorter) < len(summary) {
			summary = shorter
		}
	case spare == 0 || shown.cost() == 0:
		shown = f.ends(0, 0, min(left, max(room*4/10, minSummaryBytes)))
	}
	if summary == "" && caveat != "" {
		summary = f.found.Summary(1)
	}
	shown.omission.Summary = summary + caveat
	if summary != "" {
		dropped := f.source.Log.Resume(f.span.From).Line - f.span.From.Line
		shown.omission.Unsearched = dropped + f.skipped.To.Line - f.skipped.From.Line
		shown.omission.AtEnd = shown.tail.size() == 0
	}
	return shown
}

// ends returns a head of at most so many lines and bytes, and a tail with which it takes at most total.
func (f failure) ends(headLines, headBytes, total int) ends {
	head, omission, middle := f.source.condensedHead(f.span, f.size, f.start[:min(len(f.start), headLines+1)], headBytes)
	e := ends{head: head, omission: omission}
	if budget := total - head.cost(); budget >= minTailBytes {
		e.tail = f.source.condensedTail(middle, f.source.condensedEnd(middle, f.how), budget)
	}
	return e
}

// summary returns what the digest adds to the lines that are shown, or "" if that is nothing.
func (f failure) summary(shown ends, budget int) string {
	inTail := lastWholeLines(shown.tail, f.span)
	summary := f.found.Summarize(digest.Options{
		Lines: causeLines, Bytes: max(1, budget), Outcome: digest.Failed,
		Shown: func(line int64) bool { return line < shown.omission.Line || line >= inTail },
	})
	if !strings.Contains(summary, "\n") { // Its first line has only counts.
		return ""
	}
	return summary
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
		addLine(found, line)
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
			addLine(found, line)
		} else {
			skipped.To, resumed = line.End, true
		}
	}
	return found, skipped
}
