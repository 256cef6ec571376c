//go:build unix

package e2e

import "testing"

func TestSignalWithRootSparesTheChildren(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	r := a.call("run", args{"command": "trap 'echo reloaded' HUP; sleep 600 & echo up; wait; wait", "background": true, "until": "up", "wait_s": long})
	a.call("signal", args{"id": r.id, "signal": "HUP", "root": true})
	a.call("read", args{"id": r.id, "until": "reloaded", "wait_s": long}).is("matched=true")
	a.call("stop", args{"id": r.id}).is("state=stopped killed=2")
}
