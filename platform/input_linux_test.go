package platform_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// TestWithoutSyscallFiles goes through the packages that rest on Tree.Input, since
// only this package's tests can hide the files.
func TestWithoutSyscallFiles(t *testing.T) {
	platform.HideSystemCalls(t)
	sup, err := supervisor.Open(supervisor.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer sup.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	startREPL := func(t *testing.T, preset *presets.Preset) *repl.REPL {
		r, err := repl.Start(sup, repl.Options{Preset: preset, Env: testkit.Env(t), Dir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	evaluates := func(t *testing.T, r *repl.REPL, code, want string) {
		result, err := r.Run(ctx, code)
		if err != nil || result.State != supervisor.Done || strings.TrimSpace(result.Output) != want {
			t.Fatalf("%s gave %+v, %v", code, result, err)
		}
	}

	t.Run("a question", func(t *testing.T) {
		bothWays(t, func(t *testing.T, spec platform.Spec) {
			s, err := sup.Start(supervisor.Spec{Argv: testkit.Helper("ask", "Name? "), Env: testkit.Env(t), OpenStdin: true, Terminal: spec.Cols > 0})
			if err != nil {
				t.Fatal(err)
			}
			if status := s.Wait(ctx, supervisor.Wait{}); status.State != supervisor.Input {
				t.Errorf("status %+v", status)
			}
			testkit.Eventually(t, "it is only a guess", func() bool { return s.Reading().Waiting == platform.Maybe })
		})
	})
	t.Run("a REPL without a hook", func(t *testing.T) {
		r := startREPL(t, &presets.Preset{Name: "plain", Command: []string{"env", "PS1=plain> ", "sh", "-i"}, Prompt: "plain> $"})
		evaluates(t, r, "sleep 0.3; echo $((6 * 7))", "42")
	})
	t.Run("a half-typed line", func(t *testing.T) {
		bash, err := presets.Load("", "bash")
		if err != nil {
			t.Fatal(err)
		}
		r := startREPL(t, bash)
		evaluates(t, r, "x=kept", "")
		testkit.Eventually(t, "the prompt is back", r.AtPrompt)
		if err := r.Session().Send(ctx, []byte("x=lost; ")); err != nil {
			t.Fatal(err)
		}
		evaluates(t, r, "echo $x", "kept")
	})
}
