package reading

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/supervisor"
)

// The pattern would take many minutes on this line, so a search that ignored its context would never pass.
func TestSearchesOfOneHugeLineEndWithTheirCall(t *testing.T) {
	s := newSource(t, strings.Repeat("x", 1<<20)+"\n")
	chosen := Selection{Grep: regexp.MustCompile(strings.Repeat(`\pL{1000}`, 30) + `\pN`)}
	for name, search := range map[string]func(context.Context) error{
		"grep": func(ctx context.Context) error {
			_, err := s.Matches(ctx, wholeLog(s), chosen)
			return err
		},
		"summary": func(ctx context.Context) error {
			_, err := s.Summary(ctx, []supervisor.Span{wholeLog(s)}, chosen, digest.Unknown)
			return err
		},
		"filter": func(ctx context.Context) error {
			_, _, err := s.Filter(ctx, []supervisor.Span{wholeLog(s)}, chosen.Grep, false)
			return err
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if err := search(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: %v", name, err)
		}
		cancel()
	}
}
