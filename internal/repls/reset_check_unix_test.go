//go:build unix

package repls

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) launch(spec supervisor.Spec) *supervisor.Session {
	f.t.Helper()
	spec.Env, spec.Workspace = f.agent.Env, f.agent.Workspace
	if spec.Dir == "" {
		spec.Dir = f.agent.Dir
	}
	if spec.Argv == nil {
		spec.Script = "sleep 100"
	}
	s, err := f.sup.Start(spec)
	f.check(err)
	return s
}

func (f *fixture) ended(spec supervisor.Spec) *supervisor.Session {
	s := f.launch(spec)
	s.Stop(0)
	return s
}

func TestCheckResetAgreesWithReset(t *testing.T) {
	for name, c := range map[string]struct {
		cause   string
		prepare func(*fixture) *supervisor.Session
	}{
		"ended command": {"", func(f *fixture) *supervisor.Session { return f.ended(supervisor.Spec{}) }},
		"live REPL": {"", func(f *fixture) *supervisor.Session {
			target, _ := f.must(f.agent, Request{Preset: "bash"})
			return target.Session()
		}},
		"foreground": {"tied to", func(f *fixture) *supervisor.Session {
			return f.launch(supervisor.Spec{Tap: func(context.Context, platform.Stream, []byte) error { return nil }})
		}},
		"name taken": {"in use", func(f *fixture) *supervisor.Session {
			s := f.ended(supervisor.Spec{Name: "web"})
			f.launch(supervisor.Spec{Name: "web"})
			return s
		}},
		"program gone": {"does not exist", func(f *fixture) *supervisor.Session {
			program := filepath.Join(f.agent.Dir, "program")
			f.check(os.Symlink(testkit.Helper()[0], program))
			s := f.ended(supervisor.Spec{Argv: append([]string{program}, testkit.Helper("exit", "0")[1:]...)})
			f.check(os.Remove(program))
			return s
		}},
		"folder gone": {"directory", func(f *fixture) *supervisor.Session {
			dir := f.t.TempDir()
			target, _ := f.must(f.agent, Request{Preset: "bash", Cwd: dir})
			f.check(os.Remove(dir))
			return target.Session()
		}},
		"preset gone": {"mine", func(f *fixture) *supervisor.Session {
			f.check(os.MkdirAll(filepath.Join(f.home.Presets(), "mine"), 0o700))
			f.check(os.WriteFile(filepath.Join(f.home.Presets(), "mine", "preset.toml"), []byte(`extends = "bash"`), 0o600))
			target, _ := f.must(f.agent, Request{Preset: "mine"})
			target.Session().Stop(0)
			f.check(os.RemoveAll(f.home.Presets()))
			return target.Session()
		}},
		"env lost": {"KEY", func(f *fixture) *supervisor.Session {
			id := f.ended(supervisor.Spec{Variables: []string{"KEY=value"}}).ID()
			f.sup.Close()
			sup, err := supervisor.Open(supervisor.Options{Dir: f.home.Path("sessions")})
			f.check(err)
			f.t.Cleanup(sup.Close)
			f.Registry = New(sup, f.home)
			s, err := sup.Find("", id)
			f.check(err)
			return s
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			s := c.prepare(f)
			foreseen := f.CheckReset(f.agent, s)
			_, happened := f.Reset(t.Context(), f.agent, s, nil, patient())
			for _, err := range []error{foreseen, happened} {
				if (err == nil) != (c.cause == "") || (err != nil && !strings.Contains(err.Error(), c.cause)) {
					t.Fatalf("CheckReset said %v, and Reset %v; want %q", foreseen, happened, c.cause)
				}
			}
		})
	}
}
