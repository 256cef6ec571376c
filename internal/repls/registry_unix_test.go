//go:build unix

package repls

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// A fixture is a Registry in a home of its own, and an agent that calls it.
type fixture struct {
	*Registry
	t     *testing.T
	agent Caller
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	testkit.Need(t, "bash")
	home, dir, env := config.Home(t.TempDir()), t.TempDir(), testkit.Env(t)
	sup, err := supervisor.Open(supervisor.Options{Dir: home.Path("sessions")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sup.Close)
	return &fixture{New(sup, home), t, Caller{ID: "agent", Agent: true, Dir: dir, Workspace: dir, Env: env}}
}

func patient() time.Time { return time.Now().Add(testkit.Patience) }

// must is Find for a request that has to succeed. It may be called from any goroutine.
func (f *fixture) must(caller Caller, request Request) (target *repl.REPL, revived bool) {
	f.t.Helper()
	request.Deadline = patient()
	target, revived, err := f.Find(f.t.Context(), caller, request)
	if err != nil {
		f.t.Errorf("%+v: %v", request, err)
		runtime.Goexit()
	}
	return target, revived
}

func (f *fixture) wantOutput(target *repl.REPL, code, want string) {
	f.t.Helper()
	command, err := target.Eval(f.t.Context(), repl.Request{Code: code, Patience: testkit.Patience})
	if err != nil {
		f.t.Fatal(err)
	}
	target.Session().Wait(f.t.Context(), supervisor.Wait{Command: command})
	if got, err := io.ReadAll(command.Output()); err != nil || strings.TrimSpace(string(got)) != want {
		f.t.Errorf("%s printed %q, %v; want %q", code, got, err, want)
	}
}

func TestWhichREPLIsMeant(t *testing.T) {
	f := newFixture(t)
	other, person := f.agent, f.agent
	other.ID = "other"
	person.ID, person.Agent = "person", false

	private, _ := f.must(f.agent, Request{Preset: "bash"})
	others, _ := f.must(other, Request{Preset: "bash"})
	shared, _ := f.must(person, Request{Preset: "bash"})
	extra, _ := f.must(f.agent, Request{Preset: "bash", New: true})
	if live := len(f.sup.Live()); live != 4 {
		t.Fatalf("four REPLs take %d sessions", live)
	}
	for _, test := range []struct {
		caller  Caller
		request Request
		want    *repl.REPL
	}{
		{f.agent, Request{Preset: "bash"}, private},
		{other, Request{Preset: "bash"}, others},
		{person, Request{Preset: "bash"}, shared},
		{f.agent, Request{Session: "bash"}, shared},
		{person, Request{Session: private.Session().ID()}, private},
		{other, Request{Session: extra.Session().ID()}, extra},
	} {
		if got, revived := f.must(test.caller, test.request); got != test.want || revived {
			t.Errorf("%s asked for %+v, and got session %s (revived: %v)", test.caller.ID, test.request, got.Session().ID(), revived)
		}
	}
	if !private.Session().Info().Transient || shared.Session().Info().Transient {
		t.Error("only an agent's REPL should end with its client")
	}
	f.must(f.agent, Request{Preset: "bash", Keep: true})
	if private.Session().Info().Transient {
		t.Error("Keep did not keep a live REPL")
	}
}

func TestRacingCallersStartOneREPL(t *testing.T) {
	f := newFixture(t)
	// race makes each request four times at once, and wants a single REPL for them all.
	race := func(wantRevivals int32, requests ...Request) *repl.REPL {
		t.Helper()
		targets := make([]*repl.REPL, 4*len(requests))
		var revivals atomic.Int32
		var callers sync.WaitGroup
		for i := range targets {
			callers.Go(func() {
				target, revived := f.must(f.agent, requests[i%len(requests)])
				targets[i] = target
				if revived {
					revivals.Add(1)
				}
			})
		}
		callers.Wait()
		if distinct := len(slices.Compact(targets)); t.Failed() || distinct != 1 || revivals.Load() != wantRevivals {
			t.Fatalf("%+v gave %d REPLs and %d revivals", requests, distinct, revivals.Load())
		}
		return targets[0]
	}
	for _, request := range []Request{{Preset: "bash"}, {Preset: "bash", Session: "named"}} {
		s := race(0, request).Session()
		s.Stop(0)
		f.wantOutput(race(1, request, Request{Session: s.ID()}), "echo back", "back")
	}
	if sessions := len(f.sup.Sessions()); sessions != 2 {
		t.Errorf("two REPLs took %d sessions", sessions)
	}
}

func TestSlowStartHoldsUpOnlyItsOwnCallers(t *testing.T) {
	f := newFixture(t)
	// A preset in a FIFO stands for a slow disk.
	path := filepath.Join(f.home.Presets(), "slow", "preset.toml")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), syscall.Mkfifo(path, 0o600)); err != nil {
		t.Fatal(err)
	}
	var starter sync.WaitGroup
	defer starter.Wait()
	starter.Go(func() { f.must(f.agent, Request{Preset: "slow", Session: "slow"}) })
	disk, err := os.OpenFile(path, os.O_WRONLY, 0) // This returns once the start is reading.
	if err != nil {
		t.Fatal(err)
	}
	defer disk.Close()

	quick, _ := f.must(f.agent, Request{Preset: "bash"})
	f.wantOutput(quick, "echo pear", "pear")
	_, _, err = f.Find(t.Context(), f.agent, Request{Session: "slow"})
	if !errors.Is(err, repl.ErrBusy) || !strings.Contains(problem.Qualify(err, strings.ToUpper), "session SLOW is busy") {
		t.Errorf("a caller whose wait ran out got %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := f.Find(cancelled, f.agent, Request{Session: "slow", Deadline: patient()}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled caller got %v", err)
	}

	const preset = "extends = 'bash'\n"
	_, err = disk.WriteString(preset)
	if err := errors.Join(err, os.Remove(path), os.WriteFile(path, []byte(preset), 0o600), disk.Close()); err != nil {
		t.Fatal(err)
	}
	slow, _ := f.must(f.agent, Request{Session: "slow"})
	f.wantOutput(slow, "echo plum", "plum")
}

func TestRevivalKeepsTheRecordAndTakesTheCallersEnvironment(t *testing.T) {
	f := newFixture(t)
	sub := filepath.Join(f.agent.Dir, "sub")
	if err := os.Mkdir(sub, 0o700); err != nil {
		t.Fatal(err)
	}
	first, _ := f.must(f.agent, Request{Preset: "bash", Cwd: "sub", Keep: true})
	first.Session().Stop(0)

	f.Registry = New(f.sup, f.home) // It knows only the records, as after a restart of the daemon.
	f.agent.Env = append(f.agent.Env, "WHO=later")
	again, revived := f.must(f.agent, Request{Preset: "bash"})
	if !revived || again.Session() != first.Session() || again.Session().Info().Transient {
		t.Errorf("revived is %v, with %+v", revived, again.Session().Info())
	}
	f.wantOutput(again, `echo "$WHO ${PWD##*/}"`, "later sub")
}

func TestReset(t *testing.T) {
	f := newFixture(t)
	target, _ := f.must(f.agent, Request{Preset: "bash"})
	reset := func() {
		t.Helper()
		if got, err := f.Reset(t.Context(), f.agent, target.Session(), nil, patient()); err != nil || got != target {
			t.Fatalf("got %p for %p, %v", got, target, err)
		}
		f.wantOutput(target, `echo "[$x]"; x=1`, "[]")
	}
	f.wantOutput(target, "x=1", "")
	reset()
	target.Session().Stop(0)
	reset()

	command := f.run("job")
	pid := command.Info().PID
	if got, err := f.Reset(t.Context(), f.agent, command, nil, patient()); got != nil || err != nil || command.Info().PID == pid {
		t.Errorf("a command's reset gave %v, %v and pid %d", got, err, command.Info().PID)
	}
}

// run starts a command on pipes that stays.
func (f *fixture) run(name string) *supervisor.Session {
	f.t.Helper()
	s, err := f.sup.Start(supervisor.Spec{Name: name, Workspace: f.agent.Workspace, Argv: testkit.Helper("sleep"), Dir: f.agent.Dir, Env: f.agent.Env})
	if err != nil {
		f.t.Fatal(err)
	}
	return s
}

func TestRefusals(t *testing.T) {
	f := newFixture(t)
	f.must(f.agent, Request{Preset: "bash", Session: "sh"})
	f.run("job")
	f.run("over").Stop(0)
	for want, request := range map[string]Request{
		"give preset too (":        {Session: "unknown"},
		"not preset python":        {Session: "sh", Preset: "python"},
		"already running with cwd": {Session: "sh", Cwd: "/"},
		"a command on pipes":       {Session: "job"},
		"a command that has ended": {Session: "over"},
		"env takes NAME=VALUE":     {Preset: "bash", Env: []string{"oops"}},
	} {
		if _, _, err := f.Find(t.Context(), f.agent, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}

	f.agent.StartErr = errors.New("config.toml is wrong")
	f.must(f.agent, Request{Session: "sh"})
	if _, _, err := f.Find(t.Context(), f.agent, Request{Preset: "bash"}); !errors.Is(err, f.agent.StartErr) {
		t.Errorf("a start gave %v", err)
	}
}
