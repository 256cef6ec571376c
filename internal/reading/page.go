package reading

import (
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// Page returns the start of a span, and the part of the span that this covers. It
// ends early rather than leave a hole, so that paging misses nothing. Only a line
// that is over the budget by itself loses its middle, unless the page begins within it.
func (s Source) Page(span supervisor.Span) (e Excerpt, page supervisor.Span) {
	page = span
	budget := s.Budget
	if span.To.Offset-span.From.Offset > int64(budget) {
		budget -= noteBytes
		_, page.To = s.head(span, budget)
		if page.To.Offset == page.From.Offset {
			page, _ = firstLines(s.Log, span, 1)
		}
	}
	switch size := s.size(page); {
	case size <= int64(budget):
		e.Text = s.text(page)
	case s.offsetInLine(page.From, span.Stream) > 0:
		page.To, _ = s.Log.WithinLine(page.From, int64(budget), span.Stream)
		e.Text = s.text(page)
	default:
		half := max(utf8.UTFMax, budget/2-noteBytes/2) // The smallest share still gets on in the line.
		head, _ := s.head(page, half)
		tail := s.tail(page, half)
		e.Text = head
		e.omit(s.omissionAfter(api.OmittedLinePart, page.From, len(head), span.Stream, size-int64(len(head)+len(tail))))
		e.Text += tail
	}
	if rest := s.size(supervisor.Span{From: page.To, To: span.To, Stream: span.Stream}); rest > 0 {
		e.Text = endLine(e.Text)
		e.omit(s.omissionAfter(api.OmittedLines, page.To, 0, span.Stream, rest))
	}
	return e, page
}
