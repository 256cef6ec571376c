//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestMergeKeepsTheOrderAcrossAReset(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	want := strings.Repeat("out\nerr\n", 20)
	r := a.call("run", args{"command": "for i in $(seq 20); do echo out; echo err >&2; done", "merge": true}).prints(strings.TrimSpace(want))
	a.call("read", args{"id": r.id, "stream": "stderr"}).isRefused("merged")
	p.cli("daemon", "stop")
	a.call("manage", args{"id": r.id, "action": "reset"})
	a.call("read", args{"id": r.id, "wait_s": long}).is("exit=0")
	a.call("read", args{"id": r.id, "tail": 40, "stream": "stdout"}).prints(strings.TrimSpace(want))
}

func TestRunInTheForegroundTakesAView(t *testing.T) {
	p := newPaddock(t)
	r := p.cli("run", "--view", "summary", "seq 5000; echo 'a.c:3:1: error: no oven'; seq 5000; exit 2")
	if r.status != 2 || !strings.Contains(r.stdout, "no oven") || len(r.stdout) > 2000 {
		t.Errorf("%.3000v", r)
	}
	p.cli("run", "--view", "outline", "echo ran").want(t, 125, "", "text, screen or summary")
	p.cli("run", "--view", "screen", "echo ran").want(t, 125, "", "--tty")
}

func TestOnlyTheDashboardNeedsNoID(t *testing.T) {
	a := newPaddock(t).agent()
	a.call("manage", args{"action": "url"}).is("id=").has("url=http://")
	a.call("manage", args{"action": "reset"}).isRefused("id is needed", "reset")
}
