package repl

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// InfoRequest returns the preset's code that prints the REPL's version,
// environment, variables, modules and pid.
func (r *REPL) InfoRequest() (Request, error) {
	preset := r.Preset()
	if preset == nil || preset.Info == "" {
		return Request{}, problem.Errorf("session %s has no info action: list with its id describes it", r.id())
	}
	return Request{Code: preset.Info, Title: "[paddock info]"}, r.checkOutermost()
}

// PkgRequest returns the preset's code for a package action. The packages reach
// it in a file, never as code.
func (r *REPL) PkgRequest(action string, packages []string) (Request, error) {
	preset := r.Preset()
	if preset == nil || len(preset.Pkg) == 0 {
		return Request{}, problem.Errorf("session %s has no package manager: use run", r.id())
	}
	code, ok := preset.Pkg[action]
	if !ok {
		return Request{}, fmt.Errorf("preset %q has no pkg action %q: use one of %s",
			preset.Name, action, strings.Join(slices.Sorted(maps.Keys(preset.Pkg)), ", "))
	}
	if len(packages) == 0 && slices.Contains([]string{"add", "rm", "develop", "free"}, action) {
		return Request{}, fmt.Errorf("pkg %s needs at least one package", action)
	}
	for _, name := range packages {
		if name == "" || strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) {
			return Request{}, fmt.Errorf("%q is not a package: to pass options to the package manager, use run", name)
		}
	}
	title := strings.Join(append([]string{"[paddock pkg", action}, packages...), " ") + "]"
	return Request{Code: code, Title: title, args: packages}, r.checkOutermost()
}

// checkOutermost keeps the preset's code away from a nested REPL, which would
// not understand it.
func (r *REPL) checkOutermost() error {
	if r.session.Last().Running() && r.atNestedPrompt() {
		return problem.Errorf("session %s is %w at a nested prompt: leave that first", r.id(), ErrBusy)
	}
	return nil
}

// Activate switches the REPL to an environment, named as seen from dir, that
// later restarts keep. Where the preset can switch projects in place, it returns
// the finished command that did. Otherwise it restarts the REPL and returns nil.
func (r *REPL) Activate(ctx context.Context, name, dir string, patience time.Duration) (*supervisor.Command, error) {
	options, err := r.currentOptions()
	if err != nil {
		return nil, err
	}
	e, err := findEnvironment(name, options.Env, dir, options.Preset.ProjectVariable)
	if err != nil {
		return nil, err
	}
	options.Environment = e.path
	if options.Preset.Activate == "" || e.programs != nil || !r.session.Live() {
		return nil, r.Restart(options)
	}
	if err := r.checkOutermost(); err != nil {
		return nil, err
	}
	command, err := r.Eval(ctx, Request{
		Code: options.Preset.Activate, Patience: patience, Title: "[paddock activate " + e.path + "]", args: []string{e.path},
	})
	if err != nil {
		return nil, err
	}
	if status := r.session.Wait(ctx, supervisor.Wait{Command: command}); status.Exit != nil && *status.Exit == 0 {
		r.mu.Lock()
		r.options.Environment = e.path
		r.mu.Unlock()
		r.session.SetEnvironment(e.path)
	}
	return command, nil
}

// ShortenTraces cuts the middle out of each long stack trace in text, and
// returns the number of bytes cut.
func (r *REPL) ShortenTraces(text string) (short string, cut int) {
	preset := r.Preset()
	if preset == nil {
		return text, 0
	}
	var out strings.Builder
	copied := 0
	for _, frames := range traces.Compile(preset.Frame, preset.FrameDetail).Cuts(text, traces.Limit{}) {
		fmt.Fprintf(&out, "%s  [… %d more frames in the log]\n", text[copied:frames.Start], frames.Frames)
		cut += frames.End - frames.Start
		copied = frames.End
	}
	return out.String() + text[copied:], cut
}
