package e2e

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

func TestUnprivileged(t *testing.T) {
	t.Parallel()
	binary, err := built()
	if err != nil {
		t.Fatal(err)
	}
	testkit.RerunUnprivileged(t, "TestNothingEscapes|TestTimeoutEnds|TestCallersAttributes|TestConfinedFirstCaller|TestSandboxTakes", binaryVariable+"="+testkit.Share(t, binary))
}

func (p *paddock) keeperPID(id string) int {
	var s api.Session
	p.json(&s, "info", "--json", id)
	return s.Processes[0].Parent
}

func TestNothingEscapes(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(p *paddock, a *agent, id string){
		"stop": func(_ *paddock, a *agent, id string) {
			a.call("stop", args{"id": id, "grace_s": 0.1}).is("state=stopped survivors=")
		},
		"signal KILL":   func(_ *paddock, a *agent, id string) { a.call("signal", args{"id": id, "signal": "KILL"}).is("") },
		"daemon stop":   func(p *paddock, _ *agent, _ string) { p.cli("daemon", "stop") },
		"client killed": func(p *paddock, a *agent, _ string) { p.kill(a.cmd.Process.Pid) },
		"daemon killed": func(p *paddock, _ *agent, _ string) { p.kill(p.daemonPID()) },
		"keeper killed": func(p *paddock, a *agent, id string) {
			p.kill(p.keeperPID(id))
			a.call("read", args{"id": id, "wait_s": long}).is("state=done exit=137")
		},
		"daemon and keeper killed": func(p *paddock, a *agent, id string) {
			keeper, daemon := p.keeperPID(id), p.daemonPID()
			if syscall.Kill(daemon, syscall.SIGSTOP) != nil || syscall.Kill(keeper, syscall.SIGSTOP) != nil {
				p.t.Fatal("cannot hold them still")
			}
			p.kill(keeper)
			p.kill(daemon)
			a.call("read", args{"id": id}).is("state=lost") // the next daemon sweeps
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, other := newPaddock(t), newSerialPaddock(t)
			bystander, runaways := testkit.NewChild(t, "bystander"), testkit.NewRunaways(t)
			other.cli(append([]string{"run", "-d", "--"}, bystander.Argv()...)...)
			a := p.agent("--linger", "0")
			id := a.call("run", args{"command": runaways.Script, "background": true}).is("state=running").id
			runaways.AwaitStart(t)
			testkit.Eventually(t, "the bystander runs", bystander.Started)
			end(p, a, id)
			runaways.AwaitGone(t)
			if !bystander.Alive() {
				t.Error("a process outside the tree was hit")
			}
		})
	}
}

func TestTimeoutEndsARun(t *testing.T) {
	a := newPaddock(t).agent()
	testkit.WithGrowingTimeout(t, func(timeout time.Duration) testkit.Runaways {
		runaways := testkit.NewRunaways(t)
		a.call("run", args{"command": runaways.Script, "timeout_s": timeout.Seconds(), "wait_s": long}).is("state=timeout")
		return runaways
	})
}

func TestTimeoutEndsOneCommandOfAREPL(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ preset, program, keep, start, block, show string }{
		{"bash", "bash", "v=kept", "bash %q &", ". %q\nv=lost", "echo $v"},
		{"python", "python3", "import subprocess; v = 'kept'", "p = subprocess.Popen(['bash', %q])", "import os; os.system('bash ' + %q)\nv = 'lost'", "print(v)"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			testkit.Need(t, c.program)
			p := newPaddock(t)
			a := p.agent()
			// An earlier command's server detaches a worker while the later one runs.
			worker, cue := testkit.NewChild(t, "worker"), filepath.Join(p.folder, "cue")
			server := p.write("server", fmt.Sprintf("%s; (setsid %s &); sleep 100", testkit.Quote(testkit.Helper("await", cue)), testkit.Quote(worker.Argv())))
			a.eval(c.preset, c.keep+"\n"+fmt.Sprintf(c.start, server)).is("exit=0")
			testkit.WithGrowingTimeout(t, func(timeout time.Duration) testkit.Runaways {
				runaways := testkit.NewRunaways(t)
				script := p.write("script", "touch cue\n"+runaways.Script)
				a.eval(c.preset, fmt.Sprintf(c.block, script), "timeout_s", timeout.Seconds()).is("state=timeout restarted=")
				return runaways
			})
			if testkit.Eventually(t, "the worker runs", worker.Started); !worker.Alive() {
				t.Error("an earlier command's worker was hit")
			}
			a.eval(c.preset, c.show).is("exit=0 restarted=").prints("kept")
		})
	}
}

func TestLeftProcessesStaySupervised(t *testing.T) {
	a := newPaddock(t).agent()
	left := testkit.NewChild(t, "left")
	r := a.call("run", args{"command": "setsid " + testkit.Quote(left.Argv()) + " & echo early", "wait_s": long}).is("state=done exit=0 left=1").prints("early")
	testkit.Eventually(t, "it runs", left.Started)
	if a.call("stop", args{"id": r.id}).is("state=stopped killed=1"); left.Alive() {
		t.Error("stop missed it")
	}
	r = a.call("run", args{"command": "sleep 100 &", "timeout_s": 2, "wait_s": long})
	a.call("read", args{"id": r.id, "until": "never", "wait_s": long}).is("state=timeout killed=1")
}

func TestRestartClearsTheOldTree(t *testing.T) {
	a := newPaddock(t).agent()
	// Each start would find the lock held if the last one's child were alive.
	command := `flock -n lock true || exit 0; echo x >>tries; [ $(wc -l <tries) = 3 ] && echo third && exit 0
setsid flock lock sh -c 'touch held; sleep 100' & until rm held 2>/dev/null; do sleep 0.01; done; exit 1`
	a.call("run", args{"command": command, "restart": "on-failure", "wait_s": long}).is("state=done exit=0 restarts=2 left=").has("third")
}

func TestMemoryLimitCoversTheTree(t *testing.T) {
	a := newPaddock(t).agent()
	hog := "setsid " + testkit.Quote(testkit.Helper("allocate", "150", "sleep"))
	a.call("run", args{"command": hog + " & " + hog + " & wait", "memory_mb": 250, "wait_s": long}).is("state=limit memory_mb=250").has("memory limit")
}
