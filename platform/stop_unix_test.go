//go:build unix

package platform_test

import (
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// pool is a parent that tells its worker to finish when it gets TERM.
const pool = `trap 'touch drain; wait; exit' TERM
(echo up; for i in {1..3000}; do [ -e drain ] && break; sleep 0.02; done; echo job saved) &
wait`

// endless is a grace that no test could wait out.
const endless = time.Hour

func TestStopLetsAParentDrainItsWorker(t *testing.T) {
	for name, argv := range map[string][]string{
		"the program":            {"bash", "-c", pool},
		"below a shell":          {"bash", "-c", `true && bash -c "$0"; true`, pool},
		"below two plain shells": {"bash", "-c", `bash -c 'bash -c "$0"; true' "$0"; true`, pool},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, platform.Spec{Argv: argv})
			r.await(t, "up")
			if result := r.Stop(endless); result.Killed < 2 || result.Survivors != nil {
				t.Errorf("result %+v", result)
			}
			r.await(t, "job saved")
		})
	}
}

func TestStopReachesTheRestWhenTheProgramHasGone(t *testing.T) {
	bothWays(t, func(t *testing.T, spec platform.Spec) {
		spec.Argv = []string{"bash", "-c", "trap '' HUP; sleep 3000 & sleep 3000 & echo up; wait"}
		r := start(t, spec)
		r.await(t, "up")
		if result := r.Stop(endless); result.Killed != 3 || result.Survivors != nil {
			t.Errorf("result %+v", result)
		}
	})
}

func TestStopReachesTheRestHalfwayAndAsksNobodyTwice(t *testing.T) {
	r := start(t, platform.Spec{Argv: []string{"bash", "-c", `trap 'echo asked' TERM
(echo up; exec sleep 3000) &
wait $!; wait $!; echo "worker $?"`}})
	r.await(t, "up")
	r.Stop(4 * time.Second)
	<-r.Gone()
	if got := r.text(platform.Stdout); got != "up\nasked\nworker 143\n" {
		t.Errorf("it printed %q", got)
	}
}

func TestStopHangsUpAnInteractiveShell(t *testing.T) {
	r := start(t, platform.Spec{Argv: []string{"bash", "--norc", "-i"}, Cols: 80, Rows: 24})
	if _, err := r.Write([]byte("sh -c 'echo u\"\"p; exec sleep 3000'\n")); err != nil {
		t.Fatal(err)
	}
	r.await(t, "up")
	if result := r.Stop(endless); result.Killed != 2 || result.Survivors != nil {
		t.Errorf("result %+v", result)
	}
}

func TestSignalRootSparesTheChildren(t *testing.T) {
	r := start(t, platform.Spec{Argv: []string{"bash", "-c", "trap 'echo reloaded; exit' HUP; (echo up; read -r line; echo got $line; read -r line) <&0 & wait"}, Stdin: true})
	r.await(t, "up")
	if err := r.SignalRoot(signals.Hangup); err != nil {
		t.Fatal(err)
	}
	r.await(t, "reloaded")
	if _, err := r.Write([]byte("on\n")); err != nil {
		t.Fatal(err)
	}
	r.await(t, "got on")
	r.Wait()
	if err := r.SignalRoot(signals.Hangup); err == nil || !strings.Contains(err.Error(), "the program has ended") {
		t.Errorf("signalling an ended program: %v", err)
	}
	testkit.Eventually(t, "the child is left", func() bool { return len(r.Processes()) == 1 })
}
