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
	found, err := s.digestOf(ctx, spans, chosen)
	if err != nil {
		return Excerpt{}, err
	}
	summary := found.Summarize(digest.Options{Lines: summaryLines, Bytes: s.Budget - len("\n"), Outcome: outcome})
	return Excerpt{Text: summary + "\n"}, nil
}

// Report returns the digest of the whole log as data. It gives up when ctx ends.
func (s Source) Report(ctx context.Context) (digest.Report, error) {
	found, err := s.digestOf(ctx, []supervisor.Span{{To: s.Log.End()}}, Selection{})
	if err != nil {
		return digest.Report{}, err
	}
	return found.Report(), nil
}

func (s Source) digestOf(ctx context.Context, spans []supervisor.Span, chosen Selection) (*digest.Digest, error) {
	found := s.Patterns.Digest()
	for _, span := range spans {
		for line := range chosen.lines(ctx, s.Log, span) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			addLine(found, line)
		}
	}
	return found, ctx.Err()
}

// addLine gives the digest a line, and tells it if that is from stderr.
func addLine(found *digest.Digest, line logstore.Line) {
	if line.Stream == logstore.Stderr {
		found.AddStderr(line.Number, line.Text)
	} else {
		found.Add(line.Number, line.Text)
	}
}
