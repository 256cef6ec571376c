package supervisor_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// costly would take many minutes on the output of these tests, and never matches it.
var costly = regexp.MustCompile(strings.Repeat(`[\s\S]{1000}`, 30) + `\s\s`)

func TestCostlyPatternEndsWithTheWait(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("seq", "300000", "sleep")})
	until(t, s, "300000")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	status := s.Wait(ctx, supervisor.Wait{Until: costly})
	if status.Matched || status.State != supervisor.Running || !strings.Contains(status.Warning, "until") {
		t.Errorf("status %+v", status)
	}
}

func TestCostlyPatternEndsWithTheCommand(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("seq", "300000")})
	status := s.Wait(t.Context(), supervisor.Wait{Until: costly})
	if status.Matched || status.State != supervisor.Done || !strings.Contains(status.Warning, "until") {
		t.Errorf("status %+v", status)
	}
}

func TestASearchThatIsCutShortTriesTheLastLines(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("seq", "1000000", "print", "ready")})
	end(t, s, supervisor.Done)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if status := s.Wait(over, supervisor.Wait{Until: regexp.MustCompile(`[\s\S]{100}\pL{5}`)}); !status.Matched || status.Warning != "" {
		t.Errorf("status %+v", status)
	}
}
