package e2e

import (
	"bufio"
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/internal/api"

	"github.com/paddock/paddock/internal/testkit"
)

// The daemon is killed as soon as it has answered, well before a log's own timer
// would write anything out.
func TestWhatWasRepliedIsOnDisk(t *testing.T) {
	for name, read := range map[string]args{
		"unread": {}, "page": {"from": 1}, "tail": {"tail": 1}, "grep": {"grep": "broke"},
		"summary": {"view": "summary"}, "screen": {"view": "screen"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaddock(t)
			a := p.agent()
			trigger := filepath.Join(t.TempDir(), "go")
			id := a.call("run", args{"argv": testkit.Helper("await", trigger, "print", "error: it broke", "sleep"), "background": true}).id
			pid := p.daemonPID()
			p.write(trigger, "")
			a.call("read", with(read, []any{"id", id, "until", "broke", "wait_s", long})).has("it broke")
			p.killDaemonAt(pid)
			a.call("read", args{"id": id, "from": 1}).is("state=lost").prints("error: it broke")
		})
	}
}

func TestWhatWasStreamedIsOnDisk(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	trigger := filepath.Join(t.TempDir(), "go")
	id := a.call("run", args{"argv": testkit.Helper("print", "first", "await", trigger, "print", "second", "sleep"), "background": true}).id
	pid := p.daemonPID()
	follower := p.command("logs", "-f", id)
	follower.Stdout = nil
	out, err := follower.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = follower.Process.Kill()
		_ = follower.Wait()
	}()
	lines := bufio.NewScanner(out)
	if !lines.Scan() || lines.Text() != "first" {
		t.Fatalf("the first line is %q", lines.Text())
	}
	p.write(trigger, "")
	if !lines.Scan() || lines.Text() != "second" {
		t.Fatalf("the second line is %q", lines.Text())
	}
	p.killDaemonAt(pid)
	a.call("read", args{"id": id, "from": 1}).is("state=lost").prints("first\nsecond")
}

func TestLatestOutputOutlivesTheDaemon(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	a := p.agent()
	command := a.play("print", "from the command").id
	pid := p.daemonPID()
	a.eval("python", "print('earlier')")
	python := a.eval("python", "print('from the REPL')").id
	p.killDaemonAt(pid)
	c := p.apiClient()
	for id, want := range map[string]string{command: "from the command\n", python: "from the REPL\n"} {
		reply, err := c.Read(t.Context(), api.ReadRequest{Target: api.Target{ID: id}, Latest: true}, nil)
		if err != nil || reply.Output != want || reply.State != api.Done {
			t.Errorf("want %q, got %+v, %v", want, reply, err)
		}
	}
}

func TestFailedRevivalLeavesAUsableREPL(t *testing.T) {
	testkit.Need(t, "python3")
	a := newPaddock(t).agent()
	id := a.eval("python", "import os; os._exit(0)", "session", "py").is("state=exited").id
	a.eval("python", "1", "session", "py", "cwd", "no-such-folder").isRefused("no-such-folder")
	a.eval("python", "print('pear')", "session", "py").is("exit=0 restarted=true id=" + id).prints("pear")
}

func TestWhatAForegroundRunPrintedIsOnDisk(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("list", args{})
	pid := p.daemonPID()
	run := p.command(append([]string{"run", "--name", "job", "--"}, testkit.Helper("print", "seen", "sleep")...)...)
	run.Stdout = nil
	out, err := run.StdoutPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if lines := bufio.NewScanner(out); !lines.Scan() || lines.Text() != "seen" {
		t.Errorf("the first line is %q", lines.Text())
	}
	p.killDaemonAt(pid)
	exitOf(run)
	a.call("read", args{"id": "job", "from": 1}).is("state=lost").prints("seen")
}
