package supervisor

import (
	"strings"
	"testing"
)

func TestEveryEventInEveryPhase(t *testing.T) {
	events := []struct {
		name  string
		apply func(Phase) (Phase, error)
	}{
		{"startRequested", Phase.startRequested}, {"startFailed", Phase.startFailed}, {"treeStarted", Phase.treeStarted},
		{"restartScheduled", Phase.restartScheduled}, {"processesLeft", Phase.processesLeft},
		{"stopRequested", Phase.stopRequested}, {"treeGone", Phase.treeGone}, {"policyGaveUp", Phase.policyGaveUp},
		{"daemonized", Phase.daemonized}, {"healthFailed", Phase.healthFailed},
	}
	// A row is a phase, whether it is live, and the next phase after each event above.
	// A dash means that the event is impossible.
	const table = `
		new          no   starting   -      -          -            -          -          -         -         -           -
		starting     yes  -          ended  running    -            -          stopping   -         -         -           -
		running      yes  replacing  -      -          backing-off  leftovers  stopping   ended     gave-up   daemonized  unhealthy
		daemonized   yes  replacing  -      -          backing-off  -          stopping   ended     gave-up   -           unhealthy
		unhealthy    yes  replacing  -      -          backing-off  -          stopping   ended     gave-up   -           -
		backing-off  yes  replacing  -      running    -            -          stopping   -         gave-up   -           -
		leftovers    yes  replacing  -      -          -            -          stopping   ended     -         -           -
		stopping     yes  replacing  ended  stopping   stopping     stopping   stopping   ended     gave-up   stopping    stopping
		replacing    yes  -          -      replacing  replacing    replacing  replacing  starting  starting  replacing   replacing
		ended        no   starting   -      -          -            -          -          -         -         -           -
		gave-up      no   starting   -      -          -            -          -          -         -         -           -`
	for row := range strings.Lines(strings.TrimSpace(table)) {
		cells := strings.Fields(row)
		phase := Phase(cells[0])
		if phase.live() != (cells[1] == "yes") {
			t.Errorf("%s: live is %v", phase, phase.live())
		}
		for i, event := range events {
			got, err := event.apply(phase)
			switch want := cells[2+i]; {
			case want != "-":
				if got != Phase(want) || err != nil {
					t.Errorf("%s in %s: got %s and error %v, want %s", event.name, phase, got, err, want)
				}
			case got != phase || err == nil || !strings.Contains(err.Error(), event.name+" in phase "+cells[0]):
				t.Errorf("%s in %s: got %s and error %v, want it reported as impossible", event.name, phase, got, err)
			}
		}
	}
}

func TestAnImpossibleEventIsLogged(t *testing.T) {
	lc := lifecycle{phase: PhaseEnded, info: Info{ID: "unborn"}}
	lc.applyLocked(Phase.treeGone)
	if logged := ProcessLog.Take("session unborn:"); lc.phase != PhaseEnded || !strings.Contains(logged, "impossible event treeGone") {
		t.Errorf("phase %s, logged %q", lc.phase, logged)
	}
}
