package repls

import (
	"cmp"
	"slices"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// start starts a REPL as a new session.
func (r *Registry) start(caller Caller, request Request) (*repl.REPL, error) {
	options, err := r.options(caller, request)
	if err != nil {
		return nil, err
	}
	options.Name, options.Workspace = request.Session, caller.Workspace
	if request.Session == "" && !request.New {
		options.Owner = caller.ID
	}
	target, err := repl.Start(r.sup, options)
	if err != nil {
		return nil, err
	}
	r.remember(target)
	return target, nil
}

// revive starts an ended REPL as it was recorded, but for what the request says.
// The environment and attributes are the caller's, since they are never recorded, and
// the variables that it was given are added for as long as they are in memory.
func (r *Registry) revive(caller Caller, request Request, s *supervisor.Session) (*repl.REPL, error) {
	options, missing, err := r.revivalOptions(caller, request, s)
	if err != nil {
		return nil, err
	}
	target := r.Known(s)
	if target == nil {
		target = repl.Attach(s)
	}
	if err := target.Restart(options); err != nil {
		return nil, err
	}
	if missing != "" {
		s.AddShortfall("it no longer has the env that it was given, which is kept in memory only: reset it with env for " + missing)
	}
	r.remember(target)
	return target, nil
}

// revivalOptions also lists the variables whose values are gone, or returns "" for them.
func (r *Registry) revivalOptions(caller Caller, request Request, s *supervisor.Session) (options repl.Options, missing string, err error) {
	info := s.Info()
	if request.Preset == "" || request.Preset == info.Preset {
		request.Preset = info.Preset
		request.Cwd = cmp.Or(request.Cwd, info.Dir)
		request.Environment = cmp.Or(request.Environment, info.Environment)
		known, err := s.Recall()
		if err != nil {
			return options, "", err
		}
		missing = missingNames(known.Forgotten, request.Env)
		request.Env = slices.Concat(known.Spec.Variables, request.Env)
	}
	request.Keep = request.Keep || !info.Transient
	options, err = r.options(caller, request)
	options.Name, options.Workspace, options.Owner = info.Name, info.Workspace, info.Owner
	return options, missing, err
}

// options says what to run and how, but not under which name or for which owner.
func (r *Registry) options(caller Caller, request Request) (repl.Options, error) {
	if caller.StartErr != nil {
		return repl.Options{}, caller.StartErr
	}
	preset, err := presets.Load(r.home.Presets(), request.Preset)
	if err != nil {
		return repl.Options{}, err
	}
	dir := caller.Path(request.Cwd)
	env, err := caller.Environ(dir, true, request.Env)
	if err != nil {
		return repl.Options{}, err
	}
	if preset.Modules {
		env = r.withModules(env)
	}
	return repl.Options{
		Preset: preset, Dir: dir, Env: env, Attributes: caller.Attributes, Environment: request.Environment,
		Transient: caller.Agent && !request.Keep, Variables: platform.MergeEnv(nil, request.Env...), CacheDir: r.home.Cache(),
	}, nil
}
