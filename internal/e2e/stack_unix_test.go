//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// A foregroundStack is a `paddock up`, with its stdout and stderr as one.
type foregroundStack struct {
	t     *testing.T
	cmd   *exec.Cmd
	pipe  io.Closer
	out   *bufio.Reader
	shown string
}

func (p *paddock) upInForeground(flags ...string) *foregroundStack {
	cmd := p.command(append([]string{"up"}, flags...)...)
	pipe, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return &foregroundStack{t: p.t, cmd: cmd, pipe: pipe, out: bufio.NewReader(pipe)}
}

// await reads until each text has been shown that many times.
func (f *foregroundStack) await(times int, texts ...string) {
	f.t.Helper()
	for _, text := range texts {
		for strings.Count(f.shown, text) < times {
			line, err := f.out.ReadString('\n')
			f.shown += line
			if err != nil {
				f.t.Fatalf("want %q, in:\n%s", text, f.shown)
			}
		}
	}
}

func (f *foregroundStack) signal(sig syscall.Signal) {
	if err := f.cmd.Process.Signal(sig); err != nil {
		f.t.Fatal(err)
	}
}

// end reads the rest, and returns the exit status as a shell would give it.
func (f *foregroundStack) end() int {
	rest, _ := io.ReadAll(f.out)
	f.shown += string(rest)
	status := exitOf(f.cmd)
	if wait := f.cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return status
}

// politeStack has two services that note their ends in the file "downs".
const politeStack = `processes:
  db:
    command: trap 'echo db >>downs; printf flushed; exit' TERM; echo accepting; sleep 120 & wait
    ready_log_line: accepting
  api:
    command: trap 'sleep 0.2; echo api >>downs; echo drained; exit' TERM; echo serving; sleep 120 & wait
    depends_on:
      db: {condition: process_log_ready}
`

func TestStackEndsInOrderWithItsForeground(t *testing.T) {
	testkit.Need(t, "bash")
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			p := newPaddock(t)
			p.write("process-compose.yaml", politeStack)
			up := p.upInForeground()
			up.await(1, "db  | accepting\n", "api | serving\n")
			up.signal(sig)
			if status := up.end(); status != 128+int(sig) {
				t.Errorf("status %d, after:\n%s", status, up.shown)
			}
			if sig == syscall.SIGHUP {
				testkit.Eventually(t, "db has ended", func() bool { return !p.session("db").Live })
			} else if !regexp.MustCompile(`(?s)db  \| flushed\n.*paddock: db: stopped`).MatchString(up.shown) || !strings.Contains(up.shown, "api | drained\n") {
				t.Errorf("want the last lines, in:\n%s", up.shown)
			}
			if got := p.fileText("downs"); got != "api\ndb\n" {
				t.Errorf("they ended in the order %q", got)
			}
		})
	}
}

func TestSecondInterruptKillsTheStack(t *testing.T) {
	p := newPaddock(t)
	deaf := testkit.NewChild(t, "deaf")
	p.compose(args{"deaf": helperService([]string{"catch", "hold", string(deaf), "print", "up", "sleep"},
		"shutdown", args{"signal": int(syscall.SIGINT), "timeout_seconds": 3600})})
	up := p.upInForeground()
	up.await(1, "deaf | up")
	up.signal(syscall.SIGINT)
	up.await(1, "deaf | caught", "Ctrl-C again")
	up.signal(syscall.SIGINT)
	// A helper that nobody kills exits with 99 in the end.
	if status := up.end(); status != 130 || deaf.Alive() || strings.Contains(up.shown, "exit=99") {
		t.Errorf("status %d, alive %v, after:\n%s", status, deaf.Alive(), up.shown)
	}
}

func TestStackEndsWhenItsReaderLeaves(t *testing.T) {
	p := newPaddock(t)
	child := testkit.NewChild(t, "talker")
	p.compose(args{"talker": helperService([]string{"hold", string(child), "print", "first", "await", "cue", "print", "second", "sleep"})})
	up := p.upInForeground()
	up.await(1, "first")
	_ = up.pipe.Close()
	p.write("cue", "")
	up.end()
	testkit.Eventually(t, "the service has gone", func() bool { return !child.Alive() })
}

func TestForegroundShowsAServiceThatComesBack(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{
		"cache": helperService([]string{"print", "warm", "fail-until", "starts", "2", "sleep"}),
		"api":   helperService([]string{"sleep"}),
		"mail":  helperService([]string{"sleep"}, "depends_on", after("cache", "process_completed_successfully")),
	})
	up := p.upInForeground()
	up.await(1, "cache | warm\npaddock: ", "cache: done exit=1", "mail: skipped (needs cache")
	p.cli("reset", "cache")
	up.await(2, "cache | warm\n")
	p.cli("down")
	if up.end(); strings.Count(up.shown, "cache | warm\n") != 2 || strings.Count(up.shown, "cache: stopped") != 1 {
		t.Errorf("want each line and end once, in:\n%s", up.shown)
	}
}

func TestForegroundExitsAsTheServiceThatEndsItsStack(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{
		"db":    helperService([]string{"sleep"}),
		"tests": helperService([]string{"seq", "20000", "exit", "7"}, "availability", args{"exit_on_end": true}, "depends_on", after("db", "process_started")),
	})
	var want strings.Builder
	for n := range 20000 {
		fmt.Fprintln(&want, "tests |", n+1)
	}
	p.cli("up").want(t, 7, want.String(), "db: stopped", "the end of tests has brought the stack down")
}

func TestDownEndsAProcfilesRunaways(t *testing.T) {
	p := newPaddock(t)
	runaways := testkit.NewRunaways(t)
	p.write("wild.sh", runaways.Script)
	p.write("Procfile", "wild: bash wild.sh\n")
	p.agent().call("up", args{"wait_s": long}).is("state=ready")
	runaways.AwaitStart(t)
	if r := p.cli("down", "--grace", "0.1"); r.status != 0 {
		t.Errorf("%+v", r)
	}
	runaways.AssertGone(t)
}

func TestTwoWorktreesRunSideBySide(t *testing.T) {
	p := newPaddock(t)
	first := unusedPort(t)
	var agents []*agent
	var ports []int
	for _, name := range []string{"main", "feature"} {
		tree := *p
		tree.folder = filepath.Join(p.folder, name)
		tree.write(".git", "gitdir: elsewhere\n")
		tree.write(".env", fmt.Sprintf("PORT=%d\n", first))
		tree.write("Procfile", "web: "+testkit.Quote(testkit.Helper("env", "PORT", "listen"))+" $PORT print up sleep\n")
		a := tree.agent()
		a.call("up", args{"wait_s": long}).is("state=ready")
		port, _ := strconv.Atoi(strings.Fields(a.call("read", args{"id": "web", "until": "up", "wait_s": long}).is("matched=true").out)[0])
		agents, ports = append(agents, a), append(ports, port)
	}
	if ports[0] == ports[1] || !listens(ports[0]) || !listens(ports[1]) {
		t.Fatalf("ports %v", ports)
	}
	agents[0].call("stop", args{"id": "*"}).is("")
	if listens(ports[0]) || !listens(ports[1]) {
		t.Error("stop must end its own worktree's server, and only that")
	}
}

func TestStackOnARemoteHost(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	far := p.another()
	p.configure(hostEntry("box", far.proxyArgv()...))
	far.write("process-compose.yaml", politeStack)
	a := p.agent()
	a.call("up", args{"host": "box", "cwd": far.folder, "wait_s": long}).is("state=ready").has("box:db: ready")
	a.call("read", args{"id": "box:api", "until": "serving", "wait_s": long}).is("matched=true")
	if r := p.cli("down", "--host", "box", "-C", far.folder); r.status != 0 || far.fileText("downs") != "api\ndb\n" {
		t.Fatalf("%+v, and they ended in the order %q", r, far.fileText("downs"))
	}

	up := p.upInForeground("--host", "box", "-C", far.folder)
	up.await(1, "api | serving\n")
	up.signal(syscall.SIGTERM)
	if status := up.end(); status != 143 || !strings.Contains(up.shown, "| flushed") || far.fileText("downs") != "api\ndb\napi\ndb\n" {
		t.Errorf("status %d, after:\n%s", status, up.shown)
	}
	if p.daemonPID() != 0 {
		t.Error("remote calls started a daemon here")
	}
}

func TestUpDoesNotCallASuspendedServiceReady(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"api": helperService([]string{"print", "serving", "sleep"}, "ready_log_line", "serving")})
	a := p.agent()
	a.call("up", args{"wait_s": long}).is("state=ready")
	a.call("signal", args{"id": "api", "signal": "STOP"})
	testkit.Eventually(t, "api is suspended", func() bool { return p.session("api").Suspended })
	a.call("up", args{"wait_s": long}).is("state=running").prints("api: suspended (unchanged; signal CONT resumes it)")
	a.call("signal", args{"id": "api", "signal": "CONT"})
	a.call("up", args{"wait_s": long}).is("state=ready").prints("api: ready (unchanged)")
}

func TestUpInTheForegroundEndsOnlyWhatItAskedFor(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newPaddock(t)
			p.compose(args{
				"db": servingService(), "cache": servingService(),
				"a": servingService("depends_on", args{"db": args{}, "cache": args{}}),
				"b": servingService("depends_on", args{"db": args{}}),
			})
			p.cli("up", "-d")
			up := p.upInForeground("a")
			up.await(3, "| serving")
			_ = up.cmd.Process.Signal(signal)
			exitOf(up.cmd)
			testkit.Eventually(t, "a and cache end", func() bool { return !p.session("a").Live && !p.session("cache").Live })
			if !p.session("b").Live || !p.session("db").Live {
				t.Fatal("b and what it needs must stay")
			}
			if r := p.cli("down", "b"); !strings.HasPrefix(r.stdout, "b: stopped") || p.session("db").Live {
				t.Errorf("%+v", r)
			}
		})
	}
}
