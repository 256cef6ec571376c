package reading

import (
	"context"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// windowBytes is how much of each end of long output is condensed, under a usual budget. It
// holds the deepest traces that runtimes print.
const windowBytes = 256 << 10

func (s Source) window() int { return max(windowBytes, 2*s.Budget) }

// condense returns the start of a span with its repeats folded and its traces shortened, and
// whether that is all of it. It stops once it has kept a window's worth. Of a flood it reads no more than that.
func (s Source) condense(span supervisor.Span, how Shortening) (start pieces, whole bool) {
	stop := span.To.Offset
	if stop-span.From.Offset > 2*scanBytes {
		stop = s.Log.Resume(span.From).Offset + int64(s.window())
	}
	lines := folder{stream: span.Stream}
	whole = true
	for line := range s.Log.Lines(span.From, span.To, span.Stream) {
		if lines.cost > s.window() || line.Start.Offset > stop {
			whole = false
			break
		}
		lines.add(line)
	}
	lines.close()
	start = lines.kept
	for _, syntax := range slices.Concat(traces.Common(), []*traces.Syntax{how.Traces}) {
		start = shortenTraces(start, syntax, how.Frames, span.Stream)
	}
	return start, whole
}

// shortenTraces puts notes in the place of frames. A note that is already there ends a trace.
func shortenTraces(all pieces, syntax *traces.Syntax, limit traces.Limit, stream logstore.Stream) pieces {
	shortened := all[:0] // It never overtakes what has been read.
	for len(all) > 0 {
		n := slices.IndexFunc(all, func(p piece) bool { return p.note != nil }) + 1
		if n == 0 {
			n = len(all)
		}
		lines, offset := all[:n], 0
		takeUpTo := func(end int) (taken pieces) {
			n := 0
			for ; offset < end; n++ {
				offset += len(lines[n].text)
			}
			taken, lines = lines[:n], lines[n:]
			return taken
		}
		for _, cut := range syntax.Cuts(lines.text(), limit) {
			shortened = append(shortened, takeUpTo(cut.Start)...)
			frames := takeUpTo(cut.End)
			if frames.cost() <= shortNoteBytes {
				shortened = append(shortened, frames...)
				continue
			}
			note := frames.asNote(api.OmittedFrames, stream)
			note.note.Count = cut.Frames
			shortened = append(shortened, note)
		}
		shortened, all = append(shortened, lines...), all[n:]
	}
	return shortened
}

// addCondensed appends a span that does not fit: all of it condensed, or else its condensed ends
// and between them an omission with the errors that it has.
func (s Source) addCondensed(ctx context.Context, e *Excerpt, span supervisor.Span, size int64, budget int, how Shortening) {
	start, whole := s.condense(span, how)
	if whole && start.cost() <= budget {
		e.addPieces(start)
		return
	}
	budget = max(0, budget-noteBytes)
	head, omission, middle := s.condensedHead(span, size, start, budget*3/10)
	end := s.condensedEnd(middle, how)
	tail := s.condensedTail(middle, end, budget/2)
	omission.Errors = s.errorLines(ctx, middle, tail.text(), budget/5)
	if len(omission.Errors) == 0 {
		tail = s.condensedTail(middle, end, budget-head.cost())
	}
	e.addAround(head, omission, tail)
}

// addAround appends a head and a tail. The omission is all that follows the head, and loses the tail here.
func (e *Excerpt) addAround(head pieces, omission api.Omission, tail pieces) {
	omission.Bytes -= tail.size()
	e.addPieces(head)
	e.Text = endLine(e.Text)
	e.omit(omission)
	e.addPieces(tail)
}

// condensedHead returns the first of a span's first pieces within budget, and the omission and
// the span of what follows. If they fill little of the budget, it adds the start of the next line.
func (s Source) condensedHead(span supervisor.Span, size int64, start pieces, budget int) (head pieces, omission api.Omission, rest supervisor.Span) {
	rest = span
	cost, begun := 0, ""
	for i, p := range start {
		rest.From = p.start
		if cost+p.cost() > budget {
			if cost < budget/4 {
				begun = string(prefix([]byte(p.text), budget-cost))
			}
			break
		}
		if i < len(start)-1 { // The last piece stays out, because only the next could say where it ends.
			head, cost = append(head, p), cost+p.cost()
		}
	}
	if begun != "" {
		head = append(head, piece{text: begun, start: rest.From, size: int64(len(begun))})
	}
	return head, s.omissionAfter(api.OmittedLines, rest.From, len(begun), span.Stream, size-head.size()), rest
}

// condensedEnd condenses the last window of a span.
func (s Source) condensedEnd(span supervisor.Span, how Shortening) pieces {
	if from := span.To.Offset - int64(s.window()); from > span.From.Offset {
		for line := range s.Log.Lines(logstore.Pos{Offset: from}, span.To, logstore.Both) {
			span.From = line.End // The window begins with a whole line.
			break
		}
	}
	end, whole := s.condense(span, how)
	if !whole {
		return nil
	}
	return end
}

// condensedTail returns the last of a span's last pieces within budget. If nothing is condensed
// among them it is the plain tail, which may begin within a long line.
func (s Source) condensedTail(span supervisor.Span, end pieces, budget int) pieces {
	first := len(end)
	for cost := 0; first > 0 && cost+end[first-1].cost() <= budget; first-- {
		cost += end[first-1].cost()
	}
	// A note on repeats means nothing without the block above it.
	condensed, above := false, int64(0)
	for i := first; i < len(end); i++ {
		note := end[i].note
		if note != nil && int64(note.Block) > above {
			first, condensed, above = i+1, false, 0
			continue
		}
		condensed = condensed || note != nil
		above += end[i].lineCount()
	}
	if condensed {
		return end[first:]
	}
	text := s.tail(span, budget)
	return pieces{{text: text, size: int64(len(text))}}
}
