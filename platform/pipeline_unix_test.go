//go:build unix

package platform_test

import (
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

func TestStopLetsAPipelineDrain(t *testing.T) {
	r := start(t, platform.Spec{Argv: []string{"bash", "-c", `bash -c "$0" 2>&1 | tee log | cat`, pool}})
	r.await(t, "up")
	if result := r.Stop(endless); result.Survivors != nil {
		t.Errorf("result %+v", result)
	}
	r.await(t, "job saved")
}

func TestSignalRootPassesAShellThatOnlyWaits(t *testing.T) {
	const server = `trap 'echo reloaded' HUP; sleep 60 & echo up; wait; wait`
	for _, text := range []string{`bash -c "$SERVER" 2>&1`, `true && bash -c "$SERVER" | cat`} {
		r := start(t, platform.Spec{Argv: []string{"bash", "-c", text}, Env: append(testkit.Env(t), "SERVER="+server)})
		r.await(t, "up")
		before := len(r.Processes())
		if err := r.SignalRoot(signals.Hangup); err != nil {
			t.Fatal(err)
		}
		r.await(t, "reloaded")
		if after := len(r.Processes()); after != before {
			t.Errorf("%s: %d processes became %d", text, before, after)
		}
	}
}
