package repl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock/paddock/supervisor"
)

// A plan is what a REPL's start needs from the disk, found without starting anything.
type plan struct {
	spec    supervisor.Spec // has neither a size nor a Driver yet
	active  environment
	program string
}

// plan needs options that have a Preset.
func (options Options) plan() (p plan, err error) {
	options.Dir, err = filepath.Abs(options.Dir)
	if err != nil {
		return p, err
	}
	if _, err := os.Stat(options.Dir); err != nil {
		return p, fmt.Errorf("directory %s: %w (create it, or give another cwd)", options.Dir, errors.Unwrap(err))
	}
	p.spec = supervisor.Spec{
		Name: options.Name, Workspace: options.Workspace, Dir: options.Dir, Env: options.Env, Attributes: options.Attributes,
		Terminal: true, Transient: options.Transient, Owner: options.Owner, Preset: options.Preset.Name, Environment: options.Environment,
		Variables: options.Variables,
	}
	if p.spec.Environment == "" {
		p.spec.Environment = defaultEnvironment(options.Preset, options)
	}
	p.active, err = activate(&p.spec, options.Preset.ProjectVariable)
	if err != nil {
		return p, err
	}
	p.program, err = findProgram(options.Preset, p.spec.Env, p.spec.Dir, p.active.programs)
	return p, err
}

// Check returns why a start with these options is bound to fail, or nil: the preset, the
// directory, the environment or the program is missing.
func (options Options) Check() error {
	if options.Preset == nil {
		return errNoPreset
	}
	_, err := options.plan()
	return err
}

// CheckReset is Check for the options that Reset would use.
func (r *REPL) CheckReset() error {
	options, err := r.currentOptions()
	if err != nil {
		return err
	}
	return options.Check()
}

var errNoPreset = errors.New("cannot start a REPL without a preset")
