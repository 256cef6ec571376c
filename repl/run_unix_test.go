//go:build unix

package repl_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func TestRunEndsTheCodeWithItsContext(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash")
	d, child := newDesk(t), testkit.NewChild(t, "child")
	d.setenv("CHILD="+child.Argv()[0], "LOCK="+string(child))
	c := d.start(t, "bash", "")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		testkit.Eventually(t, "the child starts", child.Started)
	}()
	result, err := c.repl.Run(ctx, `v=41; echo before; "$CHILD" -paddock-helper hold "$LOCK" sleep; echo after`)
	if !errors.Is(err, context.Canceled) || result.State != supervisor.Timeout || strings.TrimSpace(result.Output) != "before" || child.Alive() {
		t.Errorf("got %+v, %v", result, err)
	}
	result, err = c.repl.Run(t.Context(), `read -rp "$v? " answer`)
	if err != nil || result.State != supervisor.Input || result.Output != "41? " {
		t.Errorf("a question gave %+v, %v", result, err)
	}
}

func TestFailedRestartLeavesTheREPLUsable(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash")
	d := newDesk(t)
	c := d.start(t, "bash", "")
	c.eval("exit 0").in(supervisor.Exited)
	wantError(t, c.repl.Restart(repl.Options{Preset: c.repl.Preset(), Dir: filepath.Join(d.dir, "missing"), Env: d.env}), "missing")
	c.reset()
	c.eval("pwd").ok().has("my work")
}

// The hook runs the code without its start mark, so an error would be a lie.
func TestCodeThatMayHaveRunIsNoError(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "bash")
	c := newDesk(t).start(t, "bash", "")
	c.eval(`damage() { PS0=; alias __pdk='. "$__pdk_file"'; }`).ok()
	c.eval(`readonly PROMPT_COMMAND=("$PROMPT_COMMAND" __pdk_after damage)`).ok()
	r := c.eval("touch ran")
	_, err := os.Stat(filepath.Join(c.desk.dir, "ran"))
	r.must(err == nil && r.Guessed && r.Exit == nil && strings.Contains(r.Warning, "may have run"), "a warning, and no status")
}
