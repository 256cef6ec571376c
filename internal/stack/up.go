package stack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// A Request asks for services to be brought up.
type Request struct {
	Plan *plan.Plan
	// Services are those of the Plan that are wanted, as Plan.Select gives them.
	Services []plan.Service
	// Only has the words by which they were selected, if any were given.
	Only   []string
	Caller repls.Caller
	// Keep makes an agent's services stay when it has left.
	Keep bool
	// MaxSessions is the supervisor's limit, or 0 for none.
	MaxSessions int
	// PortsElsewhere are those that other supervisors have given to their services.
	PortsElsewhere []int
	Act            Act
}

// An Act is called before a session is stopped or restarted for a caller, and done
// afterwards. It may be nil.
type Act func(*supervisor.Session) (done func())

func (act Act) on(sessions ...*supervisor.Session) (done func()) {
	var each []func()
	for _, session := range sessions {
		if act != nil {
			each = append(each, act(session))
		}
	}
	return func() {
		for _, done := range each {
			done()
		}
	}
}

// Up sets going all that the request lacks, and returns without waiting for it. After an
// error nothing has been started or stopped. The caller must Await the Launch.
func (r *Runner) Up(ctx context.Context, request Request) (*Launch, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	st, err := r.quietStack(ctx, request.Plan.File, request.Caller.Workspace)
	if err != nil {
		return nil, err
	}
	sessions := r.sup.Sessions()
	named := latestByName(sessions, st.workspace)
	changes := request.Plan.Compare(request.Services, st.existing(named))
	wanted := slices.DeleteFunc(slices.Clone(request.Services), func(service plan.Service) bool {
		return slices.Contains(changes.Keep, service.Name) || st.justTried(service)
	})
	if err := st.checkRoom(wanted, named, request.MaxSessions); err != nil {
		return nil, err
	}
	services, err := st.prepare(request, wanted, named)
	if err != nil {
		return nil, err
	}

	r.forgetDeleted(sessions)
	r.stacks[st.file] = st
	st.origin, st.ending = request.Caller.Dir, nil
	former := st.former(request, changes.Removed)
	st.install(services, former.ScaledAway, request.Act)
	st.want(request.Services, former.ScaledAway)
	launch := st.newLaunch(request, services, changes.Restart)
	launch.formerServices = former
	if request.Keep {
		launch.keep()
	}
	return launch, nil
}

// quietStack returns the file's stack once it is neither starting a session nor being
// brought down, or else a new one. An active stack stays in the workspace where it began.
func (r *Runner) quietStack(ctx context.Context, file, workspace string) (*stack, error) {
	for st := r.stacks[file]; st != nil; st = r.stacks[file] {
		if !st.await(ctx, func() bool { return st.starts == 0 && st.stops == 0 }) {
			return nil, ctx.Err()
		}
		if r.stacks[file] != st {
			continue
		}
		if st.workspace == workspace || st.active() {
			return st, nil
		}
		r.forget(st)
	}
	return &stack{runner: r, file: file, workspace: workspace, services: map[string]*service{}, changed: make(chan struct{})}, nil
}

// latestByName returns the session that each name means in a workspace, as Supervisor.Find would.
func latestByName(oldestFirst []*supervisor.Session, workspace string) map[string]*supervisor.Session {
	named := map[string]*supervisor.Session{}
	for _, session := range oldestFirst {
		info := session.Info()
		if other := named[info.Name]; info.Workspace == workspace && (other == nil || !other.Live()) {
			named[info.Name] = session
		}
	}
	return named
}

// existing describes the stack's services as they are now. A session that it does not
// watch, such as one that was reset under a later daemon, counts as changed.
func (st *stack) existing(named map[string]*supervisor.Session) []plan.Existing {
	found := map[string]plan.Existing{}
	for name, session := range named {
		if session.Live() && session.Info().Stack == st.file {
			found[name] = plan.Existing{Name: name, Live: true}
		}
	}
	for name, s := range st.services {
		s.refresh()
		existing := plan.Existing{Name: name, Digest: s.plan.Digest, Live: s.live()}
		if s.session != nil {
			now := lookAt(s.session).stage()
			existing.Succeeded = now == succeeded
			// What a failed program has left behind is no service, nor is one on its way out.
			existing.Live = existing.Live && now != failed && s.session.Phase() != supervisor.PhaseStopping
		}
		if existing.Live || existing.Succeeded {
			found[name] = existing
		}
	}
	var list []plan.Existing
	for _, name := range slices.Sorted(maps.Keys(found)) {
		list = append(list, found[name])
	}
	return list
}

// justTried reports whether the service has finished by itself, or failed to start, for a
// call that is still waiting. Two calls at once then share that result.
func (st *stack) justTried(wanted plan.Service) bool {
	s := st.services[wanted.Name]
	if s == nil || s.awaitedBy == 0 || s.plan.Digest != wanted.Digest {
		return false
	}
	return slices.Contains([]stage{succeeded, failed, unstartable}, s.entry().stage)
}

// checkRoom refuses services that the supervisor would refuse when their turn came.
func (st *stack) checkRoom(wanted []plan.Service, named map[string]*supervisor.Session, limit int) error {
	needed := map[string]bool{}
	for _, service := range wanted {
		if err := st.checkName(service.Name, named[service.Name]); err != nil {
			return err
		}
		needed[service.Name] = true
	}
	others := 0
	for _, other := range st.runner.stacks {
		for _, e := range other.schedule.queue {
			if other == st {
				needed[e.name] = true
			} else {
				others++
			}
		}
	}
	for _, session := range st.runner.sup.Live() {
		if info := session.Info(); info.Workspace != st.workspace || !needed[info.Name] {
			others++
		}
	}
	if limit > 0 && len(wanted) > 0 && others+len(needed) > limit {
		return fmt.Errorf("nothing was started: %d services and %d other sessions are over the limit of %d: stop some, or raise max_sessions", len(needed), others, limit)
	}
	return nil
}

func (st *stack) checkName(name string, holder *supervisor.Session) error {
	const otherStack = "nothing was started: the name %q is in use by a service of %s: bring that stack down, or rename one of the two"
	for _, other := range st.runner.stacks {
		if s := other.services[name]; other != st && other.workspace == st.workspace && s != nil && s.live() {
			return fmt.Errorf(otherStack, name, other.file)
		}
	}
	if holder == nil || !holder.Live() {
		return nil
	}
	switch file := holder.Info().Stack; file {
	case st.file:
		return nil
	case "":
		return problem.Errorf("nothing was started: the name %q is in use by the live session %s, which up did not start: stop it, or rename the service", name, problem.Session(holder.ID()))
	default:
		return fmt.Errorf(otherStack, name, file)
	}
}

// prepare makes the services that are to start, and changes nothing.
func (st *stack) prepare(request Request, wanted []plan.Service, named map[string]*supervisor.Session) ([]*service, error) {
	assigned, err := st.assignPorts(wanted, request.PortsElsewhere)
	if err != nil {
		return nil, err
	}
	oneOff := oneOffs(request.Plan.Services)
	var services []*service
	for i, described := range assigned {
		s := &service{plan: described, stack: st, filePort: wanted[i].Port, oneOff: oneOff[described.Name], act: request.Act, asked: time.Now()}
		s.spec, err = st.sessionSpec(request, described, s.oneOff)
		if err != nil {
			return nil, err
		}
		if old := st.services[described.Name]; old != nil {
			s.changes = differences(old.plan, described)
		}
		if previous := named[described.Name]; previous != nil && previous.Info().Stack == st.file {
			s.previous = previous
			if previous.Live() && !previous.Info().Transient {
				s.spec.Transient = false // It was asked to stay.
			}
		}
		services = append(services, s)
	}
	return services, nil
}

// install schedules the services, to start once the sessions that they replace, and the
// surplus replicas, have been stopped in their order.
func (st *stack) install(services []*service, surplus []string, act Act) {
	var described []plan.Service
	var replaced []*supervisor.Session
	for _, s := range services {
		if old := st.services[s.plan.Name]; old != nil {
			old.unwatch()
			s.awaitedBy = old.awaitedBy
		}
		s.ctx, s.unwatch = context.WithCancel(st.runner.ctx)
		st.services[s.plan.Name] = s
		described = append(described, s.plan)
		if s.previous != nil && s.previous.Live() {
			replaced = append(replaced, s.previous)
		}
	}
	for _, name := range surplus {
		if session := st.services[name].session; session != nil {
			replaced = append(replaced, session)
		}
	}
	if len(replaced) > 0 {
		st.schedule.hold()
		go st.retire(replaced, act)
	}
	st.schedule.hold() // No surplus replica may start between these steps.
	st.carryOut(st.schedule.add(described))
	st.carryOut(st.schedule.cancelSome(func(name string) bool { return slices.Contains(surplus, name) }))
	st.carryOut(st.schedule.release())
}

func (st *stack) retire(sessions []*supervisor.Session, act Act) {
	st.runner.stopSessions(sessions, Stopping{Act: act})
	st.runner.mu.Lock()
	defer st.runner.mu.Unlock()
	st.carryOut(st.schedule.release())
}
