package supervisor

import (
	"bytes"
	"context"

	"github.com/paddock/paddock/internal/logstore"
)

const (
	// Until is tried on blocks of text that overlap by matchOverlap. A match
	// of up to a quarter of that is sure to be found.
	matchBlock   = 256 << 10
	matchOverlap = 4 << 10
)

// A search looks for Wait.Until in text that it has not tried yet.
type search struct {
	session      *Session
	log          *logstore.Log
	wait         Wait
	seen         Pos // is how far the log has been searched
	triedEarlier bool
}

// found reports whether the pattern matches now.
func (se *search) found(ctx context.Context) bool {
	if se.wait.Until == nil {
		return false
	}
	origin := se.session.SkipEcho(se.wait.From, se.wait.Echo).Offset
	from := max(origin, min(se.log.Resume(se.seen).Offset, se.seen.Offset-matchOverlap))
	se.seen = se.log.End()
	if se.wait.Command != nil {
		se.seen = se.wait.Command.Span().To
	}
	if !se.triedEarlier {
		se.triedEarlier = true
		for _, span := range se.wait.Earlier {
			if se.matchesBetween(ctx, span.From.Offset, span.To.Offset, span.Stream, true) {
				return true
			}
		}
	}
	return se.matchesBetween(ctx, from, se.seen.Offset, se.wait.Stream, from == origin)
}

// matchesBetween tries the pattern on the text between two offsets, block by block.
// It cuts blocks at line ends where it can, so that ^ and $ stay true. AtStart
// means that no text before from counts, so the first line is kept.
func (se *search) matchesBetween(ctx context.Context, from, to int64, stream Stream, atStart bool) bool {
	for ; from < to; from, atStart = from+matchBlock-matchOverlap, false {
		end := min(to, from+matchBlock)
		text := se.log.Slice(from, end, stream)
		if i := bytes.IndexByte(text[:min(len(text), matchOverlap/2)], '\n'); i >= 0 && !atStart && len(text) > matchOverlap/2 {
			text = text[i+1:]
		}
		if i := bytes.LastIndexByte(text, '\n'); end < to && i >= len(text)-matchOverlap/2 {
			text = text[:i+1]
		}
		if se.wait.Until.Match(withoutNotes(text)) {
			return true
		}
		if end == to || ctx.Err() != nil {
			break
		}
	}
	return false
}
