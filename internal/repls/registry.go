// Package repls decides which REPL a caller means, and has it running: it finds a
// live one, starts a new one, revives one that has ended, or resets one. A command's
// reset is here too (reset.go), since it queues and is given its environment in the same way.
//
// A Request is first resolved to an identity, which is the same whether a REPL is
// asked for by id, by name or as a client's private one (find.go). The caller then
// enters that identity's gate (gate.go), looks again, and acts (start.go). So
// callers that race for one REPL start it once, and a slow start holds up only
// those who want that REPL.
//
// A caller is inside at most one gate. The package's mutexes guard only maps, are
// never held together, and are never held across I/O.
package repls

import (
	"maps"
	"slices"
	"sync"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// spareREPLs is how many ended sessions' REPLs are remembered before all of those
// are forgotten. A forgotten one is revived from its record, without taught prompts.
const spareREPLs = 64

// A Registry has the REPLs of one supervisor's sessions. Its methods may be called
// from any goroutine.
type Registry struct {
	sup   *supervisor.Supervisor
	home  config.Home
	gates gates

	mu      sync.Mutex
	repls   map[*supervisor.Session]*repl.REPL
	private map[identity]*supervisor.Session // saves a search of all sessions
}

// New returns a Registry that starts REPLs in sup, from the presets of home.
func New(sup *supervisor.Supervisor, home config.Home) *Registry {
	return &Registry{
		sup: sup, home: home,
		repls: map[*supervisor.Session]*repl.REPL{}, private: map[identity]*supervisor.Session{},
	}
}

// Known returns the REPL that Find has given for the session, or nil. It never waits.
func (r *Registry) Known(s *supervisor.Session) *repl.REPL {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.repls[s]
}

func (r *Registry) remember(target *repl.REPL) {
	s := target.Session()
	info, live := s.Info(), len(r.sup.Live())
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.repls) >= live+spareREPLs {
		maps.DeleteFunc(r.repls, func(s *supervisor.Session, _ *repl.REPL) bool { return !s.Live() })
		maps.DeleteFunc(r.private, func(_ identity, s *supervisor.Session) bool { return !s.Live() })
	}
	r.repls[s] = target
	if info.Owner != "" {
		r.private[identityOf(info)] = s
	}
}

// privateSession returns the session of a private REPL, or nil. It also finds one
// from before the daemon restarted, so that the owner learns that its variables
// are gone.
func (r *Registry) privateSession(id identity) *supervisor.Session {
	r.mu.Lock()
	s := r.private[id]
	r.mu.Unlock()
	// An ended session may have been deleted, and a revived one may run another preset.
	if s != nil && s.Live() && identityOf(s.Info()) == id {
		return s
	}
	for _, s := range slices.Backward(r.sup.Sessions()) {
		if identityOf(s.Info()) == id {
			return s
		}
	}
	return nil
}
