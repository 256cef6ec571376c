package reading

import (
	"context"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// Summary returns the digest of the lines in the spans that match chosen.Grep, or of
// all of them. It gives up when ctx ends.
func (s Source) Summary(ctx context.Context, spans []supervisor.Span, chosen Selection, outcome digest.Outcome) (Excerpt, error) {
	found := s.Patterns.Digest()
	for _, span := range spans {
		for line := range chosen.lines(ctx, s.Log, span) {
			if err := ctx.Err(); err != nil {
				return Excerpt{}, err
			}
			addLine(found, line)
		}
	}
	summary := found.Summarize(digest.Options{Lines: summaryLines, Bytes: s.Budget - len("\n"), Outcome: outcome})
	return Excerpt{Text: summary + "\n"}, ctx.Err()
}

// addLine gives the digest a line, and tells it if that is from stderr.
func addLine(found *digest.Digest, line logstore.Line) {
	if line.Stream == logstore.Stderr {
		found.AddStderr(line.Number, line.Text)
	} else {
		found.Add(line.Number, line.Text)
	}
}
