package stack

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// afterFailure is how long Await still waits for the others once a service has failed.
const afterFailure = time.Second

// A Launch follows the services that one call of Up has asked for.
type Launch struct {
	formerServices

	stack *stack
	names []string
	only  []string // is the Request's
	// endAwaited names the services whose end another of these waits for.
	endAwaited map[string]bool
	// fresh has the services that this call has started.
	fresh map[*service]bool
	// changed names those of them that were running, and had to be restarted.
	changed []string
	began   time.Time
	// mayFail names those whose failure a dependant has been told not to mind.
	mayFail map[string]bool
}

func (st *stack) newLaunch(request Request, fresh []*service, changed []string) *Launch {
	l := st.launchOf(request.Services)
	l.only, l.changed = request.Only, changed
	for _, s := range fresh {
		l.fresh[s] = true
	}
	for s := range l.services() {
		s.awaitedBy++
	}
	return l
}

// launchOf returns a Launch that has started none of the services, and only reports on them.
func (st *stack) launchOf(services []plan.Service) *Launch {
	l := &Launch{stack: st, endAwaited: oneOffs(services), began: time.Now(), fresh: map[*service]bool{}, mayFail: map[string]bool{}}
	for _, service := range services {
		l.names = append(l.names, service.Name)
		for _, dependency := range service.DependsOn {
			if dependency.Condition == plan.Completed {
				l.mayFail[dependency.Name] = true
			}
		}
	}
	return l
}

// services gives the services as they are now, which a later Up may have replaced.
func (l *Launch) services() iter.Seq[*service] {
	return func(yield func(*service) bool) {
		for _, name := range l.names {
			if !yield(l.stack.services[name]) {
				return
			}
		}
	}
}

func (l *Launch) any(matches func(*service) bool) bool {
	return slices.ContainsFunc(l.names, func(name string) bool { return matches(l.stack.services[name]) })
}

func (l *Launch) keep() {
	for s := range l.services() {
		s.spec.Transient = false
		if s.session != nil {
			s.session.Keep()
		}
	}
}

// A Summary is how a Launch stands.
type Summary struct {
	// Services has dependencies before their dependants.
	Services []Report
	// Ending is set if a service has brought the stack down.
	Ending *Ending
}

// Summary describes the services as they are now.
func (l *Launch) Summary() Summary {
	l.stack.runner.mu.Lock()
	defer l.stack.runner.mu.Unlock()
	l.refresh()
	return l.summary()
}

func (l *Launch) refresh() {
	for s := range l.services() {
		s.refresh()
	}
}

func (l *Launch) summary() Summary {
	summary := Summary{Ending: l.stack.ending}
	for s := range l.services() {
		summary.Services = append(summary.Services, l.report(s))
	}
	return summary
}

// Await waits until every service is ready or has ended, until shortly after one has
// failed, or until ctx ends. It ends nothing, and is called once.
func (l *Launch) Await(ctx context.Context) Summary {
	st := l.stack
	st.runner.mu.Lock()
	defer st.runner.mu.Unlock()
	hasFailed := func(s *service) bool { return l.stateOf(s).Fails() }
	st.await(ctx, func() bool { return l.decided() || l.any(hasFailed) })
	others, cancel := context.WithTimeout(ctx, afterFailure)
	defer cancel()
	st.await(others, l.decided)
	st.await(ctx, func() bool { return st.stops == 0 })
	for s := range l.services() {
		s.awaitedBy--
	}
	return l.summary()
}

// decided reports whether no service is on its way to being ready.
func (l *Launch) decided() bool {
	underWay := func(s *service) bool { return l.stateOf(s).UnderWay() }
	if l.any(underWay) {
		return false
	}
	l.refresh() // A watcher may be a moment behind its session.
	return !l.any(underWay)
}

// Starts yields each service when it has started, also anew after it had ended, and when it
// turns out that it will not. It begins with those of which that is so already. It goes on
// until ctx ends, or until no service is pending, or with toTheEnd until a Down with the
// same Only would find none live.
func (l *Launch) Starts(ctx context.Context, toTheEnd bool) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		told := map[*service]start{}
		for more := true; more && ctx.Err() == nil; {
			var reports []Report
			l.stack.runner.mu.Lock()
			l.stack.await(ctx, func() bool {
				reports, more = l.untold(told), l.goesOn(toTheEnd)
				return len(reports) > 0 || !more
			})
			l.stack.runner.mu.Unlock()
			for _, report := range reports {
				if !yield(report) {
					return
				}
			}
		}
	}
}

// A start is told apart from the one before by the command that it adds to its session's
// history. It has none if the service will not start.
type start struct{ command *supervisor.Command }

func (l *Launch) untold(told map[*service]start) (reports []Report) {
	for s := range l.services() {
		var latest start
		if s.trial != nil {
			latest.command = s.trial.command
		} else if s.live() {
			continue
		}
		if last, ok := told[s]; !ok || last != latest {
			told[s] = latest
			reports = append(reports, l.report(s))
		}
	}
	return reports
}

func (l *Launch) goesOn(toTheEnd bool) bool {
	if !toTheEnd {
		return l.any(func(s *service) bool { return s.session == nil && s.live() })
	}
	ours := l.stack.chosenBy(l.only)
	return l.stack.stops > 0 || l.any(func(s *service) bool { return ours(s.plan.Name) && (s.entry().stage.active() || s.live()) })
}
