package reading

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// Matches returns the lines in span that match chosen.Grep, each after its number:
// the first that fit, or with chosen.Tail the last. It gives up when ctx ends.
func (s Source) Matches(ctx context.Context, span supervisor.Span, chosen Selection) (Excerpt, error) {
	var matches []string
	var more *api.Omission
	size := 0
	matcher := logstore.NewMatcher(chosen.Grep, logstore.WhenDone(ctx))
	for line := range chosen.lines(ctx, s.Log, span) {
		text := fmt.Sprintf("%d:%s\n", line.Number, aroundMatch(line.Text, matcher))
		size += len(text)
		if chosen.Tail == 0 && len(matches) > 0 && size > s.Budget-noteBytes {
			more = new(omissionAt(api.OmittedMatches, line.Start, span.Stream, 0))
			break
		}
		matches = append(matches, text)
		for chosen.Tail > 0 && len(matches) > 1 && (int64(len(matches)) > chosen.Tail || size > s.Budget) {
			size -= len(matches[0])
			matches = matches[1:]
		}
		if int64(len(matches)) == chosen.Lines {
			break
		}
	}
	e := Excerpt{Text: strings.Join(matches, "")}
	if more != nil {
		e.omit(*more)
	}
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
				text := aroundMatch(line.Text, matcher) + "\n"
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

// LastMatches returns where the last chosen.Tail matches in span begin. It gives
// up when ctx ends.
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
	return starts[0]
}

// aroundMatch returns a short line whole, and of a long one the part around the
// first match.
func aroundMatch(line []byte, matcher *logstore.Matcher) string {
	if len(line) <= matchBytes {
		return string(line)
	}
	start, before := 0, ""
	if at := matcher.Index(line); at > matchBytes/2 {
		start, before = at-matchBytes/2, "…"
	}
	for !utf8.RuneStart(line[start]) {
		start++
	}
	shown := prefix(line[start:], matchBytes)
	if start+len(shown) < len(line) {
		return before + string(shown) + "…"
	}
	return before + string(shown)
}
