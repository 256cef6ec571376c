package platform_test

import (
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

func TestStopLeavesNoRunaway(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		runaways := testkit.NewRunaways(t)
		spec.Argv = runaways.Argv
		r := start(t, spec)
		runaways.AwaitStart(t)
		result := r.Stop(200 * time.Millisecond)
		runaways.AssertGone(t)
		if result.Killed < len(runaways.Children) || result.Survivors != nil {
			t.Errorf("result %+v for %d children", result, len(runaways.Children))
		}
	})
}

func TestKillingTheRootLeavesTheRest(t *testing.T) {
	runaways := testkit.NewRunaways(t)
	r := start(t, platform.Spec{Argv: runaways.Argv})
	runaways.AwaitStart(t)
	for _, sig := range []signals.Signal{signals.Suspend, signals.Continue, signals.Kill} {
		if err := r.SignalRoot(sig); err != nil {
			t.Fatal(sig, err)
		}
	}
	if status := r.Wait(); status != 137 || len(r.Processes()) == 0 {
		t.Errorf("status %d, and %d processes are left", status, len(r.Processes()))
	}
}
