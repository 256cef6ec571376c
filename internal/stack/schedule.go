package stack

import (
	"slices"

	"github.com/paddock/paddock/internal/stack/plan"
)

// A stage is where a service stands in its stack.
type stage string

const (
	pending  stage = "pending"  // It waits for its dependencies.
	starting stage = "starting" // Its session is being started.
	running  stage = "running"  // Its program runs, or is between two restarts.

	// A session that has ended runs again after a reset.
	succeeded stage = "succeeded"
	failed    stage = "failed"
	stopped   stage = "stopped"

	// These have no session, and stay until the next up.
	unstartable stage = "unstartable"
	skipped     stage = "skipped"
	cancelled   stage = "cancelled"
)

// active reports whether the service runs, or is still to.
func (s stage) active() bool { return s == pending || s == starting || s == running }

// progress is all that the schedule knows of a service.
type progress struct {
	stage stage
	// printed means that its latest run has printed the ready line, and healthy that its
	// probe passed when it was last tried.
	printed, healthy bool
}

func (p progress) meets(condition plan.Condition) bool {
	switch condition {
	case plan.Started:
		return p.stage == running || p.stage == succeeded || p.stage == failed
	case plan.Completed:
		return p.stage == succeeded || p.stage == failed
	case plan.Succeeded:
		return p.stage == succeeded
	case plan.Healthy:
		return p.healthy && p.stage == running
	case plan.LogReady:
		return p.printed
	}
	return false
}

// An entry is one service in a schedule.
type entry struct {
	progress
	name         string
	availability plan.Availability
	// unmet is what it still waits for. A condition that has once been met stays met.
	unmet []plan.Dependency
	// skippedFor is the condition that can no longer be met, once it is skipped.
	skippedFor plan.Dependency
}

// endsStack reports whether the stage that e has just reached brings the stack down.
func (e *entry) endsStack() bool {
	switch e.stage {
	case succeeded:
		return e.availability.ExitOnEnd
	case failed, unstartable:
		return e.availability.ExitOnEnd || e.availability.ExitOnFailure
	case skipped:
		return e.availability.ExitOnSkipped
	}
	return false
}

// A schedule decides when each service of a stack starts. It has no clock and does no
// I/O: each method is an event, and returns what is to be done.
type schedule struct {
	entries map[string]*entry
	// queue has the pending entries, in the order in which they were added.
	queue []*entry
	// holds counts the calls that are stopping old sessions. Nothing starts meanwhile,
	// because those may have the ports and files that the new ones need.
	holds int
}

// steps are what an event leads to.
type steps struct {
	start []string
	// endedBy names the service because of which the stack is to be brought down.
	endedBy string
}

// add makes the services pending, in place of any of the same names. Their dependencies
// must be among them or have been added before.
func (s *schedule) add(services []plan.Service) steps {
	if s.entries == nil {
		s.entries = map[string]*entry{}
	}
	for _, service := range services {
		e := &entry{progress: progress{stage: pending}, name: service.Name, availability: service.Availability, unmet: slices.Clone(service.DependsOn)}
		s.entries[e.name] = e
		s.queue = append(s.queue, e)
	}
	s.queue = slices.DeleteFunc(s.queue, func(e *entry) bool { return s.entries[e.name] != e })
	return s.advance()
}

// observe takes in how a service that has been told to start is doing.
func (s *schedule) observe(name string, now progress) steps {
	e := s.entries[name]
	before := e.progress
	e.progress = now
	switch {
	case now == before:
		return steps{}
	case now.stage != before.stage && e.endsStack():
		s.skipHopeless()
		s.cancel()
		return steps{endedBy: name}
	}
	return s.advance()
}

func (s *schedule) hold() { s.holds++ }

func (s *schedule) release() steps {
	s.holds--
	return s.advance()
}

// cancel gives up every start that has not begun.
func (s *schedule) cancel() {
	for _, e := range s.queue {
		if e.stage == pending {
			e.stage = cancelled
		}
	}
	s.queue = nil
}

// cancelSome gives up the chosen starts, and so skips those that wait for them.
func (s *schedule) cancelSome(chosen choice) steps {
	for _, e := range s.queue {
		if e.stage == pending && chosen(e.name) {
			e.stage = cancelled
		}
	}
	return s.advance()
}

// advance skips what can no longer start, and starts what no longer has to wait.
func (s *schedule) advance() (next steps) {
	next.endedBy = s.skipHopeless()
	if next.endedBy != "" {
		s.cancel()
		return next
	}
	for _, e := range s.queue {
		if e.stage == pending && len(e.unmet) == 0 && s.holds == 0 {
			e.stage = starting
			next.start = append(next.start, e.name)
		}
	}
	s.queue = slices.DeleteFunc(s.queue, func(e *entry) bool { return e.stage != pending })
	return next
}

// skipHopeless strikes off the conditions that are met, and skips each service that waits
// for one that is over. It returns the first of those whose skipping ends the stack.
func (s *schedule) skipHopeless() (endedBy string) {
	met := func(d plan.Dependency) bool { return s.entries[d.Name].meets(d.Condition) }
	hopeless := func(d plan.Dependency) bool { return !s.entries[d.Name].stage.active() }
	for again := true; again; {
		again = false
		for _, e := range s.queue {
			if e.stage != pending {
				continue
			}
			e.unmet = slices.DeleteFunc(e.unmet, met)
			if i := slices.IndexFunc(e.unmet, hopeless); i >= 0 {
				e.stage, e.skippedFor, again = skipped, e.unmet[i], true
			}
			if endedBy == "" && e.endsStack() {
				endedBy = e.name
			}
		}
	}
	return endedBy
}
