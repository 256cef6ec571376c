package supervisor_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/supervisor"
)

// orphanThat is a launcher that outlasts its orphan, which takes its last step once the
// keeper, the launcher's parent, has adopted it.
func orphanThat(step string) supervisor.Spec {
	const script = `orphan=$(sh -c 'until grep -q "^PPid:.$1$" /proc/$$/status; do sleep 0.01; done; eval "$2"' sh $PPID "$1" >/dev/null & echo $!)
		while [ -e /proc/$orphan ]; do sleep 0.01; done`
	return supervisor.Spec{Argv: []string{"/bin/sh", "-c", script, "sh", step}, Daemonizes: true, Probed: true}
}

func TestADaemonThatDiesBeforeItsLauncherHasFailed(t *testing.T) {
	s := start(t, nil, orphanThat("exit 7"))
	if status := end(t, s, supervisor.Done); *status.Exit != 7 || !strings.Contains(text(s), "failed: the processes") {
		t.Errorf("status %+v, log %q", status, text(s))
	}
}

func TestALaunchersHelperIsNotItsDaemon(t *testing.T) {
	for _, step := range []string{"exit 0", "kill $$"} {
		s := start(t, nil, orphanThat(step))
		awaitPhase(t, s, supervisor.PhaseDaemonized)
		if status := s.Status(nil); status.State != supervisor.Running || !strings.Contains(status.Warning, "no process is left") {
			t.Errorf("%s: status %+v", step, status)
		}
	}
}
