package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

func TestTwentyClientsStartOneDaemon(t *testing.T) {
	p := newPaddock(t)
	p.home = filepath.Join(p.home, "with spaces", strings.Repeat("long", 20))
	p.env = append(p.env, "PADDOCK_HOME="+p.home)
	results := make([]result, 20)
	var racing sync.WaitGroup
	for i := range results {
		racing.Go(func() { results[i] = p.cli("ls") })
	}
	racing.Wait()
	if i := slices.IndexFunc(results, func(r result) bool { return r.status != 0 }); i >= 0 {
		t.Errorf("%+v", results[i])
	}
	dir, _ := config.Home(p.home).Run()
	if log, _ := os.ReadFile(filepath.Join(dir, api.DaemonLog)); strings.Count(string(log), "\n") != 1 || !strings.Contains(string(log), "listening") {
		t.Errorf("the daemons' log:\n%s", log)
	}
}

// A client that is killed while it starts a daemon lets the next client start a second.
func TestASecondDaemonYieldsToTheFirst(t *testing.T) {
	p := newPaddock(t)
	p.cli("ls")
	first := p.daemonPID()
	if r := p.cli("daemon", "serve"); r.status != 0 || strings.TrimSpace(r.stdout) != api.DaemonReady {
		t.Errorf("its client is told %+v", r)
	}
	if now := p.daemonPID(); now != first {
		t.Errorf("daemon %d has taken the place of %d", now, first)
	}
}

func (p *paddock) killDaemonAt(pid int) {
	p.kill(pid)
	testkit.Eventually(p.t, "the daemon has gone", func() bool { return p.daemonPID() != pid })
}

func TestClientsReconnectAndRecordsRemain(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	a := p.agent()
	done := a.play("print", "kept", "exit", "3").id
	live := a.call("run", args{"argv": testkit.Helper("print", "last words", "sleep"), "background": true, "until": "words"}).id
	own := a.eval("python", "x = 1").id
	b := p.agent()
	b.eval("python", "x = 1", "session", "shared")
	p.killDaemonAt(p.daemonPID())
	a.call("read", args{"id": done, "from": 1}).is("state=done exit=3").prints("kept")
	a.call("read", args{"id": live, "from": 1}).is("state=lost").prints("last words")
	a.eval("python", "'x' in dir()").is("restarted=true id=" + own).prints("False")
	a.eval("python", "1", "session", "shared").is("restarted=true")
	b.eval("python", "1", "session", "shared").is("restarted=true")
	b.eval("python", "1", "session", "shared").is("restarted=")
}

func TestWhoseREPLIsWhose(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	p.env = append(p.env, "WHO=first")
	first := p.agent("--linger", "0")
	p.env = append(p.env, "WHO=second")
	second := p.agent()
	const who = "import os; print(os.environ['WHO'], 'mine' in dir()); mine = 1"
	own := first.eval("python", who).prints("first False").id
	second.eval("python", who).prints("second False")
	first.eval("python", who, "session", "shared").prints("first False")
	second.call("eval", args{"session": "shared", "code": who}).prints("first True")
	kept := first.call("run", args{"argv": testkit.Helper("sleep"), "background": true, "keep": true}).id
	p.kill(first.cmd.Process.Pid)
	if r := p.cli("wait", own, "--until", "never"); !strings.Contains(r.stderr, "state=stopped") {
		t.Errorf("%+v", r)
	}
	second.call("read", args{"id": kept}).is("state=running")
	second.call("eval", args{"session": "shared", "code": "mine"}).is("restarted=").prints("1")
}

func TestAnotherProtocol(t *testing.T) {
	p := newPaddock(t)
	id := strings.TrimSpace(p.cli(append([]string{"run", "-d", "--"}, testkit.Helper("sleep")...)...).stdout)
	pid := p.daemonPID()
	other := client.Local{Home: config.Home(p.home), Build: api.Build{Version: "v0.0.0-other", Protocol: 99, Date: time.Now().AddDate(100, 0, 0)}}
	if _, _, err := other.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "v0.0.0-other with protocol 99") || !strings.Contains(err.Error(), "daemon stop") {
		t.Errorf("a busy daemon gave %v", err)
	}
	if w, err := other.Status(t.Context()); err != nil || w.PID != pid || w.Sessions != 1 {
		t.Errorf("status across protocols: %+v, %v", w, err)
	}
	// Once it is idle it makes way. Greet by hand, since this is no paddock to start.
	p.cli("stop", id)
	testkit.Eventually(t, "the idle daemon leaves", func() bool { return leavesFor(t, other) })
	if p.cli("ls"); p.daemonPID() == pid || p.daemonPID() == 0 {
		t.Error("no new daemon took over")
	}
	if _, err := other.Stop(t.Context()); err != nil || p.daemonPID() != 0 {
		t.Errorf("stop across protocols: %v", err)
	}
}

func leavesFor(t *testing.T, l client.Local) bool {
	dir, _ := l.Home.Run()
	conn, err := platform.Dial(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var w api.Welcome
	err = api.WriteLine(conn, api.Greeting{Build: l.Build, Replace: true})
	if err == nil {
		_, err = api.ReadLine(conn, &w)
	}
	return err == nil && w.Leaving
}
