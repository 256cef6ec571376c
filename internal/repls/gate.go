package repls

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// An identity is the same for every way to ask for one REPL, and exists before the
// REPL does. Exactly one of its three forms is set.
type identity struct {
	workspace, name string // a named REPL
	owner, preset   string // a private REPL
	id              string // a REPL that only its id names
}

func identityOf(info supervisor.Info) identity {
	switch {
	case info.Name != "":
		return identity{workspace: info.Workspace, name: info.Name}
	case info.Owner != "":
		return identity{owner: info.Owner, preset: info.Preset}
	}
	return identity{id: info.ID}
}

// errGateTimeout is what gates.enter returns when its deadline has passed.
var errGateTimeout = errors.New("the gate stayed shut")

// gates let one caller at a time act on each identity, in order of arrival. Unlike
// a mutex, a gate may be held across I/O, because those who wait can give up. The
// zero value is ready to use.
type gates struct {
	mu    sync.Mutex
	inUse map[identity]*gate
}

type gate struct {
	held  chan struct{} // has a value while a caller is inside
	users int           // the caller inside and those who wait; under gates.mu
}

// enter waits for the identity's gate until ctx ends or the deadline passes. A free
// gate is entered whatever the deadline. After a nil error the caller must call leave.
func (g *gates) enter(ctx context.Context, id identity, deadline time.Time) (leave func(), err error) {
	gate := g.join(id)
	leave = func() {
		<-gate.held
		g.part(id, gate)
	}
	select {
	case gate.held <- struct{}{}:
		return leave, nil
	default:
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case gate.held <- struct{}{}:
		return leave, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-timer.C:
		err = errGateTimeout
	}
	g.part(id, gate)
	return nil, err
}

func (g *gates) join(id identity) *gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.inUse == nil {
		g.inUse = map[identity]*gate{}
	}
	if g.inUse[id] == nil {
		g.inUse[id] = &gate{held: make(chan struct{}, 1)}
	}
	g.inUse[id].users++
	return g.inUse[id]
}

func (g *gates) part(id identity, gate *gate) {
	g.mu.Lock()
	defer g.mu.Unlock()
	gate.users--
	if gate.users == 0 {
		delete(g.inUse, id)
	}
}
