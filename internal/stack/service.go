package stack

import (
	"context"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// A service is one start of a plan.Service by Up, with all the runs that its restart
// policy and resets add. The Runner's lock guards what changes.
type service struct {
	plan  plan.Service
	stack *stack
	spec  supervisor.Spec
	// filePort is the Port that the file gave it, before that was moved.
	filePort int
	// oneOff means that another service waits for its end.
	oneOff bool
	// changes are its differences from the service that it replaces.
	changes []string
	// previous is the session whose id it takes over, if there is one.
	previous *supervisor.Session
	act      Act
	asked    time.Time // is when Up was called

	// ctx ends when another service of the same name takes its place.
	ctx     context.Context
	unwatch context.CancelFunc

	session  *supervisor.Session // is nil until it has started
	startErr error
	trial    *trial // is that of the latest run
	// seen is how the session stood at the last refresh. All that a Report says comes from
	// it, so that a session which ends meanwhile is not described half before and half after.
	seen sighting
	// falseStarts counts the latest runs in a row that failed before they were ready.
	falseStarts int
	// awaitedBy counts the calls of Up that have yet to learn how its start went.
	awaitedBy int
}

func (s *service) entry() *entry { return s.stack.schedule.entries[s.plan.Name] }

// live reports whether the service has processes, or is still to.
func (s *service) live() bool {
	if s.session != nil {
		return s.session.Live()
	}
	return s.entry().stage.active()
}

// start starts the session, and then watches it for as long as it may be reset.
func (s *service) start() {
	r := s.stack.runner
	r.mu.Lock()
	spec := s.spec
	r.mu.Unlock()
	session, err := s.startSession(spec)

	r.mu.Lock()
	s.stack.starts--
	if err != nil {
		s.startErr = err
		s.stack.carryOut(s.stack.schedule.observe(s.plan.Name, progress{stage: unstartable}))
		r.mu.Unlock()
		return
	}
	s.session = session
	s.refresh()
	r.mu.Unlock()

	for s.ctx.Err() == nil {
		changed := session.Changed()
		s.update(func() {})
		select {
		case <-changed:
		case <-s.ctx.Done():
		}
	}
}

func (s *service) startSession(spec supervisor.Spec) (*supervisor.Session, error) {
	if s.previous == nil {
		return s.stack.runner.sup.Start(spec)
	}
	defer s.act.on(s.previous)()
	return s.previous, s.previous.AsReset(func() error { return s.previous.Restart(spec) })
}

// update makes a change under the Runner's lock, and tells the schedule what follows.
func (s *service) update(change func()) {
	s.stack.runner.mu.Lock()
	defer s.stack.runner.mu.Unlock()
	change()
	s.refresh()
}

// refresh tells the schedule how the session stands now.
func (s *service) refresh() {
	if s.session == nil || s.ctx.Err() != nil {
		return
	}
	// The session is looked at first, so that an end is never put down to the run before.
	s.seen = lookAt(s.session)
	now := s.seen.stage()
	if run := s.session.LatestRun(); s.trial == nil || s.trial.run != run {
		s.beginTrial(run)
		now = running
		defer s.refresh()
	}
	if s.trial.searching {
		now = running // Its last words may be the ready line.
	}
	if status := &s.seen.info.Status; now == running && status.State != supervisor.Running {
		*status = supervisor.Status{State: supervisor.Running, Restarts: status.Restarts} // Its end is not judged yet.
	}
	s.trial.over = s.trial.run.Context().Err() != nil
	s.trial.wasReady = s.trial.wasReady || s.trial.ready()
	s.stack.carryOut(s.stack.schedule.observe(s.plan.Name, progress{stage: now, printed: s.trial.printed, healthy: s.trial.healthy && !s.trial.over}))
}

// A sighting is how a session stood at one time.
type sighting struct {
	info  supervisor.Info
	phase supervisor.Phase
}

func lookAt(session *supervisor.Session) sighting {
	// The status is taken first, so that a tree that a reset has stopped is not taken for the end.
	return sighting{info: session.Info(), phase: session.Phase()}
}

func (seen sighting) stage() stage {
	status, phase := seen.info.Status, seen.phase
	switch {
	case phase == supervisor.PhaseStarting || phase == supervisor.PhaseReplacing || status.State == supervisor.Running:
		return running
	case status.Succeeded():
		return succeeded
	case status.State == supervisor.Stopped:
		return stopped
	}
	return failed
}

// exit returns the status with which the service's end brings a stack down.
func (s *service) exit() int {
	if s.session == nil {
		return 1
	}
	switch status := s.seen.info.Status; {
	case status.Succeeded():
		return 0
	case status.Exit != nil:
		return max(*status.Exit, 1)
	}
	return 1
}
