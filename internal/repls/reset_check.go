package repls

import (
	"cmp"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// CheckReset returns why a Reset without changes is bound to fail, or nil. It takes
// Reset's own steps up to the start, so that the two cannot disagree. It never waits.
func (r *Registry) CheckReset(caller Caller, s *supervisor.Session) error {
	if s.Info().REPL {
		return cmp.Or(r.checkREPL(caller, s), s.CheckRestart())
	}
	return cmp.Or(r.checkCommand(caller, s), s.CheckRestart())
}

func (r *Registry) checkREPL(caller Caller, s *supervisor.Session) error {
	request := Request{Session: s.ID()}
	if s.Live() {
		target := r.Known(s)
		if target == nil {
			return stillStarting(request)
		}
		return target.CheckReset()
	}
	options, _, err := r.revivalOptions(caller, request, s)
	if err != nil {
		return err
	}
	return options.Check()
}

func (r *Registry) checkCommand(caller Caller, s *supervisor.Session) error {
	spec, _, err := r.planCommand(caller, s, nil)
	if err != nil {
		return err
	}
	program := spec.Shell
	if len(spec.Argv) > 0 {
		program = spec.Argv[0]
	}
	// The usual shell is always there, and a wrapper may put the program on PATH.
	if program == "" || len(spec.Wrapper) > 0 {
		return nil
	}
	_, err = platform.LookPath(program, spec.Env, spec.Dir)
	return err
}
