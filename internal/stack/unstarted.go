package stack

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// An Unstarted is a service that Up was asked for, and that has no session. Its State is
// Pending, Skipped, Cancelled, or Failed if it could not start.
type Unstarted struct {
	Report
	// Asked is when Up was called. A session of the same name that started earlier is not its own.
	Asked time.Time
}

func (s *service) unstarted() Unstarted {
	e := s.entry()
	report := Report{Name: s.plan.Name}
	switch e.stage {
	case skipped:
		report.State, report.SkippedFor = Skipped, e.skippedFor
	case cancelled:
		report.State = Cancelled
	case unstartable:
		report.State, report.Problem = Failed, s.startErr.Error()
	default:
		report.State, report.WaitsFor = Pending, slices.Clone(e.unmet)
	}
	return Unstarted{Report: report, Asked: s.asked}
}

// named returns the service of that name that was last asked for in a workspace, or nil.
func (r *Runner) named(workspace, name string) (latest *service) {
	for _, st := range r.stacks {
		s := st.services[name]
		if s != nil && st.workspace == workspace && (latest == nil || s.asked.After(latest.asked)) {
			latest = s
		}
	}
	return latest
}

// AllUnstarted returns a workspace's services that have no session, in the order of their names.
func (r *Runner) AllUnstarted(workspace string) (all []Unstarted) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, st := range r.stacks {
		for name, s := range st.services {
			if s.session == nil && r.named(workspace, name) == s {
				all = append(all, s.unstarted())
			}
		}
	}
	slices.SortFunc(all, func(a, b Unstarted) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// FindUnstarted returns a workspace's service of that name, if it has no session. If its
// session is just being started, it waits for the outcome of that until ctx ends.
func (r *Runner) FindUnstarted(ctx context.Context, workspace, name string) (Unstarted, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.awaitPast(ctx, workspace, name, starting)
	if s == nil || s.session != nil {
		return Unstarted{}, false
	}
	return s.unstarted(), true
}

// AwaitStart returns when a workspace's service of that name has started or will not, or ctx ends.
func (r *Runner) AwaitStart(ctx context.Context, workspace, name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.awaitPast(ctx, workspace, name, pending, starting)
}

// awaitPast waits until the named service is at none of the stages. It returns the service,
// which a later Up may have replaced meanwhile, or nil if there is none.
func (r *Runner) awaitPast(ctx context.Context, workspace, name string, stages ...stage) *service {
	s := r.named(workspace, name)
	if s == nil {
		return nil
	}
	st := s.stack
	st.await(ctx, func() bool { return !slices.Contains(stages, st.schedule.entries[name].stage) })
	return st.services[name]
}

// CancelStarts gives up the starts of those named services that are still pending, and
// returns their names. The services that wait for them are skipped.
func (r *Runner) CancelStarts(workspace string, names []string) (given []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	touched := map[*stack]bool{}
	for _, name := range names {
		if s := r.named(workspace, name); s != nil && s.entry().stage == pending {
			s.entry().stage = cancelled
			touched[s.stack] = true
			given = append(given, name)
		}
	}
	for st := range touched {
		st.carryOut(st.schedule.advance())
	}
	return given
}
