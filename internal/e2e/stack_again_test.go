package e2e

import "testing"

func TestUpAgainSaysWhatDiffers(t *testing.T) {
	p := newPaddock(t)
	p.compose(args{"api": helperService([]string{"print", "serving", "sleep"}, "ready_log_line", "serving", "environment", []string{"MODE=one"})})
	a := p.agent()
	a.call("up", args{"wait_s": long, "env": args{"X": "1"}}).prints("api: ready")
	a.call("up", args{"wait_s": long}).prints("api: ready (restarted: changed)")

	a.reset("api", "env", args{"MODE": "two"})
	a.call("up", args{"wait_s": long}).prints("api: ready (unchanged; keeps MODE from a reset)")
	a.reset("api", "env", args{"MODE": "one"})
	a.call("up", args{"wait_s": long}).prints("api: ready (unchanged)")

	a.call("manage", args{"id": "api", "action": "info"}).isRefused("list with id=api")
}
