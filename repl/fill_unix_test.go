//go:build unix

package repl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// fillingDesk has the preset "filling", whose hook asks at each start for a script to be run.
func fillingDesk(t *testing.T, script string) *desk {
	testkit.Need(t, "bash")
	d := newDesk(t)
	d.cache = t.TempDir()
	writeFiles(t, d.presets,
		"filling/preset.toml", "extends = 'bash'\ncommand = ['sh', '{dir}/start.sh']\n",
		"filling/start.sh", `printf 'sh\nscript.sh\n' >"$PADDOCK_HOOK_DIR/fill"
for mark in "H;$$" A P; do printf %s "$PADDOCK_HOOK_OPEN$mark$PADDOCK_HOOK_CLOSE"; done
exec cat`,
		"filling/script.sh", script)
	return d
}

func TestAFailedFillIsReportedAndNotRepeated(t *testing.T) {
	t.Parallel()
	d := fillingDesk(t, `echo run >>"$HOME/runs"; echo no compiler; exit 3`)
	for range 2 {
		d.start(t, "filling", "")
		testkit.AwaitFills(d.cache)
	}
	if runs, _ := os.ReadFile(filepath.Join(d.home, "runs")); string(runs) != "run\n" {
		t.Errorf("the runs are %q, want one", runs)
	}
	reports, _ := filepath.Glob(filepath.Join(d.cache, "*", "failed-*.log"))
	if len(reports) != 1 {
		t.Fatalf("the reports are %q, want one", reports)
	}
	if report, _ := os.ReadFile(reports[0]); !strings.Contains(string(report), "no compiler") {
		t.Errorf("the report lacks the output: %s", report)
	}
}

func TestAFillOutlivesItsSessionButNotTheSupervisor(t *testing.T) {
	t.Parallel()
	child := testkit.NewChild(t, "fill")
	d := fillingDesk(t, `"$CHILD" -paddock-helper hold "$LOCK" sleep`)
	d.setenv("CHILD="+child.Argv()[0], "LOCK="+string(child))
	t.Run("supervisor", func(t *testing.T) {
		c := d.start(t, "filling", "")
		testkit.Eventually(t, "the fill runs", child.Alive)
		c.reset()
		// The new start asks for a fill too, which has a folder until it is refused.
		if err := c.repl.Ready(t.Context()); err != nil {
			t.Fatal(err)
		}
		c.repl.Session().Stop(0)
		if !child.Alive() {
			t.Error("the fill ended with the session")
		}
		if folders, _ := filepath.Glob(filepath.Join(d.cache, "*", "fill-*")); len(folders) != 1 {
			t.Errorf("the fills are %q, want one", folders)
		}
	})
	if child.Alive() {
		t.Error("the fill outlived the supervisor")
	}
	if left, _ := filepath.Glob(filepath.Join(d.cache, "*", "*")); left != nil {
		t.Errorf("the fill left %q", left)
	}
}
