package e2e

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

// startService starts a service that takes the steps of testkit.Helper.
func (a *agent) startService(name string, steps ...string) reply {
	a.t.Helper()
	return a.call("run", args{"name": name, "argv": testkit.Helper(steps...), "background": true}).is("")
}

// startService is agent.startService from the command line, so that no agent has read the service.
func (p *paddock) startService(name, until string, steps ...string) {
	p.t.Helper()
	if r := p.cli(append([]string{"run", "-d", "--name", name, "--until", until, "--"}, testkit.Helper(steps...)...)...); r.status != 0 {
		p.t.Fatalf("%s: %+v", name, r)
	}
}

func (p *paddock) gate(name string) string { return filepath.Join(p.folder, name) }

func (p *paddock) expect(status int, stdout string, arguments ...string) result {
	p.t.Helper()
	r := p.cli(arguments...)
	if r.status != status || r.stdout != stdout {
		p.t.Fatalf("%v: want status %d and stdout %q, got %+v", arguments, status, stdout, r)
	}
	return r
}

func TestReadOfSeveralWaitsForTheFirst(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("read", args{"id": "*"}).is("state=done").has("no service")
	a.startService("quiet", "await", p.gate("ask"), "ask", "Name? ", "sleep")
	a.startService("noisy", "await", p.gate("print"), "warn", "error: oven cold", "await", p.gate("exit"), "exit", "3")
	a.call("read", args{"id": "quiet, noisy"}).is("state=running id=").prints("")
	a.call("read", args{"id": "quiet,nosuch"}).isRefused(`"nosuch"`)

	p.write("print", "")
	a.call("read", args{"id": "quiet,noisy", "until": "cold\n", "wait_s": long}).is("name=noisy matched=true").prints("error: oven cold")
	a.call("read", args{"id": "*"}).prints("")
	for _, selection := range []args{{"tail": 1}, {"grep": "oven"}, {"from": 1, "lines": 1}, {"from": 1, "stream": "stderr"}, {"view": "summary"}} {
		a.call("read", with(selection, []any{"id", "*"})).has("name=noisy", "oven cold")
	}
	a.call("read", args{"id": "*", "view": "screen"}).is("name=noisy cursor=2,1").prints("error: oven cold")

	p.write("exit", "")
	a.call("read", args{"id": "*", "wait_s": long}).is("name=noisy state=done exit=3")
	p.write("ask", "")
	a.call("read", args{"id": "*", "wait_s": long, "until": "Name"}).is("name=quiet matched=true").lacks("noisy")
	p.agent().call("read", args{"id": "*"}).is("name=noisy exit=3").has("oven cold", "name=quiet")
}

func TestAnEndToldAsNewsEndsNoWait(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.startService("cache", "await", p.gate("exit"), "exit", "3")
	a.startService("web", "await", p.gate("print"), "print", "served", "sleep")
	p.write("exit", "")
	p.expect(3, "", "wait", "cache")
	a.call("list", nil)
	defer time.AfterFunc(200*time.Millisecond, func() { p.write("print", "") }).Stop()
	a.call("read", args{"id": "*", "until": "served", "wait_s": long}).is("name=web matched=true").has("name=cache state=done exit=3")
}

func TestAnExactNameWinsOverAListAndAStar(t *testing.T) {
	p := newPaddock(t)
	for _, name := range []string{"a", "b", "a,b", "*"} {
		p.startService(name, "is", "print", "is "+name, "sleep")
	}
	a := p.agent()
	a.call("read", args{"id": "a,b"}).is("name=").prints("is a,b")
	a.call("stop", args{"id": "*", "grace_s": 0}).is("name= state=stopped")
	a.call("stop", args{"id": "a,nosuch"}).isRefused("nosuch")
	a.call("signal", args{"id": "b,a,b", "signal": "KILL"}).is("name=b").has("name=a ").lacks("a,b")
	if r := p.expect(0, "", "stop", "--all", "--grace", "0"); !strings.Contains(r.stderr, "name=a,b state=stopped") {
		t.Errorf("%+v", r)
	}
}

func TestStarSparesWhatIsNoService(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("run", args{"name": "build", "argv": testkit.Helper("sleep"), "wait_s": 0})
	a.startService("one", "sleep")
	a.startService("two", "sleep")
	a.call("stop", args{"id": "*", "grace_s": 0}).is("name=one state=stopped").has("name=two state=stopped").lacks("build")
	a.call("read", args{"id": "build"}).is("state=running")
	a.call("stop", args{"id": "*"}).has("no service")
	a.call("signal", args{"id": "one,two", "signal": "KILL"}).isRefused("no process")
	a.call("signal", args{"id": "build,two", "signal": "KILL"}).is("name=two").has("warning=", "name=build")
}

func TestBlocksShareAReplyAndLoseNothing(t *testing.T) {
	const budget, services = 3000, 8
	p := newPaddock(t)
	p.configure(fmt.Sprint("reply_bytes = ", budget))
	for i := range services {
		p.startService(fmt.Sprint("s", i), "^2000\n", "seq", "2000", "sleep")
	}
	a := p.agent()
	cancelled, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := a.CallTool(cancelled, &mcp.CallToolParams{Name: "read", Arguments: args{"id": "*", "until": "never", "wait_s": long}}); err == nil {
		t.Fatal("the call was not cancelled")
	}
	for _, selection := range []args{{}, {"grep": "1"}, {"from": 1}} {
		var all string
		for next := []string{"", "*"}; next != nil; {
			r := a.call("read", with(selection, []any{"id", next[1]})).is("")
			if len(r.text) > budget {
				r.fail("want at most %d bytes, got %d", budget, len(r.text))
			}
			all += r.text + "\n"
			next = regexp.MustCompile(`did not fit.*read id=(\S+)`).FindStringSubmatch(r.text)
		}
		notes := regexp.MustCompile(`read id=(\w+) from=(\d+)`).FindAllStringSubmatch(all, -1)
		if len(notes) != services {
			t.Fatalf("%v: want a note from each service, in:\n%s", selection, all)
		}
		a.call("read", args{"id": notes[0][1], "from": notes[0][2], "lines": 1}).prints(notes[0][2])
	}
	a.call("read", args{"id": "*"}).is("id=").prints("")
}

func listenOnLoopback(t *testing.T, port int) (net.Listener, int) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func TestReadWaitsForTheSessionsOwnPort(t *testing.T) {
	testkit.SkipUnderWine(t, "the TCP table names no owners")
	p := newPaddock(t)
	a := p.agent()
	foreign, port := listenOnLoopback(t, 0)
	a.startService("other", "sleep")
	a.startService("web", "await", p.gate("listen"), "listen", strconv.Itoa(port), "sleep")
	a.call("read", args{"id": "web", "until_port": port, "wait_s": 0.1}).is("matched=")
	p.expect(0, "", "wait", "web", "--until-port", strconv.Itoa(port)) // The first release took any listener.
	_ = foreign.Close()
	p.write("listen", "")
	a.call("read", args{"id": "*", "until_port": port, "wait_s": long}).is("name=web matched=true").lacks("other")
	a.call("read", args{"id": "web", "until_port": port}).is("matched=true")
	p.expect(0, "", "wait", "web", "--until-port", strconv.Itoa(port))
	p.expect(75, "", "wait", "other", "--until-port", strconv.Itoa(port), "--wait", "0.1")
}

func TestASearchSaysWhereTheLatestRunBegins(t *testing.T) {
	a := newPaddock(t).agent()
	a.call("run", args{"name": "web", "argv": testkit.Helper("print", "error: port taken")}).is("exit=0")
	a.call("read", args{"id": "web", "grep": "error"}).is("hint=")
	a.call("manage", args{"id": "web", "action": "reset"})
	a.call("read", args{"id": "web", "wait_s": long})
	a.call("read", args{"id": "web", "grep": "error"}).has("1:error", "3:error", "the latest run begins at line 3")
	a.call("read", args{"id": "web", "view": "summary"}).has("the latest run begins at line 3")
	a.call("read", args{"id": "web", "grep": "error", "from": 3}).is("hint=").prints("3:error: port taken")
}

func TestCommandsTakeSeveralSessions(t *testing.T) {
	p := newPaddock(t)
	p.startService("db", "up", "print", "up", "await", p.gate("db"), "exit", "0")
	p.startService("worker", "two", "print", "one", "print", "two", "await", p.gate("worker"), "exit", "4")
	p.expect(0, "db     | up\nworker | one\nworker | two\n", "logs", "db", "worker")
	p.expect(0, "db     | up\nworker | two\n", "logs", "*", "--tail", "1")
	var line struct {
		Name, Text string
		Line       int
	}
	p.json(&line, "logs", "db,worker", "--grep", "two", "--json")
	if line.Name != "worker" || line.Text != "two" || line.Line != 2 {
		t.Errorf("got %+v", line)
	}
	p.expect(125, "", "logs", "db", "nosuch")

	p.expect(75, "", "wait", "db", "worker", "--wait", "0")
	p.expect(0, "", "wait", "db", "worker", "--until", "two")
	p.expect(75, "", "wait", "db", "worker", "--until", "two", "--all", "--wait", "0.1")
	p.write("db", "")
	p.expect(0, "", "wait", "worker", "db")
	p.write("worker", "")
	p.expect(4, "", "wait", "db", "worker", "--all")
	var first api.Reply
	p.json(&first, "wait", "*", "--json")
	if first.Name != "worker" || len(first.Blocks) != 1 {
		t.Errorf("got %+v", first)
	}

	p.startService("a", "up", "print", "up", "sleep")
	p.startService("b", "up", "print", "up", "sleep")
	r := p.expect(125, "", "stop", "a", "nosuch", "b", "--grace", "0")
	if strings.Count(r.stderr, "state=stopped") != 2 || strings.Contains(r.stderr, "name=") {
		t.Errorf("%+v", r)
	}
}

func TestLogsFollowSeveralAcrossAReset(t *testing.T) {
	p := newPaddock(t)
	p.startService("a", "first", "print", "first", "sleep")
	follow := p.command("logs", "-f", "*")
	out, err := follow.StdoutPipe()
	if err != nil || follow.Start() != nil {
		t.Fatal("cannot follow", err)
	}
	lines := bufio.NewScanner(out)
	await := func(want string) {
		t.Helper()
		for lines.Scan() {
			if lines.Text() == want {
				return
			}
		}
		t.Fatalf("the line %q never came", want)
	}
	await("a | first")
	p.cli("reset", "a")
	await("a | first")
	p.startService("late", "Name", "print", "second", "ask", "Name?", "sleep")
	await("late | second")
	p.expect(0, "", "stop", "--all", "--grace", "0")
	await("late | Name?")
	if status := exitOf(follow); status != 0 {
		t.Errorf("status %d", status)
	}
}
