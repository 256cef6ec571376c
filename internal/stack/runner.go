// Package stack brings the services of a plan up and down as sessions of a supervisor.
//
// Up (up.go) compares a plan with what runs, and adds the rest to the stack's schedule
// (schedule.go), which says when each may start. A service that has started is watched
// (service.go): each of its runs gets a trial (trial.go), whose probes (probe.go) and
// ready line go back to the schedule as events. The caller of Up follows all this through
// a Launch (launch.go), and need not stay for it. Anyone else can take a Survey
// (survey.go). Down (down.go) goes the other way.
//
// One mutex, the Runner's, guards all stacks. Nothing waits for a process under it.
package stack

import (
	"context"
	"sync"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// A Runner keeps the stacks of one supervisor. Its methods may be called from any goroutine.
type Runner struct {
	ctx context.Context
	sup *supervisor.Supervisor

	mu     sync.Mutex
	stacks map[string]*stack // The key is the file.
}

// NewRunner returns a Runner that watches its services until ctx ends.
func NewRunner(ctx context.Context, sup *supervisor.Supervisor) *Runner {
	return &Runner{ctx: ctx, sup: sup, stacks: map[string]*stack{}}
}

// A stack is what has been brought up from one file. It outlasts down, so that a service
// which is then reset has its probes again.
type stack struct {
	runner          *Runner
	file, workspace string
	// origin is the directory of the client that last called Up.
	origin   string
	services map[string]*service
	// wanted has the services by which the whole stack is judged: see want.
	wanted   []plan.Service
	schedule schedule
	// starts counts the sessions that are being started, and stops the calls that are
	// bringing the stack down.
	starts, stops int
	// ending is set from when a service has brought the stack down until the next Up.
	ending *Ending
	// changed is closed, and replaced, at every event.
	changed chan struct{}
}

// An Ending says which service has brought a stack down, and with what exit status.
type Ending struct {
	Service string
	Exit    int
}

// Busy reports whether a service is still to be started.
func (r *Runner) Busy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, st := range r.stacks {
		if st.starts > 0 || len(st.schedule.queue) > 0 {
			return true
		}
	}
	return false
}

// Active reports whether a service of the file's stack runs or is still to.
func (r *Runner) Active(file string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	st := r.stacks[file]
	return st != nil && st.active()
}

func (st *stack) active() bool {
	for _, s := range st.services {
		if s.live() {
			return true
		}
	}
	return false
}

// announce wakes all who wait for the stack to change.
func (st *stack) announce() {
	close(st.changed)
	st.changed = make(chan struct{})
}

// await gives up the Runner's lock until the condition holds or ctx ends, and reports
// whether it holds.
func (st *stack) await(ctx context.Context, condition func() bool) bool {
	for !condition() {
		if ctx.Err() != nil {
			return false
		}
		changed := st.changed
		st.runner.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		st.runner.mu.Lock()
	}
	return true
}

// carryOut does what the schedule has decided.
func (st *stack) carryOut(next steps) {
	for _, name := range next.start {
		st.starts++
		go st.services[name].start()
	}
	if next.endedBy != "" && st.stops == 0 {
		st.ending = &Ending{Service: next.endedBy, Exit: st.services[next.endedBy].exit()}
		st.stops++
		go st.stop(everyService, Stopping{})
	}
	st.announce()
}

// forget stops watching a stack that is not active.
func (r *Runner) forget(st *stack) {
	for _, s := range st.services {
		s.unwatch()
	}
	delete(r.stacks, st.file)
}

// forgetDeleted forgets the stacks of which the supervisor has no session left.
func (r *Runner) forgetDeleted(sessions []*supervisor.Session) {
	recorded := map[string]bool{}
	for _, session := range sessions {
		recorded[session.Info().Stack] = true
	}
	for file, st := range r.stacks {
		if !recorded[file] && !st.active() && st.stops == 0 {
			r.forget(st)
		}
	}
}
