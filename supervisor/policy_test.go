package supervisor_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// awaitChange returns once the condition holds, and looks only when the session has changed.
func awaitChange(t *testing.T, s *supervisor.Session, what string, condition func() bool) {
	t.Helper()
	for ctx := patiently(t); ; {
		changed := s.Changed()
		if condition() {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			t.Fatalf("never saw %s: phase %s, log %q", what, s.Phase(), tail(text(s)))
		}
	}
}

func awaitPhase(t *testing.T, s *supervisor.Session, want supervisor.Phase) {
	t.Helper()
	awaitChange(t, s, string(want), func() bool { return s.Phase() == want })
}

func nextRun(t *testing.T, s *supervisor.Session, last *supervisor.Run) *supervisor.Run {
	t.Helper()
	awaitChange(t, s, "a new run", func() bool { return s.LatestRun() != last })
	return s.LatestRun()
}

func logHas(t *testing.T, s *supervisor.Session, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text(s), part) {
			t.Errorf("no %q in the log %q", part, text(s))
		}
	}
}

func TestMaxRestartsWithAFixedBackoff(t *testing.T) {
	s := start(t, nil, supervisor.Spec{
		Argv: testkit.Helper("exit", "3"), Restart: supervisor.OnFailure, Backoff: 7 * time.Millisecond, MaxRestarts: 2,
	})
	if status := end(t, s, supervisor.Done); !status.GaveUp || status.Restarts != 2 || *status.Exit != 3 {
		t.Errorf("status %+v", status)
	}
	logHas(t, s, "restart 1 in 7ms", "restart 2 in 7ms", "giving up after 2 restarts")
}

func TestUnlimitedRestartsOutlastTheUsualEight(t *testing.T) {
	s := start(t, nil, supervisor.Spec{
		Argv:    testkit.Helper("fail-until", filepath.Join(t.TempDir(), "runs"), "11"),
		Restart: supervisor.OnFailure, Backoff: time.Millisecond, MaxRestarts: supervisor.Unlimited,
	})
	if status := end(t, s, supervisor.Done); !status.Succeeded() || status.Restarts != 10 || status.GaveUp {
		t.Errorf("status %+v", status)
	}
}

func TestSuccessCodes(t *testing.T) {
	sup := open(t, supervisor.Options{})
	for exit, success := range map[string]bool{"0": true, "42": true, "43": false} {
		s := start(t, sup, supervisor.Spec{
			Argv: testkit.Helper("exit", exit), Restart: supervisor.OnFailure, MaxRestarts: 1, SuccessCodes: []int{42},
		})
		if status := end(t, s, supervisor.Done); status.Succeeded() != success || (status.Restarts == 0) != success {
			t.Errorf("exit %s: status %+v", exit, status)
		}
	}
}

func TestAFailedRunIsUnhealthyEvenIfItExitsCleanly(t *testing.T) {
	quit := filepath.Join(t.TempDir(), "quit")
	sup := open(t, supervisor.Options{MaskEnv: []string{"TOKEN"}})
	s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("await", quit), Env: []string{"TOKEN=hunter2hunter2"}, Shutdown: creating(quit)})
	run := s.LatestRun()
	run.Fail("no answer\nto hunter2hunter2")
	status := end(t, s, supervisor.Done)
	if !status.Unhealthy || status.Succeeded() || *status.Exit != 1 || status.Warning != "no answer to [secret]" {
		t.Errorf("status %+v", status)
	}
	if _, err := os.Stat(quit); err != nil || run.Context().Err() == nil {
		t.Errorf("the shutdown command's file: %v; the run's context: %v", err, run.Context().Err())
	}
	logHas(t, s, "[paddock: unhealthy: no answer to [secret]]")
}

func TestRunsCanBeFollowedThroughAFailureAndAReset(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("print", "ready", "sleep"), Restart: supervisor.OnFailure})
	first := s.LatestRun()
	until(t, s, "ready")
	first.Fail("stuck")
	second := nextRun(t, s, first)
	first.Fail("too late")
	until(t, s, "ready")
	if second.Context().Err() != nil || s.Info().Status.Restarts != 1 || s.Info().Status.Unhealthy {
		t.Errorf("the second run: %v, status %+v", second.Context().Err(), s.Info().Status)
	}
	logHas(t, s, "ended as unhealthy; restart 1")
	if err := s.Rerun(); err != nil {
		t.Fatal(err)
	}
	third := nextRun(t, s, second)
	until(t, s, "ready")
	all, _ := io.ReadAll(s.Output())
	for i, run := range []*supervisor.Run{first, second, third} {
		if own := string(all[run.From.Offset:]); !strings.HasPrefix(own, "ready\n") || strings.Count(own, "ready") != 3-i {
			t.Errorf("the log from run %d on is %q", i+1, own)
		}
	}
	if second.Context().Err() == nil || strings.Contains(text(s), "too late") {
		t.Errorf("the replaced run's context: %v; log %q", second.Context().Err(), text(s))
	}
}

func TestADaemonRunsUntilItsProcessesHaveGone(t *testing.T) {
	child := testkit.NewChild(t, "daemon")
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("launch", string(child)), Daemonizes: true})
	awaitPhase(t, s, supervisor.PhaseDaemonized)
	if status := s.Status(nil); status.State != supervisor.Running || !child.Alive() || s.LatestRun().Context().Err() != nil {
		t.Fatalf("status %+v", status)
	}
	s.Tree().End(nil)
	if status := end(t, s, supervisor.Done); status.Succeeded() || status.Exit == nil || !strings.Contains(text(s), "failed: "+status.Warning) {
		t.Errorf("status %+v, log %q", status, text(s))
	}
}

func TestADaemonOutsideTheTreeGetsItsShutdownCommand(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv, spec.Daemonizes, spec.Restart = testkit.Helper("print", "launched"), true, supervisor.Always
		spec.Shutdown = supervisor.Shutdown{Command: supervisor.SideCommand{Argv: testkit.Helper("print", "removed")}, Timeout: testkit.Patience}
		s := start(t, nil, spec)
		awaitPhase(t, s, supervisor.PhaseDaemonized)
		if status := s.Status(nil); status.State != supervisor.Running || len(s.Usage().Processes) != 0 || s.Send(t.Context(), []byte("x")) == nil {
			t.Fatalf("status %+v, usage %+v", status, s.Usage())
		}
		first := s.LatestRun()
		first.Fail("the container has gone")
		nextRun(t, s, first)
		awaitPhase(t, s, supervisor.PhaseDaemonized)
		status := s.Stop(s.Grace())
		if status.State != supervisor.Stopped || status.Restarts != 1 || strings.Count(text(s), "shutdown command: removed") != 2 {
			t.Errorf("status %+v, log %q", status, text(s))
		}
	})
}

func TestADaemonWithNothingToSuperviseFailsOnce(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("exit", "0"), Daemonizes: true, Restart: supervisor.Always})
	if status := end(t, s, supervisor.Done); *status.Exit != 1 || status.Restarts != 0 || !strings.Contains(text(s), "failed: it left no process") {
		t.Errorf("status %+v, log %q", status, text(s))
	}
}

func TestADaemonOutsideTheTreeSaysThatItIsNotWatched(t *testing.T) {
	const warning = "no process is left to watch"
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("exit", "0"), Daemonizes: true, Probed: true})
	awaitPhase(t, s, supervisor.PhaseDaemonized)
	if status := s.Status(nil); !strings.Contains(status.Warning, warning) || !strings.Contains(text(s), warning) {
		t.Errorf("status %+v, log %q", status, text(s))
	}
	if status := s.Stop(0); status.Warning != "" {
		t.Errorf("after the stop: %+v", status)
	}
}

func TestALauncherThatFailsHasEnded(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("exit", "4"), Daemonizes: true})
	if status := end(t, s, supervisor.Done); *status.Exit != 4 {
		t.Errorf("status %+v", status)
	}
}
