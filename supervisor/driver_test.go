package supervisor_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// driven returns the spec of a REPL that runs argv, and whose Driver passes all
// output on. Its start-up is a command, as in package repl.
func driven(t *testing.T, argv []string) supervisor.Spec {
	var session *supervisor.Session
	spec := complete(t, supervisor.Spec{Terminal: true})
	spec.Driver = &supervisor.Driver{
		Prepare: func(s *supervisor.Session) ([]string, []string, error) {
			session = s
			s.Begin("", false)
			return argv, spec.Env, nil
		},
		Output: func(p []byte) { session.Print(supervisor.ToLog|supervisor.ToScreen, p) },
		Typed:  func([]byte, bool) {},
		Ended:  func() {},
	}
	return spec
}

var done = supervisor.Status{State: supervisor.Done}

// idleREPL starts a REPL that prints nothing, and finishes its start-up.
func idleREPL(t *testing.T, sup *supervisor.Supervisor) *supervisor.Session {
	s := start(t, sup, driven(t, testkit.Helper("sleep")))
	s.Last().Finish(done)
	return s
}

// beginAndPrint does what a Driver does for a command that prints output.
func beginAndPrint(s *supervisor.Session, code, output string) *supervisor.Command {
	c := s.Begin(code, false)
	s.Print(supervisor.ToLog, []byte(output))
	return c
}

func outputOf(c *supervisor.Command) string {
	data, _ := io.ReadAll(c.Output())
	return string(data)
}

func TestNoCommandOutlivesAFailedStart(t *testing.T) {
	for name, spoil := range map[string]func(*supervisor.Spec){
		"wrong directory": func(spec *supervisor.Spec) { spec.Dir = filepath.Join(t.TempDir(), "missing") },
		"Prepare fails": func(spec *supervisor.Spec) {
			spec.Driver.Prepare = func(s *supervisor.Session) ([]string, []string, error) {
				s.Begin("", false)
				return nil, nil, os.ErrPermission
			}
		},
		"Prepare panics": func(spec *supervisor.Spec) {
			spec.Driver.Prepare = func(s *supervisor.Session) ([]string, []string, error) {
				s.Begin("", false)
				panic("broken Prepare")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, nil, driven(t, testkit.Helper("exit", "0")))
			end(t, s, supervisor.Exited)
			first := s.Newest()
			spec := driven(t, testkit.Helper("sleep"))
			spoil(&spec)
			if s.Restart(spec) == nil {
				t.Fatal("it started")
			}
			supervisor.ProcessLog.Take("broken Prepare")
			if s.Newest() == first || s.Last().Running() || s.Phase() != supervisor.PhaseEnded || s.Info().Status.State != supervisor.Exited {
				t.Errorf("phase %s, status %+v, last command %+v", s.Phase(), s.Info().Status, s.Last().Info())
			}
			if err := s.Restart(driven(t, testkit.Helper("sleep"))); err != nil {
				t.Fatal(err)
			}
			s.Last().Finish(done)
			if state := s.Info().Status.State; state != supervisor.Idle {
				t.Errorf("after a good start it is %s", state)
			}
		})
	}
}

func TestAClaimedCommandOutlivesItsTree(t *testing.T) {
	s := idleREPL(t, nil)
	c := s.Begin("slow", false)
	c.Claim()
	s.Stop(0)
	if !c.Running() {
		t.Fatal("it ended with the session")
	}
	c.Finish(supervisor.Status{State: supervisor.Timeout})
	s.Sync()
	if got := afterCrash(t, s).Last().Info().Status; got.State != supervisor.Timeout {
		t.Errorf("recorded as %+v", got)
	}
}

func TestTheOutputPathWaitsForNoFile(t *testing.T) {
	var mu sync.Mutex
	var audited []string
	sup := open(t, supervisor.Options{Audit: func(_, event, text string) {
		mu.Lock()
		defer mu.Unlock()
		audited = append(audited, event+" "+text)
	}})
	sessions := []*supervisor.Session{idleREPL(t, sup), idleREPL(t, sup)}
	resume := sessions[0].StallFiles()
	defer resume()
	var want []string
	var finished atomic.Bool
	go func() {
		for i := range 10 {
			s := sessions[i%2]
			c := beginAndPrint(s, fmt.Sprint(i), "out\n")
			s.Print(supervisor.ToScreen, []byte("out"))
			_, _, _, _ = c.Claim(), s.Tree(), s.Answers(), s.Type([]byte("x"))
			c.Finish(done)
			want = append(want, fmt.Sprint("command ", i))
		}
		finished.Store(true)
	}()
	testkit.Eventually(t, "the commands have run", finished.Load)
	resume()
	sessions[0].Audit("input", "last")
	mu.Lock()
	defer mu.Unlock()
	if !slices.Equal(audited, append(want, "input last")) {
		t.Errorf("audited %q", audited)
	}
}

func TestAPanicEndsOnlyItsSession(t *testing.T) {
	// Each case returns a spec, and what causes the panic once the tree is running.
	type trigger = func(*supervisor.Session)
	typeLine := func(s *supervisor.Session) { _ = s.Send(t.Context(), []byte("go\r")) }
	for name, prepare := range map[string]func(argv []string) (supervisor.Spec, trigger){
		"Driver.Output": func(argv []string) (supervisor.Spec, trigger) {
			spec := driven(t, argv)
			spec.Driver.Output = func(p []byte) {
				if strings.Contains(string(p), "go") {
					panic("broken")
				}
			}
			return spec, typeLine
		},
		"Driver.Ended": func(argv []string) (supervisor.Spec, trigger) {
			spec := driven(t, argv)
			spec.Driver.Ended = func() { panic("broken") }
			return spec, func(s *supervisor.Session) { s.Stop(0) }
		},
		"Tap": func(argv []string) (supervisor.Spec, trigger) {
			tap := func(_ context.Context, _ platform.Stream, p []byte) error {
				if strings.Contains(string(p), "go") {
					panic("broken")
				}
				return nil
			}
			return supervisor.Spec{Argv: argv, Terminal: true, Tap: tap, Restart: supervisor.Always}, typeLine
		},
		"screen": func(argv []string) (supervisor.Spec, trigger) {
			return supervisor.Spec{Argv: argv, Terminal: true}, func(s *supervisor.Session) {
				s.BreakScreen()
				typeLine(s)
			}
		},
		"Print from another goroutine": func(argv []string) (supervisor.Spec, trigger) {
			return driven(t, argv), func(s *supervisor.Session) {
				s.BreakScreen()
				s.Print(supervisor.ToScreen, []byte("x"))
			}
		},
		"secret timer": func(argv []string) (supervisor.Spec, trigger) {
			return supervisor.Spec{Argv: argv}, (*supervisor.Session).PanicOnSecretTimer
		},
		"log timer": func(argv []string) (supervisor.Spec, trigger) {
			return supervisor.Spec{Argv: argv}, (*supervisor.Session).PanicOnLogTimer
		},
		"echo timer": func(argv []string) (supervisor.Spec, trigger) {
			return supervisor.Spec{Argv: argv}, (*supervisor.Session).PanicOnEchoTimer
		},
	} {
		t.Run(name, func(t *testing.T) {
			sup := open(t, supervisor.Options{})
			bystander := start(t, sup, supervisor.Spec{Argv: testkit.Helper("cat"), OpenStdin: true})
			child := testkit.NewChild(t, "child")
			// The child echoes a line itself, since not every terminal does.
			spec, cause := prepare(testkit.Helper("hold", string(child), "ask", "", "sleep"))
			s := start(t, sup, spec)
			testkit.Eventually(t, "the child runs", child.Started)
			command := s.Last()
			cause(s)

			status := end(t, s, supervisor.Lost)
			if !strings.Contains(status.Warning, "panic") || command.Running() || command.Info().Status.Warning != status.Warning {
				t.Errorf("status %+v, command %+v", status, command.Info())
			}
			if child.Alive() || !strings.Contains(text(s), "[paddock: "+status.Warning+"]") {
				t.Errorf("the child is alive: %v; log %q", child.Alive(), text(s))
			}
			if logged := supervisor.ProcessLog.Take("session " + s.ID() + ": panic"); !strings.Contains(logged, "goroutine ") {
				t.Errorf("no stack in %q", logged)
			}
			if err := bystander.Send(t.Context(), []byte("still here\n")); err != nil {
				t.Fatal(err)
			}
			until(t, bystander, "still here")

			// A new life needs every one of the session's locks.
			if err := s.Restart(complete(t, supervisor.Spec{Argv: testkit.Helper("print", "again"), Terminal: true})); err != nil {
				t.Fatal(err)
			}
			if status := end(t, s, supervisor.Done); status.Warning != "" || !strings.HasSuffix(text(s), "again\n") {
				t.Errorf("status %+v, log %q", status, text(s))
			}
		})
	}
}
