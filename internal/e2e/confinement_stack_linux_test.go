package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestRacingDaemonsBringAStackUpOnce(t *testing.T) {
	p := newPaddock(t)
	inner, outer := p.agentsOfTwoDaemons()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "Procfile"), []byte("web: echo web >> starts; cat\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for round := 1; round <= 3; round++ {
		var racing sync.WaitGroup
		for _, a := range []*agent{inner, outer} {
			racing.Go(func() {
				if got := a.call("up", args{"cwd": dir}); !strings.Contains(got.text, "state=ready") {
					t.Errorf("up gave %q", got.text)
				}
			})
		}
		racing.Wait()
		wrapper := [][]string{nil, withoutNewPrivs}[round%2]
		if down := p.confined(wrapper, "down", "-f", dir); !strings.Contains(down.stdout, "web: stopped") {
			t.Fatalf("down gave %q", down.stdout)
		}
		if starts, _ := os.ReadFile(filepath.Join(dir, "starts")); strings.Count(string(starts), "web") != round {
			t.Fatalf("after round %d the starts are %q", round, starts)
		}
	}
}
