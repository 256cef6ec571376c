//go:build unix

package e2e

import (
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestSignalWithRootSparesTheChildren(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	r := a.call("run", args{"command": "trap 'echo reloaded' HUP; sleep 600 & echo up; wait; wait", "background": true, "until": "up", "wait_s": long})
	a.call("signal", args{"id": r.id, "signal": "HUP", "root": true})
	a.call("read", args{"id": r.id, "until": "reloaded", "wait_s": long}).is("matched=true")
	a.call("stop", args{"id": r.id}).is("state=stopped killed=2")
}

func TestSignalWithAWaitGivesWhatFollowed(t *testing.T) {
	testkit.Need(t, "bash")
	a := newPaddock(t).agent()
	serve := func(name, handler string) {
		script := "trap '" + handler + "' USR1; echo up; while :; do sleep 0.05; done"
		a.call("run", args{"command": script, "name": name, "background": true, "until": "up", "wait_s": long}).is("matched=true")
	}
	signal := func(id string, wait float64) reply {
		return a.call("signal", args{"id": id, "signal": "USR1", "root": true, "wait_s": wait})
	}
	serve("slow", "sleep 0.4; echo drained; exit 3")
	signal("slow", long).is("state=done exit=3 signal=").prints("drained")
	a.call("read", args{"id": "slow"}).prints("")
	serve("lives", "echo reloaded")
	heard := signal("lives", 0.3).is("state=running")
	if heard.out != "reloaded" { // On a busy machine it comes later.
		a.call("read", args{"id": "lives", "until": "reloaded", "wait_s": long}).is("matched=true")
	}
	serve("first", "echo one; exit 1")
	serve("second", "sleep 0.4; echo two; exit 2")
	signal("first,second", long).has("name=first state=done exit=1]\none", "name=second state=done exit=2]\ntwo")

	a.eval("bash", "x=1")
	a.call("signal", args{"id": "bash", "signal": "INT", "wait_s": long}).is("state=idle")
	a.call("signal", args{"id": "bash", "signal": "KILL", "wait_s": long}).is("state=exited exit=137 signal=KILL")
}

func TestOnlyADeathBySignalNamesOne(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	crash := a.call("run", args{"command": `true; exec sh -c 'ulimit -c 0; kill -SEGV $$'`}).is("exit=139 signal=SEGV")
	a.call("run", args{"command": "exit 139"}).is("exit=139 signal=")
	a.call("run", args{"command": "sleep 60", "timeout_s": 0.05}).is("state=timeout signal=")
	p.cli("daemon", "stop")
	a.call("read", args{"id": crash.id}).is("exit=139 signal=SEGV")
	a.call("list", nil).has("done exit=139 signal=SEGV")
}
