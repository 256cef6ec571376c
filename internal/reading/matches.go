package reading

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// Matches returns the lines in span that match chosen.Grep, each after its number and among
// its context: the first that fit, or with chosen.Tail the last. It gives up when ctx ends.
func (s Source) Matches(ctx context.Context, span supervisor.Span, chosen Selection) (Excerpt, error) {
	if chosen.Tail > 0 {
		span.From = LastMatches(ctx, s.Log, span, chosen)
	}
	var kept []matchGroup
	var more *api.Omission
	size, room := 0, s.Budget-noteBytes
	for group := range s.matchGroups(ctx, span, chosen) {
		group.trim(room, span.Stream)
		size += group.cost()
		if chosen.Tail == 0 && len(kept) > 0 && size > room {
			more = new(omissionAt(api.OmittedMatches, group.start, span.Stream, 0))
			break
		}
		kept = append(kept, group)
		for len(kept) > 1 && size > room {
			more = cmp.Or(more, new(omissionAt(api.OmittedMatches, kept[0].start, span.Stream, 0)))
			size -= kept[0].cost()
			kept = kept[1:]
		}
	}
	var shown pieces
	for i, group := range kept {
		if i > 0 && group.apart {
			shown = append(shown, piece{text: groupSeparator})
		}
		shown = append(shown, group.pieces()...)
	}
	if more != nil {
		more.Context = chosen.Context
		at := len(shown)
		if chosen.Tail > 0 {
			at = 0
		}
		shown = slices.Insert(shown, at, piece{note: more})
	}
	var e Excerpt
	e.addPieces(shown)
	return e, ctx.Err()
}

// Filter returns the first lines of the spans that match re, without numbers, and
// counts the matches that do not fit. It also returns the spans that it has dealt
// with. Those leave out an unfinished last line that does not match if the log is
// growing, since the line may match once it is whole. It gives up when ctx ends.
func (s Source) Filter(ctx context.Context, spans []supervisor.Span, re *regexp.Regexp, growing bool) (Excerpt, []supervisor.Span, error) {
	spans = joinAdjacent(spans)
	matcher := logstore.NewMatcher(re, logstore.WhenDone(ctx))
	var kept strings.Builder
	var more api.Omission
	for i, span := range spans {
		for line := range s.Log.Lines(span.From, span.To, span.Stream) {
			if err := ctx.Err(); err != nil {
				return Excerpt{}, nil, err
			}
			if !matcher.Match(line.Text) {
				if line.Open && growing && i == len(spans)-1 {
					spans[i].To = earlier(spans[i].To, line.Start)
				}
				continue
			}
			if more.Count == 0 {
				text, _, _ := aroundMatch(line.Text, matcher)
				text += "\n"
				if kept.Len() == 0 || kept.Len()+len(text) <= s.Budget-noteBytes {
					kept.WriteString(text)
					continue
				}
				more = omissionAt(api.OmittedMatches, line.Start, span.Stream, 0)
			}
			more.Count++
		}
	}
	if err := ctx.Err(); err != nil { // The last line's match may have been cut short.
		return Excerpt{}, nil, err
	}
	e := Excerpt{Text: kept.String()}
	if more.Count > 0 {
		e.omit(more)
	}
	return e, spans, nil
}

// joinAdjacent makes one span of those that touch and have the same stream, so
// that a line across their border is seen whole.
func joinAdjacent(spans []supervisor.Span) []supervisor.Span {
	var joined []supervisor.Span
	for _, span := range spans {
		last := len(joined) - 1
		if last >= 0 && joined[last].Stream == span.Stream && span.From.Offset <= joined[last].To.Offset {
			joined[last].To = span.To
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// LastMatches returns where the last chosen.Tail matches in span begin, with their
// context. It gives up when ctx ends.
func LastMatches(ctx context.Context, log *logstore.Log, span supervisor.Span, chosen Selection) logstore.Pos {
	var starts []logstore.Pos
	for line := range chosen.lines(ctx, log, span) {
		starts = append(starts, line.Start)
		if int64(len(starts)) > chosen.Tail {
			starts = starts[1:]
		}
	}
	if len(starts) == 0 {
		return span.From
	}
	return linesBefore(log, supervisor.Span{From: span.From, To: starts[0], Stream: span.Stream}, chosen.Context)
}

// aroundMatch returns a short line whole, and of a long one the part around the
// first match, which is line[start:end].
func aroundMatch(line []byte, matcher *logstore.Matcher) (text string, start, end int) {
	if len(line) <= matchBytes {
		return string(line), 0, len(line)
	}
	if at := matcher.Index(line); at > matchBytes/2 {
		start, text = at-matchBytes/2, "…"
	}
	for !utf8.RuneStart(line[start]) {
		start++
	}
	end = start + len(prefix(line[start:], matchBytes))
	text += string(line[start:end])
	if end < len(line) {
		text += "…"
	}
	return text, start, end
}
