//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestResetOnARemoteHost(t *testing.T) {
	p := newPaddock(t)
	p.configure(hostEntry("box", p.another().proxyArgv()...))
	a := p.agent()
	id := a.call("run", args{"host": "box", "command": "echo $SIDE $MODE $LEVEL", "env": args{"MODE": "dev"}, "wait_s": long}).id
	a.reset(id, "env", args{"LEVEL": "2"}).is("restarted=true id=" + id)
	a.wantLastLines(id, "far dev 2")

	// A foreground run there gets none of the descriptors that this test may have inherited.
	p.cli("--host", "box", "run", "--name", "plain", "--", "echo", "again")
	a.reset("box:plain")
	a.wantLastLines("box:plain", "again", "[paddock: reset]", "again")

	other := a.call("run", args{"host": "box", "name": "job", "command": "true", "wait_s": long}).id
	holder := a.call("run", args{"host": "box", "name": "job", "argv": testkit.Helper("sleep"), "background": true}).id
	a.reset(other).isRefused("session "+other, "live session "+holder)
}

func TestResetKeepsTheShellTheTerminalAndTheInput(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	a := p.agent()
	sized := a.call("run", args{"command": "echo ${BASH_VERSION:+bash} $(stty size)", "shell": "bash", "tty": true, "wait_s": long})
	fed := a.call("run", args{"command": "cat", "stdin": "fig\n", "wait_s": long}).id
	a.reset(fed)
	a.wantLastLines(fed, "[paddock: reset]", "fig")
	p.cli("daemon", "stop")
	a.reset(fed).isRefused("stdin", "run it again")
	a.reset(sized.id)
	a.wantLastLines(sized.id, "[paddock: reset]", "bash 43 132")
}

func TestResetRefusesAForegroundRunWithDescriptors(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	file, err := os.Create(filepath.Join(t.TempDir(), "third"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	run := p.command("run", "--name", "tied", "--", "sh", "-c", "echo x >&3")
	run.ExtraFiles = []*os.File{file}
	if err := run.Run(); err != nil {
		t.Fatal(err)
	}
	a.reset("tied").isRefused("open files", "run it again")
}

func TestListSaysRestartingAndSuspended(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("run", args{"name": "flaky", "command": "exit 1", "restart": "always", "background": true})
	testkit.Eventually(t, "it is between two starts", func() bool {
		s := p.described("flaky")
		return s.Restarting && s.State == "running" && s.PID == 0
	})
	a.call("run", args{"name": "held", "argv": testkit.Helper("print", "up", "sleep"), "background": true, "until": "up", "wait_s": long})
	a.call("signal", args{"id": "held", "signal": "STOP"})
	testkit.Eventually(t, "it is suspended", func() bool { return p.described("held").Suspended })
	a.call("list", nil).has("running (suspended)")
	a.call("list", args{"id": "held"}).has("state=running", "(suspended)")
	a.call("signal", args{"id": "held", "signal": "CONT"})
	testkit.Eventually(t, "it runs again", func() bool { return !p.described("held").Suspended })
}

func TestResetOfAnEndedService(t *testing.T) {
	p := newPaddock(t)
	p.write(".env", "MODE=dev\n")
	p.write("process-compose.yaml", `processes:
  job:
    command: printenv MODE LEVEL; exit 1
    availability: {restart: on_failure, max_restarts: 1, backoff_seconds: 0}
`)
	a := p.agent()
	a.call("up", args{"wait_s": long})
	a.call("read", args{"id": "job", "until": "never", "wait_s": long}).is("gave_up=true restarts=1")
	a.reset("job", "env", args{"LEVEL": "2"}).is("restarted=true")
	a.call("read", args{"id": "job", "until": "never", "wait_s": long}).is("gave_up=true restarts=1").has("dev\n2\n")
	p.cli("daemon", "stop")
	a.reset("job").isRefused("run up")
}
