package repls

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

const partialWarning = "its record does not say which env, stdin, shell, timeout or restart it had, so it has none now"

// Reset starts the session's program afresh under the same id, whether or not it has ended, and
// returns its REPL, or nil for a command. The changes, each NAME=VALUE, last through later resets.
//
// A live session keeps its environment, and an ended one gets the caller's with the variables
// that it was given. All but a live command get the caller's attributes. Reset queues and
// fails as Find does.
func (r *Registry) Reset(ctx context.Context, caller Caller, s *supervisor.Session, changes []string, deadline time.Time) (target *repl.REPL, err error) {
	if err := checkChanges(changes); err != nil {
		return nil, err
	}
	request := Request{Session: s.ID(), Env: changes, Deadline: deadline}
	s, leave, err := r.acquire(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	defer leave()
	err = s.AsReset(func() (err error) {
		if !s.Info().REPL {
			return r.resetCommand(caller, s, changes)
		}
		target, err = r.resetREPL(caller, request, s)
		return err
	})
	return target, err
}

func (r *Registry) resetREPL(caller Caller, request Request, s *supervisor.Session) (*repl.REPL, error) {
	if !s.Live() {
		return r.revive(caller, request, s)
	}
	target := r.Known(s)
	if target == nil {
		return nil, stillStarting(request)
	}
	return target, target.ResetWithVariables(caller.Attributes, request.Env)
}

func (r *Registry) resetCommand(caller Caller, s *supervisor.Session, changes []string) error {
	spec, partial, err := r.planCommand(caller, s, changes)
	if err != nil {
		return err
	}
	if err := s.Restart(spec); err != nil {
		return cannotReset(s, err)
	}
	if partial {
		s.AddShortfall(partialWarning)
	}
	return nil
}

// planCommand returns the Spec of a command's next start, and whether its record is Partial.
func (r *Registry) planCommand(caller Caller, s *supervisor.Session, changes []string) (spec supervisor.Spec, partial bool, err error) {
	known, err := s.Recall()
	if err != nil {
		return spec, false, err
	}
	if missing := missingNames(known.Forgotten, changes); missing != "" {
		return spec, false, problem.Errorf("session %s was given variables, whose values are kept in memory only and are gone: reset it with env for %s", problem.Session(s.ID()), missing)
	}
	spec, err = r.commandSpec(caller, s, known, changes)
	if err != nil {
		return spec, false, cannotReset(s, err)
	}
	return spec, known.Partial, nil
}

func cannotReset(s *supervisor.Session, cause error) error {
	return problem.Errorf("cannot reset session %s: %w", problem.Session(s.ID()), cause)
}

// commandSpec completes what is known of a command, for its next start.
func (r *Registry) commandSpec(caller Caller, s *supervisor.Session, known supervisor.Recollection, changes []string) (spec supervisor.Spec, err error) {
	spec = known.Spec
	// A reset that is bound to fail must not cost the program that is there.
	if _, err := os.Stat(spec.Dir); err != nil {
		return spec, problem.Errorf("directory %s: %w (create it, or run the command elsewhere)", spec.Dir, errors.Unwrap(err))
	}
	if !known.Live {
		if caller.StartErr != nil {
			return spec, caller.StartErr
		}
		spec.Attributes, spec.Transient = caller.Attributes, staysTransient(caller, s)
	}
	spec.Variables = platform.MergeEnv(spec.Variables, changes...)
	if known.HasEnv {
		spec.Env = platform.MergeEnv(spec.Env, changes...)
		if platform.Getenv(changes, "PATH") == "" {
			return spec, nil // The environment that it has activated is still first on PATH.
		}
	} else {
		spec.Env, err = caller.Environ(spec.Dir, spec.Terminal, spec.Variables)
		if err == nil && spec.Modules {
			spec.Env, err = r.WithModulePath(spec.Env)
		}
		if err != nil {
			return spec, err
		}
	}
	err = repl.Activate(&spec)
	return spec, err
}

// staysTransient reports whether an ended session that starts again is still to end after its
// agents. If they have all gone, and a person starts it, nothing would ever end it.
func staysTransient(caller Caller, s *supervisor.Session) bool {
	stay, held := s.Linger()
	return s.Info().Transient && (caller.Agent || held || stay > 0)
}

// missingNames lists those of the names that no change gives a value, or returns "".
func missingNames(names, changes []string) string {
	var missing []string
	for _, name := range names {
		if len(platform.MergeEnv(changes, name)) == len(platform.MergeEnv(changes)) {
			missing = append(missing, name)
		}
	}
	return strings.Join(missing, ", ")
}
