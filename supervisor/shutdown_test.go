package supervisor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// creating returns a patient Shutdown whose command creates a file.
func creating(path string) supervisor.Shutdown {
	argv := testkit.Helper("print", "asking", "fail-until", path, "1")
	return supervisor.Shutdown{Command: supervisor.SideCommand{Argv: argv}, Timeout: testkit.Patience}
}

func TestEveryWayOfEndingUsesTheShutdown(t *testing.T) {
	ways := map[string]func(*supervisor.Supervisor, *supervisor.Session){
		"stop":   func(_ *supervisor.Supervisor, s *supervisor.Session) { s.Stop(s.Grace()) },
		"reset":  func(_ *supervisor.Supervisor, s *supervisor.Session) { _ = s.Restart(supervisor.Spec{}) },
		"linger": func(_ *supervisor.Supervisor, s *supervisor.Session) { s.Hold(0)() },
		"close":  func(sup *supervisor.Supervisor, _ *supervisor.Session) { sup.Close() },
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			sup, quit, child := open(t, supervisor.Options{}), filepath.Join(t.TempDir(), "quit"), testkit.NewChild(t, "worker")
			s := start(t, sup, supervisor.Spec{
				Argv: testkit.Helper("launch", string(child), "print", "up", "await", quit, "print", "saved"), Shutdown: creating(quit), Transient: true,
			})
			until(t, s, "up")
			way(sup, s)
			awaitPhase(t, s, supervisor.PhaseEnded)
			logHas(t, s, "saved\n", "[paddock: shutdown command: asking]")
			if child.Alive() || strings.Contains(text(s), "in time") {
				t.Errorf("the worker is alive: %v; log %q", child.Alive(), text(s))
			}
		})
	}
}

func TestAShutdownThatGoesWrongStillEndsTheTree(t *testing.T) {
	command := func(argv ...string) supervisor.SideCommand { return supervisor.SideCommand{Argv: argv} }
	const short, long = 200 * time.Millisecond, testkit.Patience
	for want, shutdown := range map[string]supervisor.Shutdown{
		"failed with status 7":       {Command: command(testkit.Helper("exit", "7")...), Timeout: long},
		"command cannot start":       {Command: command("no-such-program"), Timeout: long},
		"did not finish in time":     {Command: command(testkit.Helper("sleep")...), Timeout: short},
		"neither a terminal nor":     {Keys: "q", Timeout: long},
		"signal NONE has no meaning": {Signal: "NONE", Timeout: long},
		"did not shut down in time":  {Signal: signals.Interrupt, Timeout: short},
	} {
		t.Run(want, func(t *testing.T) {
			child := testkit.NewChild(t, "program")
			steps := []string{"hold", string(child), "print", "up", "sleep"}
			if shutdown.Timeout == short {
				steps = append([]string{"catch"}, steps...)
			}
			s := start(t, nil, supervisor.Spec{Argv: testkit.Helper(steps...), Shutdown: shutdown})
			until(t, s, "up")
			if status := s.Stop(s.Grace()); status.State != supervisor.Stopped || status.Killed != 1 || child.Alive() {
				t.Errorf("status %+v", status)
			}
			logHas(t, s, want)
		})
	}
}

func TestShutdownByKeys(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv, spec.Shutdown = testkit.Helper("ask", "Quit? "), supervisor.Shutdown{Keys: "yes\r\n", Timeout: testkit.Patience}
		s := start(t, nil, spec)
		until(t, s, "Quit")
		s.Stop(s.Grace())
		logHas(t, s, "got yes")
	})
}

func TestShutdownBySignal(t *testing.T) {
	for _, programOnly := range []bool{false, true} {
		child := testkit.NewChild(t, "worker")
		s := start(t, nil, supervisor.Spec{
			Argv:     testkit.Helper("launch", string(child), "catch", "print", "up", "sleep"),
			Shutdown: supervisor.Shutdown{Signal: signals.Interrupt, ProgramOnly: programOnly, Timeout: testkit.Patience},
		})
		until(t, s, "up")
		go s.Stop(s.Grace())
		until(t, s, "caught")
		if !programOnly {
			testkit.Eventually(t, "the worker gets the signal too", func() bool { return !child.Alive() })
		} else if !child.Alive() {
			t.Error("the worker got the program's signal")
		}
		s.Stop(0)
		if child.Alive() {
			t.Error("the worker has survived")
		}
	}
}

func TestAnImpatientStopCutsAShutdownShort(t *testing.T) {
	for name, begin := range map[string]func(*supervisor.Session){
		"stop":      func(s *supervisor.Session) { s.Stop(s.Grace()) },
		"unhealthy": func(s *supervisor.Session) { s.LatestRun().Fail("stuck") },
	} {
		t.Run(name, func(t *testing.T) {
			command := testkit.NewChild(t, "command")
			s := start(t, nil, supervisor.Spec{
				Argv: testkit.Helper("sleep"), Restart: supervisor.Always,
				Shutdown: supervisor.Shutdown{Command: supervisor.SideCommand{Argv: command.Argv()}, Timeout: time.Hour},
			})
			go begin(s)
			testkit.Eventually(t, "the shutdown command runs", command.Alive)
			go s.Stop(time.Millisecond)
			end(t, s, supervisor.Stopped)
			if command.Alive() {
				t.Error("the shutdown command has outlived the session")
			}
		})
	}
}

func TestNoGraceMeansNoShutdownCommand(t *testing.T) {
	quit := filepath.Join(t.TempDir(), "quit")
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("sleep"), Shutdown: creating(quit)})
	s.Stop(0)
	if _, err := os.Stat(quit); err == nil || s.Grace() != supervisor.DefaultGrace {
		t.Errorf("the command's file: %v; an ended session's grace: %v", err, s.Grace())
	}
	logHas(t, s, "without its shutdown command")
}
