package reading

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// A matchGroup is a match and the context that no earlier group has. A reply ends only between
// groups, so the search that its note names gives no line twice and misses none.
type matchGroup struct {
	before, match, after pieces
	start                logstore.Pos
	// apart says that lines lie between the group and the one before it.
	apart bool
}

func (g *matchGroup) pieces() pieces { return slices.Concat(g.before, g.match, g.after) }

func (g *matchGroup) cost() int {
	cost := 0
	if g.apart {
		cost = len(groupSeparator)
	}
	for _, p := range g.pieces() {
		cost += shownCost(p)
	}
	return cost
}

// shownCost is the room for a piece whose line may be shown in part.
func shownCost(p piece) int {
	p.size = 0
	return p.cost()
}

// trim puts notes in the place of the furthest context, if the group does not fit in room.
func (g *matchGroup) trim(room int, stream logstore.Stream) {
	cost := g.cost()
	if cost <= room {
		return
	}
	first, end := 0, len(g.after)
	for cost+2*shortNoteBytes > room && (first < len(g.before) || end > 0) {
		if len(g.before)-first >= end {
			cost -= shownCost(g.before[first])
			first++
		} else {
			end--
			cost -= shownCost(g.after[end])
		}
	}
	if first > 0 {
		g.before = slices.Replace(g.before, 0, first, g.before[:first].asNote(api.OmittedLines, stream))
	}
	if end < len(g.after) {
		g.after = slices.Replace(g.after, end, len(g.after), g.after[end:].asNote(api.OmittedLines, stream))
	}
}

// matchGroups yields the matches in a span, numbered as grep numbers them.
func (s Source) matchGroups(ctx context.Context, span supervisor.Span, chosen Selection) iter.Seq[matchGroup] {
	return func(yield func(matchGroup) bool) {
		matcher := logstore.NewMatcher(chosen.Grep, logstore.WhenDone(ctx))
		var group matchGroup
		for line := range new(contextSearch).lines(ctx, s.Log, span, chosen) {
			if group.match != nil && line.role != afterMatch {
				if !yield(group) {
					return
				}
				group = matchGroup{}
			}
			if group.before == nil && group.match == nil {
				group.start, group.apart = line.Start, line.apart
			}
			switch line.role {
			case beforeMatch:
				group.before = append(group.before, s.numbered(line.Line, '-', matcher, span.Stream))
			case isMatch:
				group.match = pieces{s.numbered(line.Line, ':', matcher, span.Stream)}
			case afterMatch:
				group.after = append(group.after, s.numbered(line.Line, '-', matcher, span.Stream))
			}
		}
		if group.match != nil {
			yield(group)
		}
	}
}

// numbered returns a line after its number and a mark. Of a long line it has a part, and a note
// on what follows that, or else on what comes before.
func (s Source) numbered(line logstore.Line, mark rune, matcher *logstore.Matcher, stream logstore.Stream) piece {
	text, start, end := aroundMatch(line.Text, matcher)
	length := int64(len(line.Text)) + line.Cut
	p := piece{text: fmt.Sprintf("%d%c%s\n", line.Number, mark, text), start: line.Start, size: length + 1}
	switch {
	case int64(end) < length:
		p.note = new(s.omissionAfter(api.OmittedLinePart, line.Start, end, stream, length-int64(end)))
	case start > 0:
		p.note = new(omissionAt(api.OmittedLinePart, line.Start, stream, int64(start)))
	}
	if p.note != nil {
		p.note.Lines = 1
	}
	return p
}
