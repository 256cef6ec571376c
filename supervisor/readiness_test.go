package supervisor_test

import (
	"context"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// matchesNow tries a pattern on what the session has printed, without waiting.
func matchesNow(t *testing.T, s *supervisor.Session, pattern string, w supervisor.Wait) bool {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w.Until = regexp.MustCompile(pattern)
	return s.Wait(ctx, w).Matched
}

func resetTo(t *testing.T, s *supervisor.Session, spec supervisor.Spec, steps ...string) {
	t.Helper()
	spec.Argv = testkit.Helper(steps...)
	if err := s.AsReset(func() error { return s.Restart(complete(t, spec)) }); err != nil {
		t.Fatal(err)
	}
}

func TestUntilSeesOnlyTheNewTree(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		sup := open(t, supervisor.Options{})
		spec.Argv = testkit.Helper("print", "old", "sleep")
		s := start(t, sup, spec)
		until(t, s, "old\n")
		unread := []supervisor.Span{s.Last().Span()}
		resetTo(t, s, spec, "print", "new", "sleep")
		until(t, s, "new\n")
		if got := text(s); got != "old\n[paddock: reset]\nnew\n" {
			t.Errorf("the log is %q", got)
		}
		if matchesNow(t, s, "old|reset", supervisor.Wait{Earlier: unread}) {
			t.Error("the old tree or the note has matched")
		}
		s = reopened(t, sup, s)
		if matchesNow(t, s, "old", supervisor.Wait{}) || !matchesNow(t, s, "new", supervisor.Wait{}) {
			t.Errorf("the record has the tree's start at %+v", s.TreeStart())
		}
	})
}

func TestAWaitOutlastsTheTreesThatAreReplaced(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("sleep")})
	ctx, program, result := patiently(t), s.Last(), make(chan supervisor.Status, 1)
	go func() { result <- s.Wait(ctx, supervisor.Wait{Command: program, Until: regexp.MustCompile("ready")}) }()
	for range 5 {
		resetTo(t, s, supervisor.Spec{}, "sleep")
	}
	resetTo(t, s, supervisor.Spec{}, "print", "ready", "sleep")
	if status := <-result; !status.Matched || status.State != supervisor.Running {
		t.Errorf("got %+v", status)
	}
}

func TestAProgramThatHasExitedIsNotReady(t *testing.T) {
	began := time.Now()
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("print", "ready", "exit", "1"), Restart: supervisor.Always, Backoff: time.Hour})
	testkit.Eventually(t, "it backs off", s.BetweenTrees)
	if matchesNow(t, s, "ready", supervisor.Wait{}) {
		t.Error("a new wait has matched the dead program")
	}
	if !matchesNow(t, s, "ready", supervisor.Wait{Began: began}) {
		t.Error("a wait that was under way has missed its last words")
	}
}

func TestUntilSeesOnlyThePolicysLatestTree(t *testing.T) {
	count := filepath.Join(t.TempDir(), "count")
	s := start(t, nil, supervisor.Spec{
		Argv: testkit.Helper("print", "trying", "fail-until", count, "2", "print", "up", "sleep"), Restart: supervisor.OnFailure,
	})
	until(t, s, "(?m)^up")
	if matchesNow(t, s, "trying\ntrying", supervisor.Wait{}) || !matchesNow(t, s, `\Atrying\nup`, supervisor.Wait{}) {
		t.Errorf("the tree starts at %+v in %q", s.TreeStart(), text(s))
	}
}
