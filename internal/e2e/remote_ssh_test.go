//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func (a *agent) begin(tool string, arguments args) <-chan reply {
	replied := make(chan reply, 1)
	go func() { replied <- a.call(tool, arguments) }()
	return replied
}

func TestSSHKeepsStateAcrossADrop(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	h := p.sshHost()
	p.env = append(p.env, "ONLY_HERE=1")
	a := p.agent()
	repl := a.eval("python", "import os; x = 41", "host", h.url).is("exit=0").has("[id=" + h.url + ":")
	a.eval("python", "print(os.getcwd(), os.getenv('SIDE'), os.getenv('ONLY_HERE'))", "host", h.url).prints(h.userHome + " far None")
	if h.logins() != 1 {
		t.Errorf("two calls took %d logins", h.logins())
	}
	h.cut()
	a.call("read", args{"id": repl.id}).is("state=idle").prints("")
	a.eval("python", "x + 1", "host", h.url).is("restarted= id=" + repl.id).prints("42")

	// The far daemon carries this out and writes the reply, which never arrives.
	h.mute.Store(true)
	lost := a.begin("eval", args{"session": repl.id, "code": "x += 1; print('now', x); 1/0", "wait_s": long})
	farID := strings.TrimPrefix(repl.id, h.url+":")
	testkit.Eventually(t, "the code has run", func() bool { return strings.Contains(h.cli("logs", farID).stdout, "now") })
	h.cli("wait", farID)
	h.cut()
	(<-lost).isRefused("not known whether", "not repeated")
	a.call("read", args{"id": repl.id}).is("state=done exit=1").has("\nnow 42\n", "ZeroDivisionError")
	a.call("read", args{"id": repl.id}).is("state=idle").prints("")
	a.eval("python", "x", "host", h.url).prints("42")
}

func TestSSHTimeoutWhileTheLinkIsDown(t *testing.T) {
	p := newPaddock(t)
	h := p.sshHost()
	a := p.agent()
	child, cue := testkit.NewChild(t, "child"), filepath.Join(p.folder, "cue")
	script := `"$@" hold "$CHILD" sleep & "$@" print before await "$CUE" print meanwhile sleep`
	job := a.call("run", args{
		"host": h.url, "argv": append([]string{"sh", "-c", script, "sh"}, testkit.Helper()...), "env": args{"CHILD": string(child), "CUE": cue},
		"timeout_s": 8, "until": "before\n",
	}).is("state=running").prints("before")
	h.down.Store(true)
	h.cut()
	p.write(cue, "")
	a.call("read", args{"id": job.id}).isRefused("cannot reach " + h.url)
	testkit.Eventually(t, "the child has started", child.Started)
	h.cli("wait", strings.TrimPrefix(job.id, h.url+":")).want(t, 124, "")
	if child.Alive() {
		t.Error("the child outlived the timeout")
	}
	h.down.Store(false)
	a.call("read", args{"id": job.id}).is("state=timeout killed=3").prints("meanwhile")
	a.call("read", args{"id": job.id}).prints("")
}

// A call that still waits on a dead connection must neither take output nor run later.
func TestSSHHalfOpenConnection(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	h := p.sshHost()
	p.configure("[hosts.box]\nssh = \"127.0.0.1\"\n")
	a := p.agent()
	cue := filepath.Join(p.folder, "cue")
	repl := a.eval("bash", "x=0", "host", "box")
	slow := a.begin("eval", args{"session": repl.id, "code": fmt.Sprintf("echo first; until [ -e '%s' ]; do sleep 0.02; done; echo second", cue), "wait_s": long})
	farID := strings.TrimPrefix(repl.id, "box:")
	h.cli("wait", farID, "--until", "first").want(t, 0, "")
	queued := a.begin("eval", args{"session": repl.id, "code": "x=1", "wait_s": long})
	a.call("list", args{"id": repl.id}).is("state=running")
	h.down.Store(true)
	h.cutNear()
	(<-slow).isRefused("not known whether")
	(<-queued).isRefused("box")
	h.down.Store(false)
	a.call("read", args{"id": repl.id}).is("state=running").prints("first")
	p.write(cue, "")
	h.cli("wait", farID).want(t, 0, "")
	a.call("read", args{"id": repl.id}).is("state=done exit=0").prints("second")
	a.call("eval", args{"session": repl.id, "code": "echo $x", "wait_s": long}).prints("0")
}

func TestSSHFailuresAreClear(t *testing.T) {
	p := newPaddock(t)
	h := p.sshHost()
	a := p.agent()
	try := func() reply { return a.call("run", args{"host": h.url, "command": "echo fine"}) }
	with := func(path, text string, words ...string) {
		t.Helper()
		before, _ := os.ReadFile(path)
		h.write(path, text)
		try().isRefused(append(words, "cannot reach "+h.url)...)
		h.write(path, string(before))
	}
	with(h.file("user.pub"), "", "Permission denied", "a key or an agent")
	with(h.file("known"), "", "Host key verification failed")
	with(h.file("login"), "PATH=/nowhere", "paddock", "not found", "Install paddock there")
	with(h.file("login"), "echo Account expired; exit 1", "Account expired")
	with(h.file("bin/paddock"), "#!/bin/sh\necho 'paddock-proxy-hello {\"daemon\":{\"version\":\"v9\",\"protocol\":99}}'; cat", "has Paddock v9 with protocol 99", "upgrade")
	with(filepath.Join(h.home, "config.toml"), "linger = 'soon'", "config.toml", "soon")
	a.call("list", args{"host": "ssh://-V"}).isRefused("ssh://[user@]name[:port]")
	p.configure(hostEntry("gone", "no-such-transport", "paddock", "proxy"))
	a.call("list", args{"host": "gone"}).isRefused("cannot reach gone", "no-such-transport")

	h.write(h.file("login"), `seq 5000; echo warning >&2; printf '\033[1mno newline'`)
	try().prints("fine")
}

func TestSSHForegroundGetsCtrlC(t *testing.T) {
	p := newPaddock(t)
	h := p.sshHost()
	child := testkit.NewChild(t, "child")
	cmd := p.command(append([]string{"run", "--host", h.url, "--"}, testkit.Helper("catch", "hold", string(child), "print", "up", "sleep")...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stdout)
	for _, want := range []string{"up\n", "caught\n", "caught\n"} {
		if line, err := lines.ReadString('\n'); line != want {
			t.Fatalf("want %q, got %q, %v", want, line, err)
		}
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) // to the whole group, as a terminal does
	}
	p.kill(cmd.Process.Pid)
	_ = cmd.Wait()
	testkit.Eventually(t, "the far command has ended with its client", func() bool { return !child.Alive() })
}

func TestSSHDropNamesTheSession(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	h := p.sshHost()
	var stderr strings.Builder
	cmd := p.command("eval", "--host", h.url, "bash", "echo up; sleep 100")
	stdout, _ := cmd.StdoutPipe()
	if cmd.Stderr = &stderr; cmd.Start() != nil {
		t.Fatal("cannot start paddock")
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	h.cut()
	_ = cmd.Wait()
	result{cmd.ProcessState.ExitCode(), line, stderr.String()}.want(t, 125, "up\n", "not repeated", "paddock logs "+h.url+":")
	p.cli("wait", h.url+":bash", "--wait", "0").want(t, 75, "", "state=running")
}

func TestSSHAttach(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	h := p.sshHost()
	a := p.agent()
	id := a.eval("python", "a = 6", "host", h.url).is("exit=0").id
	person := p.attach(id)
	person.sees("a = 6")
	person.enters("b = a * 7; b + 100")
	person.sees("142")
	h.cut()
	person.leaves(125)
	person.sees("dropped")

	person = p.attach(id)
	person.sees("142")
	person.types("\x1d")
	person.leaves(0)
	a.call("read", args{"id": id}).has("142")
	a.eval("python", "b", "host", h.url).prints("42")
}
