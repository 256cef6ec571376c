package e2e

import (
	"strings"
	"testing"
)

func TestResetTakesAnEndedCommandFromAnotherDaemon(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	p.confined(withoutNewPrivs, service("first")...)
	p.confined(withoutNewPrivs, "run", "-d", "--name", "job", "-e", "MODE=dev", "--", "sh", "-c", "echo $MODE $LEVEL; "+confinementProbe)
	p.confined(withoutNewPrivs, "wait", "job")
	p.confined(nil, "reset", "-e", "LEVEL=2", "job")
	p.confined(nil, "wait", "job")
	if log := p.cli("logs", "job").stdout; !strings.HasSuffix(log, "[paddock: reset]\ndev 2\n"+p.ownProbe()) || len(p.daemons()) != 2 {
		t.Errorf("with %d daemons the log is:\n%s", len(p.daemons()), log)
	}
}
