package e2e

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

// serve starts a service that says "up" and then takes the steps.
func (a *agent) serve(name string, steps []string, more ...any) reply {
	a.t.Helper()
	argv := testkit.Helper(append([]string{"print", "up"}, steps...)...)
	return a.call("run", with(args{"name": name, "argv": argv, "background": true, "until": "up", "wait_s": long}, more)).is("matched=true")
}

// doomed returns the steps of a service that exits with 3 when end is called. That
// returns once it has.
func (p *paddock) doomed(name string) (steps []string, end func()) {
	trigger := filepath.Join(p.folder, name+".end")
	return []string{"await", trigger, "exit", "3"}, func() {
		p.t.Helper()
		p.write(trigger, "")
		if r := p.cli("wait", name, "--until", "never"); !strings.Contains(r.stderr, "exit=3") {
			p.t.Fatalf("waiting for %s: %+v", name, r)
		}
	}
}

func (r reply) bringsNews(want string) reply {
	r.t.Helper()
	if r.status["news"] != want {
		r.fail("want the news %q", want)
	}
	return r
}

// awaitNews is for news that no call can wait for: that of another daemon, or a question.
func (a *agent) awaitNews(want string) {
	a.t.Helper()
	var r reply
	testkit.Eventually(a.t, "the news "+want, func() bool {
		r = a.call("list", nil)
		return r.status["news"] != ""
	})
	r.bringsNews(want)
	a.call("list", nil).bringsNews("")
}

func TestNewsComesOnceInAnyReply(t *testing.T) {
	p := newPaddock(t)
	a, stranger := p.agent(), p.agent()
	for name, next := range map[string]func() reply{
		"run":      func() reply { return a.call("run", args{"argv": testkit.Helper("print", "pear")}).prints("pear") },
		"list":     func() reply { return a.call("list", nil).has("presets") },
		"refusal":  func() reply { return a.call("read", args{"id": "nosuch"}) },
		"argument": func() reply { return a.call("read", args{"nosuch": 1}) },
	} {
		steps, end := p.doomed(name)
		a.serve(name, steps).bringsNews("")
		end()
		if name == "argument" { // This call never reaches the daemon.
			testkit.Eventually(t, "the news", func() bool { return next().status["news"] == "argument: exit 3" })
		} else {
			next().bringsNews(name + ": exit 3")
		}
		next().bringsNews("")
	}
	stranger.call("list", nil).bringsNews("")
}

func TestNewsComesOnceAmongParallelCalls(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	steps, end := p.doomed("cache")
	a.serve("cache", steps)
	end()
	heard := make([]string, 8)
	var calls sync.WaitGroup
	for i := range heard {
		calls.Go(func() { heard[i] = a.call("list", nil).status["news"] })
	}
	calls.Wait()
	if strings.Join(heard, "") != "cache: exit 3" {
		t.Errorf("the calls heard %q", heard)
	}
}

func TestNewsIsNotWhatAClientDidOrIsTold(t *testing.T) {
	p := newPaddock(t)
	a, reader := p.agent(), p.agent()
	a.serve("web", []string{"sleep"})
	reader.call("read", args{"id": "web"}).bringsNews("")

	a.call("manage", args{"id": "web", "action": "reset"}).is("restarted=true").bringsNews("")
	reader.call("list", nil).bringsNews("web: restarted")
	a.call("stop", args{"id": "web"}).is("state=stopped").bringsNews("")
	reader.call("list", nil).bringsNews("web: stopped")

	steps, end := p.doomed("cache")
	a.serve("cache", steps).bringsNews("")
	end()
	a.call("read", args{"id": "cache"}).is("exit=3").bringsNews("")

	a.serve("db", []string{"sleep"}).bringsNews("")
	a.call("signal", args{"id": "db", "signal": "KILL"}).bringsNews("")
	p.cli("wait", "db")
	a.call("list", nil).bringsNews("")

	a.call("run", args{"name": "job", "argv": testkit.Helper("sleep"), "wait_s": 0})
	p.cli("stop", "job")
	a.call("list", nil).bringsNews("") // It was no service.
}

func TestNewsOfRestartsAndTimeouts(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	trigger := filepath.Join(p.folder, "go")
	a.serve("web", []string{"await", trigger, "fail-until", filepath.Join(p.folder, "runs"), "4", "print", "steady", "sleep"}, "restart", "on-failure")
	p.write(trigger, "")
	p.cli("wait", "web", "--until", "steady")
	a.call("list", nil).bringsNews("web: restarted (3 restarts in all)")

	// On a slow machine the run's own reply tells of the timeout. Either way it is told once.
	started := a.call("run", args{"name": "slow", "argv": testkit.Helper("sleep"), "background": true, "timeout_s": 0.3})
	p.cli("wait", "slow")
	if told := started.text + a.call("list", nil).status["news"]; strings.Count(told, "timeout") != 1 {
		t.Errorf("the client was told %q", told)
	}
}

func TestNewsOutlastsACancelledCall(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	steps, end := p.doomed("cache")
	a.serve("cache", steps)
	ctx, cancel := context.WithCancel(t.Context())
	var call sync.WaitGroup
	call.Go(func() {
		_, _ = a.CallTool(ctx, &mcp.CallToolParams{Name: "run", Arguments: args{"name": "job", "argv": testkit.Helper("sleep"), "wait_s": long}})
	})
	testkit.Eventually(t, "the call to begin", func() bool { return p.cli("info", "job").status == 0 })
	end()
	cancel()
	call.Wait()
	a.awaitNews("cache: exit 3")
}

func TestNewsOfASessionThatItsDaemonLost(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.serve("web", []string{"sleep"})
	p.kill(p.daemonPID())
	a.awaitNews("web: lost")
}

func TestNewsWhileFollowingSeveralLogs(t *testing.T) {
	p := newPaddock(t)
	steps, end := p.doomed("cache")
	a := p.agent()
	a.serve("cache", steps)
	a.serve("web", []string{"sleep"})
	var stderr strings.Builder
	logs := p.command("logs", "-f", "cache", "web")
	logs.Stderr = &stderr
	stdout, err := logs.StdoutPipe()
	if err := errors.Join(err, logs.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	lines.Scan()
	end()
	p.cli("stop", "web")
	_, _ = io.Copy(io.Discard, stdout)
	if err := logs.Wait(); err != nil || strings.Count(stderr.String(), "cache: exit 3") != 1 || strings.Count(stderr.String(), "web: stopped") != 1 {
		t.Errorf("%v: %s", err, &stderr)
	}
}

func TestAnAgentThatHasLeftCostsNoGoroutines(t *testing.T) {
	p := newPaddock(t)
	goroutines := func() int {
		var status api.Welcome
		p.json(&status, "daemon", "status", "--json")
		return status.Goroutines
	}
	p.cli("ls")
	const services = 12
	fresh, a := goroutines(), p.agent("--linger", "0")
	for i := range services {
		a.startService(strconv.Itoa(i), "sleep")
	}
	_ = a.Close()
	testkit.Eventually(t, "nothing follows its services", func() bool { return goroutines() < fresh+services/2 })
}
