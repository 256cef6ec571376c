package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// Each of these runs the command that follows it in some confinement.
var (
	withoutNewPrivs = []string{"setpriv", "--no-new-privs"}
	withCPULimit    = []string{"sh", "-c", `ulimit -t 1000; exec "$@"`, "sh"}
	withoutChown    = []string{"setpriv", "--bounding-set", "-chown"}
	inOwnNetwork    = []string{"unshare", "--user", "--map-root-user", "--net"}
	inBubblewrap    = []string{"bwrap", "--dev-bind", "/", "/", "--unshare-user", "--unshare-pid", "--proc", "/proc", "--die-with-parent"}
	// This domain forbids only making block devices.
	inLandlock = []string{"setpriv", "--no-new-privs", "python3", "-c", `
import ctypes, os, struct, sys
create_ruleset, restrict_self, make_block = 444, 446, 1 << 11
syscall = ctypes.CDLL(None).syscall
assert syscall(restrict_self, syscall(create_ruleset, struct.pack("Q", make_block), ctypes.c_size_t(8), 0), 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])`}
)

// confinementProbe prints what the wrappers above change.
const confinementProbe = `echo $(ulimit -Ht) $(nice) $(ulimit -Hf) $(id -G) $(grep -e NoNewPrivs -e CapBnd /proc/self/status) $(readlink /proc/self/ns/net /proc/self/ns/pid)`

// needWrapper skips the test for a user who may not confine a command so, or is so already.
func (p *paddock) needWrapper(wrapper []string) {
	testkit.Need(p.t, wrapper[0])
	out, err := p.wrap(wrapper, "sh", "-c", confinementProbe).CombinedOutput()
	if err != nil || string(out) == p.ownProbe() {
		p.t.Skipf("%v cannot confine a command here: %v: %s", wrapper, err, out)
	}
}

func (p *paddock) ownProbe() string {
	out, _ := p.wrap(nil, "sh", "-c", confinementProbe).Output()
	return string(out)
}

func (p *paddock) wrap(wrapper []string, argv ...string) *exec.Cmd {
	cmd := p.command()
	cmd.Args = slices.Concat(wrapper, argv)
	cmd.Path, cmd.Err = exec.LookPath(cmd.Args[0])
	return cmd
}

// confined runs a command of Paddock's that must succeed.
func (p *paddock) confined(wrapper []string, args ...string) result {
	var stdout, stderr strings.Builder
	cmd := p.wrap(wrapper, append([]string{p.binary}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		p.t.Errorf("%v: %v: %s", cmd.Args, err, &stderr)
	}
	return result{0, stdout.String(), stderr.String()}
}

// service is the arguments that start a session which says "up" and stays.
func service(name string) []string {
	return append([]string{"run", "-d", "--name", name, "--until", "up", "--"}, testkit.Helper("print", "up", "sleep")...)
}

// daemons returns all that run, the one that serves this process first.
func (p *paddock) daemons() []api.Welcome {
	var status struct {
		api.Welcome
		Running bool
		Others  []api.Welcome
	}
	p.json(&status, "daemon", "status", "--json")
	if !status.Running {
		return nil
	}
	return append([]api.Welcome{status.Welcome}, status.Others...)
}

func (p *paddock) daemonStarts() int {
	run, _ := config.Home(p.home).Run()
	log, _ := os.ReadFile(filepath.Join(run, api.DaemonLog))
	return strings.Count(string(log), "listening")
}

// expectSessions checks the named sessions that ls shows, written as "a=running b=lost".
func (p *paddock) expectSessions(wrapper []string, want string) {
	p.t.Helper()
	var sessions []api.Session
	_ = json.Unmarshal([]byte(p.confined(wrapper, "ls", "--all", "--json").stdout), &sessions)
	var got []string
	for _, s := range sessions {
		if s.Name != "" {
			got = append(got, s.Name+"="+s.State)
		}
	}
	slices.Sort(got)
	if strings.Join(got, " ") != want {
		p.t.Fatalf("the sessions are %q, want %q", got, want)
	}
}

func TestConfinedFirstCallerBindsNobodyElse(t *testing.T) {
	nicer := []string{"nice", "-n", "5"}
	if os.Geteuid() == 0 {
		nicer = append(nicer, "setpriv", "--bounding-set", "-sys_nice") // Root could take it back.
	}
	for name, wrapper := range map[string][]string{"no_new_privs": withoutNewPrivs, "hard limit": withCPULimit, "nice": nicer, "namespaces": inOwnNetwork, "capabilities": withoutChown} {
		t.Run(name, func(t *testing.T) {
			p := newPaddock(t)
			p.needWrapper(wrapper)
			p.confined(wrapper, service("first")...)
			var racing sync.WaitGroup
			for range 4 {
				racing.Go(func() {
					if r := p.cli("run", "--", "sh", "-c", confinementProbe); r.stdout != p.ownProbe() || r.stderr != "" {
						t.Errorf("got %+v, want %q", r, p.ownProbe())
					}
				})
			}
			racing.Wait()
			p.expectSessions(wrapper, "first=running")
			p.expectSessions(nil, "first=running")
			daemons := p.daemons()
			if len(daemons) != 2 || len(daemons[0].Excess) != 0 || len(daemons[1].Excess) == 0 {
				t.Fatalf("the daemons are %+v", daemons)
			}
			p.confined(nil, "stop", "first")
			testkit.Eventually(t, "the confined daemon leaves", func() bool { return len(p.daemons()) == 1 })
			p.expectSessions(wrapper, "first=stopped")
			if r := p.cli("logs", "first"); r.stdout != "up\n" || p.daemonPID() != daemons[0].PID || p.daemonStarts() != 2 {
				t.Errorf("after %d starts the log is %+v", p.daemonStarts(), r)
			}
		})
	}
}

func TestSessionsOfAnotherDaemonStayInSight(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	inner := connect(t, &mcp.CommandTransport{Command: p.wrap(withoutNewPrivs, p.binary, "mcp")})
	private := inner.eval("bash", "mine=1").id
	inner.eval("bash", "shared=2", "session", "shared")
	inner.call("run", args{"command": "cat", "name": "cat", "background": true})

	outer := p.agent()
	outer.call("run", args{"command": "cat", "name": "later", "background": true}).is("warning=")
	inner.eval("bash", "echo $mine").is("restarted= id=" + private).prints("1")
	outer.eval("bash", "echo ${mine-unset}").prints("unset")
	outer.eval("bash", "echo $shared", "session", "shared").prints("2")
	outer.call("eval", args{"session": private, "code": "echo $mine", "wait_s": long}).prints("1")
	for _, way := range []struct {
		from *agent
		to   string
	}{{outer, "cat"}, {inner, "later"}} {
		way.from.call("send", args{"id": way.to, "text": "hello", "until": "hello", "wait_s": long}).has("hello")
		way.from.call("read", args{"id": way.to, "wait_s": 0}).prints("")
		way.from.call("run", args{"command": "true", "name": way.to}).isRefused("in use by the live session")
		way.from.call("list", args{}).has("cat", "later", "shared")
		way.from.call("list", args{"id": way.to}).has(way.to)
		way.from.call("manage", args{"id": way.to, "action": "url"}).has("http://")
		way.from.call("read", args{"id": "nowhere"}).isRefused("no session")
	}
	p.expectSessions(nil, "cat=input later=input shared=idle")
	outer.call("signal", args{"id": "cat", "signal": "TERM"})
	outer.call("read", args{"id": "cat", "until": "never", "wait_s": long}).is("state=done exit=143")

	// A REPL that has ended starts again as its new caller would have it.
	id := outer.call("stop", args{"id": "shared"}).id
	outer.eval("bash", confinementProbe, "session", "shared").is("restarted=true warning= id=" + id).prints(strings.TrimSpace(p.ownProbe()))
	inner.eval("bash", "echo $((6*7))", "session", "shared").is("id=" + id).prints("42")
	if r := p.cli("logs", "shared"); !strings.HasPrefix(r.stdout, "2\n") || !strings.HasSuffix(r.stdout, "42\n") {
		t.Errorf("its log is %+v", r)
	}

	// The confined daemon leaves under its client, which goes on with the other.
	inner.call("stop", args{"id": private})
	testkit.Eventually(t, "the confined daemon leaves", func() bool { return len(p.daemons()) == 1 })
	inner.eval("bash", "echo ${mine-unset}").is("restarted=true id="+private).has("unset", "no_new_privs")
}

func TestSandboxTakesOnlyItsOwnSessionsWithIt(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(inBubblewrap)
	sandbox := p.wrap(inBubblewrap, append([]string{"sh", "-c", `"$@" >/dev/null; echo started; exec cat`, "sh", p.binary}, service("inner")...)...)
	stdin, _ := sandbox.StdinPipe()
	stdout, _ := sandbox.StdoutPipe()
	if err := sandbox.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadFull(stdout, make([]byte, len("started\n"))); err != nil {
		t.Fatal(err)
	}
	if argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.daemonPID())); !strings.HasPrefix(string(argv), p.binary+"\x00daemon") {
		t.Errorf("the daemon's pid is that of %q", argv)
	}
	p.confined(nil, service("outer")...)
	var inner api.Session
	p.json(&inner, "info", "inner", "--json")
	if !inner.Live || inner.PID != 0 || !strings.Contains(inner.Warning, "another pid namespace") {
		t.Errorf("from outside, the session is %+v", inner)
	}
	if r := p.confined(inBubblewrap, "run", "--", "true"); !strings.Contains(r.stderr, "mount namespace, pid namespace, user namespace, no_new_privs") {
		t.Errorf("another sandbox was told %+v", r)
	}
	_ = stdin.Close()
	_ = sandbox.Wait()
	testkit.Eventually(t, "the sandbox's daemon dies", func() bool { return len(p.daemons()) == 1 })
	p.expectSessions(nil, "inner=lost outer=running")
	if r := p.cli("logs", "inner"); r.stdout != "up\n" || p.daemonStarts() != 2 {
		t.Errorf("after %d starts the log is %+v", p.daemonStarts(), r)
	}
}

func TestNoDaemonStartsOnAnotherNamespacesProc(t *testing.T) {
	p := newPaddock(t)
	wrapper := []string{"unshare", "--user", "--map-root-user", "--pid", "--fork"}
	p.needWrapper(wrapper)
	if out, err := p.wrap(wrapper, p.binary, "ls").CombinedOutput(); err == nil || !strings.Contains(string(out), "--mount-proc") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestCallersWithoutAnOrderTakeNoTurns(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	p.needWrapper(withCPULimit)
	for range 2 {
		p.confined(withoutNewPrivs, "ls")
		p.confined(withCPULimit, "ls")
	}
	if p.daemonStarts() != 2 || len(p.daemons()) != 2 {
		t.Fatalf("after %d starts the daemons are %+v", p.daemonStarts(), p.daemons())
	}
	p.confined(withoutNewPrivs, service("a")...)
	p.confined(withCPULimit, service("b")...)
	p.confined(nil, service("c")...)

	// The first release takes this lock for itself before it starts a daemon.
	run, _ := config.Home(p.home).Run()
	expectLocked := func() {
		if lock, err := platform.TryLock(filepath.Join(run, "daemon.lock")); lock != nil || err != nil {
			t.Fatalf("the usual lock is free: %v", err)
		}
	}
	for _, want := range []string{"a=lost b=running c=running", "a=lost b=lost c=running"} {
		before := p.daemons()
		oldest := slices.MinFunc(before, func(a, b api.Welcome) int { return a.Started.Compare(b.Started) })
		p.kill(oldest.PID)
		testkit.Eventually(t, "the daemon has gone", func() bool { return len(p.daemons()) < len(before) })
		p.expectSessions(nil, want)
		expectLocked()
		conn, err := platform.Dial(t.Context(), run)
		if err != nil {
			t.Fatalf("no daemon has taken the usual socket: %v", err)
		}
		_ = conn.Close()
	}
	if left := config.OtherDaemonDirs(run); len(left) != 1 {
		t.Errorf("the daemons' folders are %q", left)
	}
}

func TestLandlockDomainsShareNoDaemon(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	p.needWrapper(inLandlock)
	p.confined(inLandlock, service("a")...)
	if r := p.confined(inLandlock, service("b")...); r.stderr != "" || len(p.daemons()) != 2 {
		t.Errorf("got %+v with the daemons %+v", r, p.daemons())
	}
	p.expectSessions(inLandlock, "a=running b=running")
}

func TestRemoteClientReachesEveryDaemon(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	p.configure(fmt.Sprintf("[hosts.far]\ncommand = [%q, \"proxy\"]\n", p.binary))
	id := "far:" + strings.TrimSpace(p.confined(withoutNewPrivs, service("a")...).stdout)
	a := p.agent()
	a.call("list", args{"host": "far", "all": true}).has(id).lacks("far:far")
	a.call("read", args{"id": id}).is("state=running id=" + id).prints("up")
	if len(p.daemons()) != 2 {
		t.Errorf("the daemons are %+v", p.daemons())
	}
	a.call("stop", args{"id": id}).is("state=stopped id=" + id)
}

func TestSandboxesStartOnlySoManyDaemons(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(inOwnNetwork)
	if own := platform.OwnConfinement(); own.NoNewPrivs || !own.IsInitial("user") {
		t.Skip("the tests run in a sandbox themselves")
	}
	const limit = 6
	p.confined(inOwnNetwork, "ls") // This one is idle, and makes room.
	for i := range limit + 1 {
		r := p.confined(inOwnNetwork, service(fmt.Sprint("s", i))...)
		if warned := strings.Contains(r.stderr, "net namespace"); warned != (i == limit) {
			t.Errorf("sandbox %d was told %+v", i, r)
		}
	}
	if r := p.cli("run", "--", "sh", "-c", confinementProbe); r.stdout != p.ownProbe() || len(p.daemons()) != limit+1 {
		t.Errorf("got %+v with %d daemons", r, len(p.daemons()))
	}
	var stopped struct{ Sessions int }
	p.json(&stopped, "daemon", "stop", "--json")
	if stopped.Sessions != limit+1 || len(p.daemons()) != 0 {
		t.Errorf("it stopped %d sessions, and left %+v", stopped.Sessions, p.daemons())
	}
	p.expectSessions(nil, "s0=stopped s1=stopped s2=stopped s3=stopped s4=stopped s5=stopped s6=stopped")
}

// agentsOfTwoDaemons connects a confined agent, and then one that its daemon cannot serve.
func (p *paddock) agentsOfTwoDaemons() (inner, outer *agent) {
	p.needWrapper(withoutNewPrivs)
	inner = connect(p.t, &mcp.CommandTransport{Command: p.wrap(withoutNewPrivs, p.binary, "mcp")})
	inner.call("run", args{"command": "cat", "background": true})
	outer = p.agent()
	outer.call("list", args{})
	return inner, outer
}

func TestRacingDaemonsGiveANameOnce(t *testing.T) {
	p := newPaddock(t)
	inner, outer := p.agentsOfTwoDaemons()
	for i := range 10 {
		var replies [2]reply
		var racing sync.WaitGroup
		for j, a := range []*agent{inner, outer} {
			racing.Go(func() {
				replies[j] = a.call("run", args{"command": "cat", "name": fmt.Sprint("n", i), "background": true})
			})
		}
		racing.Wait()
		if replies[0].refused == replies[1].refused {
			t.Fatalf("the replies are %q and %q", replies[0].text, replies[1].text)
		}
	}
}

func TestOnlyADeadDaemonsSessionsAreSwept(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	inner, outer := testkit.NewChild(t, "inner"), testkit.NewChild(t, "outer")
	p.confined(withoutNewPrivs, append([]string{"run", "-d", "--name", "inner", "--"}, inner.Argv()...)...)
	p.confined(nil, append([]string{"run", "-d", "--name", "outer", "--"}, outer.Argv()...)...)
	testkit.Eventually(t, "both have started", func() bool { return inner.Started() && outer.Started() })
	p.expectSessions(nil, "inner=running outer=running")
	// A daemon that is stopped cannot end the tree of the keeper that is killed before it.
	daemon, keeper := p.daemonPID(), p.keeperPID("outer")
	if err := syscall.Kill(daemon, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	p.kill(keeper)
	p.kill(daemon)
	testkit.Eventually(t, "the other daemon sweeps", func() bool { return !outer.Alive() })
	p.expectSessions(nil, "inner=running outer=lost")
	if !inner.Alive() {
		t.Error("the live daemon's session was swept")
	}
}

func TestCallerWithFewerCapabilitiesIsWarned(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutChown)
	p.confined(nil, "ls")
	if r := p.confined(withoutChown, "run", "--", "true"); !strings.Contains(r.stderr, "in: capabilities") || p.daemonStarts() != 1 {
		t.Errorf("after %d starts it was told %+v", p.daemonStarts(), r)
	}
}

func TestEachCallerKeepsItsGroups(t *testing.T) {
	p := newPaddock(t)
	callers := [][]string{{"setpriv", "--regid", "7", "--groups", "5,6"}, nil, {"setpriv", "--groups", "5,6"}}
	p.needWrapper(callers[0])
	for _, wrapper := range slices.Repeat(callers, 2) {
		want, _ := p.wrap(wrapper, "id").Output()
		if r := p.confined(wrapper, "run", "--", "id"); r.stdout != string(want) || r.stderr != "" {
			t.Errorf("got %+v, want %q", r, want)
		}
	}
	if p.daemonStarts() != len(callers) {
		t.Errorf("%d daemons were started", p.daemonStarts())
	}
}

func TestREPLInAnotherCallersSandboxBringsAWarning(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	p.confined(withoutNewPrivs, "eval", "bash", ":")
	if r := p.cli("eval", "bash", ":"); !strings.Contains(r.stderr, "in: no_new_privs (use another session, or stop") {
		t.Errorf("a plain caller was told %+v", r)
	}
	p.confined(nil, "stop", "bash")
	p.confined(nil, "eval", "bash", ":")
	if r := p.cli("eval", "bash", confinementProbe); r.stdout != p.ownProbe() || r.stderr != "" {
		t.Errorf("after the stop it got %+v", r)
	}
	if r := p.confined(withoutNewPrivs, "eval", "bash", ":"); !strings.Contains(r.stderr, "in: no_new_privs") {
		t.Errorf("the confined caller was told %+v", r)
	}
}

func TestDaemonUnderAFileSizeLimitHandsOverALongRecord(t *testing.T) {
	p := newPaddock(t)
	wrapper := []string{"sh", "-c", `ulimit -f 4; exec "$@"`, "sh"}
	p.needWrapper(wrapper)
	for range 8 {
		p.confined(nil, "eval", "bash", ": "+strings.Repeat("long ", 100))
	}
	p.confined(nil, "daemon", "stop")
	p.confined(wrapper, service("first")...)
	if r := p.cli("eval", "bash", confinementProbe); r.stdout != p.ownProbe() {
		t.Errorf("got %+v", r)
	}
	p.expectSessions(wrapper, "bash=idle first=running")
}

func TestAPresetsNameFindsAREPLOfAnotherDaemon(t *testing.T) {
	p := newPaddock(t)
	inner, outer := p.agentsOfTwoDaemons()
	shared := inner.eval("bash", "true", "session", "bash")
	outer.call("read", args{"id": "sh"}).isRefused("no session")
	p.cli("stop", "sh").want(t, 0, "", shared.id)
}
