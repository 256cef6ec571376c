package supervisor_test

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestMain(m *testing.M) {
	log.SetOutput(&supervisor.ProcessLog)
	testkit.Main(m)
}

func open(t *testing.T, options supervisor.Options) *supervisor.Supervisor {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	sup, err := supervisor.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		sup.Close()
		for _, s := range sup.Sessions() {
			if logged := supervisor.ProcessLog.Take("session " + s.ID()); logged != "" {
				t.Errorf("the supervisor logged: %s", logged)
			}
		}
	})
	return sup
}

func complete(t *testing.T, spec supervisor.Spec) supervisor.Spec {
	spec.Env, spec.Dir = append(testkit.Env(t), spec.Env...), os.TempDir()
	return spec
}

func start(t *testing.T, sup *supervisor.Supervisor, spec supervisor.Spec) *supervisor.Session {
	t.Helper()
	if sup == nil {
		sup = open(t, supervisor.Options{})
	}
	s, err := sup.Start(complete(t, spec))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), testkit.Patience)
	t.Cleanup(cancel)
	return ctx
}

func expect(t *testing.T, s *supervisor.Session, w supervisor.Wait, want supervisor.State) supervisor.Status {
	t.Helper()
	status := s.Wait(patiently(t), w)
	if status.State != want {
		t.Fatalf("status %+v, want %s; the log ends %q", status, want, tail(text(s)))
	}
	return status
}

func end(t *testing.T, s *supervisor.Session, want supervisor.State) supervisor.Status {
	t.Helper()
	return expect(t, s, supervisor.Wait{IgnoreInput: true}, want)
}

func until(t *testing.T, s *supervisor.Session, pattern string) {
	t.Helper()
	if !s.Wait(patiently(t), supervisor.Wait{Until: regexp.MustCompile(pattern)}).Matched {
		t.Fatalf("no %q in %q", pattern, tail(text(s)))
	}
}

func text(s *supervisor.Session) string {
	data, _ := io.ReadAll(s.Output())
	return string(data)
}

func tail(text string) string { return text[max(0, len(text)-300):] }

func bothWays(t *testing.T, test func(*testing.T, supervisor.Spec)) {
	t.Run("pipes", func(t *testing.T) { test(t, supervisor.Spec{OpenStdin: true}) })
	t.Run("terminal", func(t *testing.T) { test(t, supervisor.Spec{Terminal: true}) })
}

func TestDone(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		wide := strings.Repeat("wide ", 100) + "end"
		spec.Argv = testkit.Helper("print", wide, "seq", "2", "exit", "5")
		s := start(t, nil, spec)
		if status := end(t, s, supervisor.Done); *status.Exit != 5 || text(s) != wide+"\n1\n2\n" || s.Live() {
			t.Errorf("status %+v, log %q", status, text(s))
		}
	})
}

func TestQuestion(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv = testkit.Helper("ask", "Name? ")
		s := start(t, nil, spec)
		expect(t, s, supervisor.Wait{}, supervisor.Input)
		if got := text(s); strings.TrimSpace(got) != "Name?" {
			t.Errorf("it waits, and the log is %q", got)
		}
		if err := s.Send(t.Context(), []byte("ada\r\n")); err != nil {
			t.Fatal(err)
		}
		end(t, s, supervisor.Done)
		if !strings.Contains(text(s), "got ada") {
			t.Errorf("log %q", text(s))
		}
	})
}

func TestWaitingEndsNothing(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("print", "up", "sleep")})
	until(t, s, "up")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if status := s.Wait(ctx, supervisor.Wait{}); status.State != supervisor.Running || !s.Live() {
		t.Errorf("status %+v", status)
	}
}

func TestUntilFindsAMatchDeepInAFlood(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("seq", "200000")})
	end(t, s, supervisor.Done)
	until(t, s, `(?m)^123456\n123457$`)
	if s.Wait(t.Context(), supervisor.Wait{Until: regexp.MustCompile(`(?m)^0|^$\n`)}).Matched {
		t.Error("the middle of a line passed for its start")
	}
}

func TestStopLeavesNoRunaway(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		runaways := testkit.NewRunaways(t)
		spec.Argv = runaways.Argv
		s := start(t, nil, spec)
		runaways.AwaitStart(t)
		status := s.Stop(50 * time.Millisecond)
		runaways.AssertGone(t)
		if status.State != supervisor.Stopped || status.Killed < len(runaways.Children) {
			t.Errorf("status %+v", status)
		}
	})
}

func TestTimeoutLeavesNoRunaway(t *testing.T) {
	testkit.WithGrowingTimeout(t, func(timeout time.Duration) testkit.Runaways {
		runaways := testkit.NewRunaways(t)
		end(t, start(t, nil, supervisor.Spec{Argv: runaways.Argv, Timeout: timeout}), supervisor.Timeout)
		return runaways
	})
}

func TestImpatientStopOvertakesAPatientOne(t *testing.T) {
	runaways := testkit.NewRunaways(t)
	s := start(t, nil, supervisor.Spec{Argv: runaways.Argv})
	runaways.AwaitStart(t)
	done := make(chan supervisor.Status)
	go func() { done <- s.Stop(time.Hour) }()
	testkit.Eventually(t, "the polite stop is under way", func() bool { return s.Phase() == supervisor.PhaseStopping })
	if len(runaways.Alive()) == 0 {
		t.Error("the polite stop has ended even the children that ignore it")
	}
	s.Stop(0)
	if status := <-done; status.State != supervisor.Stopped {
		t.Errorf("status %+v", status)
	}
	runaways.AssertGone(t)
}

func TestRestartOnFailure(t *testing.T) {
	s := start(t, nil, supervisor.Spec{
		Argv: testkit.Helper("print", "try", "fail-until", filepath.Join(t.TempDir(), "tries"), "3"), Restart: supervisor.OnFailure,
	})
	status := end(t, s, supervisor.Done)
	want := "try\n[paddock: exited with status 1; restart 1 in 100ms]\ntry\n[paddock: exited with status 1; restart 2 in 200ms]\ntry\n"
	if status.Restarts != 2 || *status.Exit != 0 || status.GaveUp || text(s) != want {
		t.Errorf("status %+v, log %q", status, text(s))
	}
}

func TestRestartsGiveUp(t *testing.T) {
	t.Parallel()
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("exit", "0"), Restart: supervisor.Always})
	testkit.Eventually(t, "it is between restarts", func() bool { return s.Phase() == supervisor.PhaseBackingOff })
	if status := end(t, s, supervisor.Done); !status.GaveUp || status.Restarts != 8 || !strings.Contains(text(s), "giving up") {
		t.Errorf("status %+v, log %q", status, text(s))
	}
	if now, reopened := s.Phase(), afterCrash(t, s).Phase(); now != supervisor.PhaseGaveUp || reopened != now {
		t.Errorf("phase %s, and %s when opened again", now, reopened)
	}
}

func TestStopBetweenRestarts(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("exit", "1"), Restart: supervisor.Always})
	testkit.Eventually(t, "it has restarted", func() bool { return s.Info().Status.Restarts > 0 })
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if s.Wait(over, supervisor.Wait{Until: regexp.MustCompile("status")}).Matched {
		t.Error("our own note passed for the program's output")
	}
	if status := s.Stop(0); status.State != supervisor.Stopped || s.Live() {
		t.Errorf("status %+v", status)
	}
}

func TestNamesAndLimits(t *testing.T) {
	sup := open(t, supervisor.Options{Limits: supervisor.Limits{Sessions: 3}})
	sleeper := func(workspace, name string) supervisor.Spec {
		return supervisor.Spec{Argv: testkit.Helper("sleep"), Workspace: workspace, Name: name}
	}
	refused := func(spec supervisor.Spec, word string) {
		t.Helper()
		if _, err := sup.Start(complete(t, spec)); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
	first, elsewhere := start(t, sup, sleeper("a", "web")), start(t, sup, sleeper("b", "web"))
	refused(sleeper("a", "web"), first.ID())
	refused(sleeper("a", first.ID()), "id")
	refused(supervisor.Spec{Argv: []string{"no-such-program"}, Workspace: "a", Name: "web2"}, "no-such-program")
	first.Stop(0)
	second := start(t, sup, sleeper("a", "web"))
	start(t, sup, sleeper("a", "web2"))
	refused(sleeper("a", ""), "max_sessions")
	for key, want := range map[string]*supervisor.Session{"web": second, first.ID(): first, elsewhere.ID(): elsewhere} {
		if got, err := sup.Find("a", key); got != want {
			t.Errorf("Find(%s) = %v, %v", key, got, err)
		}
	}
	if _, err := sup.Find("c", "web2"); !errors.Is(err, supervisor.ErrNotFound) || !strings.Contains(err.Error(), "has that name in a") {
		t.Errorf("got %v", err)
	}
	if n := len(sup.Sessions()); n != 4 {
		t.Errorf("%d sessions: a refused one was kept", n)
	}
}

func TestHolds(t *testing.T) {
	sup := open(t, supervisor.Options{})
	transient := supervisor.Spec{Argv: testkit.Helper("sleep"), Transient: true}
	held, lingering, kept, lapsed := start(t, sup, transient), start(t, sup, transient), start(t, sup, transient), start(t, sup, transient)
	defer held.Hold(0)()
	held.Hold(0)()
	lingering.Hold(time.Hour)()
	lingering.Hold(0)()
	kept.Keep()
	kept.Hold(0)()
	lapsed.Hold(50 * time.Millisecond)()
	end(t, lapsed, supervisor.Stopped)
	if !held.Live() || !lingering.Live() || !kept.Live() {
		t.Errorf("live: held %v, lingering %v, kept %v", held.Live(), lingering.Live(), kept.Live())
	}
}

func TestSecretReachesNoLogOrScreen(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv = testkit.Helper("ask", "Key? ")
		s := start(t, nil, spec)
		until(t, s, "Key")
		if err := s.SendSecret(t.Context(), []byte("lemon-tree\r\n")); err != nil {
			t.Fatal(err)
		}
		end(t, s, supervisor.Done)
		lines, _, _, _ := s.Screen()
		for _, shown := range []string{text(s), strings.Join(lines, "\n")} {
			if strings.Contains(shown, "lemon") || !strings.Contains(shown, "got [secret]") {
				t.Errorf("shown: %q", shown)
			}
		}
	})
}

func TestWorkspace(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	deep := filepath.Join(root, "repo", "a", "b")
	if err := errors.Join(os.MkdirAll(deep, 0o700), os.WriteFile(filepath.Join(root, "repo", ".git"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := supervisor.Workspace(deep); got != filepath.Join(root, "repo") {
		t.Errorf("got %s", got)
	}
}

func TestDirAndEnvDefaults(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.Mkdir(filepath.Join(root, "below"), 0o700); err != nil {
		t.Fatal(err)
	}
	sup := open(t, supervisor.Options{})
	t.Chdir(root)
	t.Setenv("NOT_INHERITED", "inherited")
	for _, dir := range []string{"", "below"} {
		s, err := sup.Start(supervisor.Spec{Argv: testkit.Helper("pwd", "env", "NOT_INHERITED"), Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		end(t, s, supervisor.Done)
		if want := filepath.Join(root, dir); text(s) != want+"\n\n" || s.Info().Dir != want {
			t.Errorf("Dir %q: recorded as %q, log %q", dir, s.Info().Dir, text(s))
		}
	}
}

func TestPressOnPipes(t *testing.T) {
	press := func(s *supervisor.Session, keys ...string) {
		t.Helper()
		for _, key := range keys {
			if err := s.Press(t.Context(), []byte(key)); err != nil {
				t.Fatal(err)
			}
		}
	}
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("ask", "", "cat", "catch", "print", "closed", "sleep"), OpenStdin: true})
	press(s, "a", "\r")
	until(t, s, "got a\n")
	press(s, "\x04")
	until(t, s, "closed")
	press(s, "\x03")
	until(t, s, "caught")
}

func TestErrorsCarryTheirSessions(t *testing.T) {
	sup := open(t, supervisor.Options{})
	web := supervisor.Spec{Argv: testkit.Helper("sleep"), Workspace: "a", Name: "web"}
	live := start(t, sup, web)
	ended := start(t, sup, supervisor.Spec{Argv: testkit.Helper("exit", "0"), Workspace: "b", Name: "job"})
	end(t, ended, supervisor.Done)
	_, taken := sup.Start(complete(t, web))
	_, unknown := sup.Find("a", "job")
	for want, err := range map[string]error{
		"live session far:" + live.ID():                                 taken,
		"far:" + ended.ID() + " has that name in b; live here: far:web": unknown,
		"session far:" + ended.ID() + " has ended":                      ended.Rerun(),
		"session far:" + ended.ID() + " has no process":                 ended.SendEOF(t.Context()),
	} {
		if got := problem.Qualify(err, func(id string) string { return "far:" + id }); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

// The check that open makes at the end fails this test on any impossible event.
func TestStopsAndRestartsMayCross(t *testing.T) {
	sup := open(t, supervisor.Options{})
	specs := []supervisor.Spec{
		complete(t, supervisor.Spec{Argv: testkit.Helper("sleep"), Terminal: true}),
		complete(t, supervisor.Spec{Argv: testkit.Helper("exit", "1"), Restart: supervisor.Always}),
		complete(t, supervisor.Spec{Argv: testkit.Helper("sleep"), Timeout: time.Millisecond}),
		complete(t, supervisor.Spec{Argv: []string{"no-such-program"}}),
	}
	s := start(t, sup, specs[0])
	var callers sync.WaitGroup
	for _, spec := range specs {
		callers.Go(func() {
			for i := range 10 {
				if err := s.Restart(spec); (err != nil) != (spec.Argv[0] == "no-such-program") {
					t.Errorf("restart of %q: %v", spec.Argv, err)
				}
				if i%2 == 0 {
					s.Stop(0)
				}
			}
		})
	}
	callers.Wait()
	s.Stop(0)
	if s.Phase() != supervisor.PhaseEnded || s.Last().Running() || len(sup.Live()) > 0 || len(s.History()) != 41 {
		t.Errorf("phase %s, history %+v", s.Phase(), s.History())
	}
}

func TestPasswordOutlastsItsViewer(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv = testkit.Helper("ask", "Password: ")
		s := start(t, nil, spec)
		until(t, s, "Password: ")
		for _, keys := range []string{"le", "mox\x7fn", "-tree\r"} {
			viewer := s.Attach(0)
			if echo, err := viewer.Type([]byte(keys)); err != nil || strings.TrimSpace(string(echo)) != "" {
				t.Fatalf("typing %q gave %q, %v", keys, echo, err)
			}
			viewer.Close()
		}
		end(t, s, supervisor.Done)
		if shown := text(s); strings.Contains(shown, "le") || strings.Contains(shown, "tree") || !strings.Contains(shown, "got [secret]") {
			t.Errorf("shown: %q", shown)
		}
	})
}
