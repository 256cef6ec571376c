package reading

import (
	"context"

	"github.com/paddock/paddock/supervisor"
)

// Summary returns the digest of the lines in span that match chosen.Grep, or of
// all of them. It gives up when ctx ends.
func (s Source) Summary(ctx context.Context, span supervisor.Span, chosen Selection) (Excerpt, error) {
	found := s.Patterns.Digest()
	for line := range chosen.lines(ctx, s.Log, span) {
		if err := ctx.Err(); err != nil {
			return Excerpt{}, err
		}
		found.Add(line.Number, line.Text)
	}
	return Excerpt{Text: string(prefix([]byte(found.Summary(summaryLines)+"\n"), s.Budget))}, ctx.Err()
}
