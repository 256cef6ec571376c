package supervisor_test

import (
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestTheSweepAfterACrashFindsSideProcesses(t *testing.T) {
	dir, probe := t.TempDir(), testkit.NewChild(t, "probe")
	// A session without processes stays live during the sweep, and so does not end its probe itself.
	s := start(t, open(t, supervisor.Options{Dir: dir}), supervisor.Spec{Argv: testkit.Helper("exit", "0"), Daemonizes: true, Probed: true})
	awaitPhase(t, s, supervisor.PhaseDaemonized)
	go func() { _, _ = s.RunSide(t.Context(), supervisor.SideCommand{Argv: probe.Argv()}) }()
	testkit.Eventually(t, "the probe runs", probe.Alive)
	open(t, supervisor.Options{Dir: dir}) // This one takes the first for dead.
	testkit.Eventually(t, "the probe has gone", func() bool { return !probe.Alive() })
}
