package repls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// leastPatience is how long a caller queues at a gate even if its deadline is
// sooner. A start of the usual length thus refuses nobody.
const leastPatience = time.Second

// A Request says which REPL a caller means, and how that must be.
type Request struct {
	// Session is an id or a name. Without it, an agent means its private REPL of
	// Preset, and any other caller the REPL that has the preset's name.
	Session string
	// Preset is what to start, by its name or an alias. Without a Session it defaults to the OS's shell.
	Preset string
	// New starts one more REPL of Preset, which only its id names.
	New bool
	// Cwd, Env (each NAME=VALUE) and Environment are what a start uses. A live REPL
	// that differs from them is an error.
	Cwd         string
	Env         []string
	Environment string
	// Keep makes the REPL stay when its agent has left.
	Keep bool
	// Deadline ends the wait for another caller that is starting or resetting the
	// same REPL. A start that this request makes is not cut short.
	Deadline time.Time
}

// Find returns the live REPL that the request means, which it starts if need be.
// revived means that the REPL had ended, so that its variables are gone. Find does
// not wait for the first prompt. The error wraps repl.ErrBusy if the deadline
// passes in the queue, and is ctx's if that ends there.
func (r *Registry) Find(ctx context.Context, caller Caller, request Request) (target *repl.REPL, revived bool, err error) {
	request, err = r.complete(caller, request)
	if err != nil {
		return nil, false, err
	}
	if request.New {
		target, err = r.start(caller, request) // Nobody else can name it yet, so it needs no gate.
		return target, false, err
	}
	s, leave, err := r.acquire(ctx, caller, request)
	if errors.Is(err, supervisor.ErrNotFound) {
		err = r.adviseOnUnknown(caller, request.Session, err)
	}
	if err != nil {
		return nil, false, err
	}
	defer leave()
	return r.ensureLive(caller, request, s)
}

// adviseOnUnknown adds the way out to the error for a session that does not exist.
func (r *Registry) adviseOnUnknown(caller Caller, session string, notFound error) error {
	names := presets.Names(r.home.Presets())
	preset, _ := presets.Resolve(r.home.Presets(), session) // A word that could mean several means none.
	if caller.Agent && slices.Contains(names, preset) {
		return problem.Errorf("%w; for your own %s REPL, give preset=%s in place of session; to start a shared one with that name, give both", notFound, preset, preset)
	}
	return problem.Errorf("%w; to start a REPL with that name, give preset too (%s)", notFound, strings.Join(names, ", "))
}

// complete gives the request its defaults and its preset's own name, so that all the ways to
// ask for a REPL come to one identity.
func (r *Registry) complete(caller Caller, request Request) (completed Request, err error) {
	if request.Preset != "" {
		request.Preset, err = presets.Resolve(r.home.Presets(), request.Preset)
	}
	return request.withDefaults(caller), err
}

// withDefaults leaves Session empty only for a private REPL or a New one.
func (request Request) withDefaults(caller Caller) Request {
	if request.New {
		request.Session = ""
	}
	if request.Session != "" {
		return request
	}
	request.Preset = cmp.Or(request.Preset, platform.DefaultREPL)
	if !caller.Agent && !request.New {
		request.Session = request.Preset
	}
	return request
}

// acquire enters the gate of the REPL that the request means, and returns its
// session, which is nil if there is none yet.
func (r *Registry) acquire(ctx context.Context, caller Caller, request Request) (s *supervisor.Session, leave func(), err error) {
	deadline := time.Now().Add(max(leastPatience, time.Until(request.Deadline)))
	// An unknown name is no error yet: whoever is inside its gate may be starting it.
	_, id, _ := r.resolve(caller, request)
	for {
		leave, err = r.gates.enter(ctx, id, deadline)
		if errors.Is(err, errGateTimeout) {
			return nil, nil, stillStarting(request)
		}
		if err != nil {
			return nil, nil, err
		}
		entered := id
		s, id, err = r.resolve(caller, request)
		err = cmp.Or(ctx.Err(), err)
		if err == nil && id == entered {
			return s, leave, nil
		}
		leave()
		if err != nil {
			return nil, nil, err
		}
	}
}

// resolve returns the session that the request means now, or nil if it would start
// one. The identity is valid even with an error.
func (r *Registry) resolve(caller Caller, request Request) (*supervisor.Session, identity, error) {
	if request.Session == "" {
		id := identity{owner: caller.ID, preset: request.Preset}
		return r.privateSession(id), id, nil
	}
	s, err := r.sup.Find(caller.Workspace, request.Session)
	if err == nil {
		return s, identityOf(s.Info()), nil
	}
	id := identity{workspace: caller.Workspace, name: request.Session}
	if request.Preset == "" {
		return nil, id, err
	}
	return nil, id, nil
}

// ensureLive is Find for a caller inside the gate. s may be nil.
func (r *Registry) ensureLive(caller Caller, request Request, s *supervisor.Session) (target *repl.REPL, revived bool, err error) {
	switch {
	case s != nil && s.Live():
		target, err = r.join(caller, request, s)
		return target, false, err
	case s != nil && s.Info().REPL:
		target, err = r.revive(caller, request, s)
		return target, true, err
	case s != nil && request.Preset == "":
		return nil, false, problem.Errorf("session %s is a command that has ended, not a REPL: give preset to start one", problem.Session(request.Session))
	}
	target, err = r.start(caller, request)
	return target, false, err
}

// join returns the REPL of a live session, unless that is not as the request asks.
func (r *Registry) join(caller Caller, request Request, s *supervisor.Session) (*repl.REPL, error) {
	info := s.Info()
	name := problem.Session(cmp.Or(info.Name, info.ID))
	if request.Preset != "" && request.Preset != info.Preset {
		return nil, problem.Errorf("session %s runs %s, not preset %s: leave preset out, or use another session",
			name, render.OneLine(info.Title, 80), request.Preset)
	}
	if !info.Terminal {
		return nil, problem.Errorf("session %s is a command on pipes, not a REPL: use send", name)
	}
	target := r.Known(s)
	if target == nil && info.REPL {
		return nil, stillStarting(request) // It is New, and was listed before its start returned.
	}
	if target == nil {
		target = repl.Attach(s)
		r.remember(target)
	}
	base, dir := caller.Path(request.Cwd), ""
	if request.Cwd != "" {
		dir = base
	}
	if err := target.Conflict(dir, request.Env, request.Environment, base); err != nil {
		return nil, err
	}
	if request.Keep {
		s.Keep()
	}
	return target, nil
}

func stillStarting(request Request) error {
	const cause = "another call is starting it, so this one did nothing; try again, or wait longer"
	if request.Session == "" {
		return fmt.Errorf("your %s REPL is %w: %s", request.Preset, repl.ErrBusy, cause)
	}
	return problem.Errorf("session %s is %w: %s", problem.Session(request.Session), repl.ErrBusy, cause)
}
