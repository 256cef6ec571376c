package stack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/supervisor"
)

// maxFalseStarts is how many runs in a row may fail before they are ready, under a policy
// that never gives up, until the service counts as failed. The policy still goes on.
const maxFalseStarts = 5

// A State is how a service is doing, for the caller of Up.
type State string

// The states.
const (
	Pending   State = "pending"   // It has not started yet.
	Starting  State = "starting"  // It runs, and is not ready.
	Crashed   State = "crashed"   // It has failed, and its policy will start it again.
	Ready     State = "ready"     // It runs and is ready, or has finished with success.
	Tolerated State = "tolerated" // It has failed, and its dependants only needed its end.
	Failed    State = "failed"
	Skipped   State = "skipped"
	Cancelled State = "cancelled" // It was brought down before it started.
	Ended     State = "ended"     // It was stopped.
)

// UnderWay reports whether the service may still become ready.
func (s State) UnderWay() bool { return s == Pending || s == Starting || s == Crashed }

// Fails reports whether the stack has failed if one of its services is so.
func (s State) Fails() bool { return s == Failed || s == Skipped }

// A Report describes one service.
type Report struct {
	Name  string
	State State
	// Session is nil if it has not started.
	Session *supervisor.Session
	// Info is the session's at the moment that State is about. It may have moved on since.
	Info supervisor.Info
	// Start is where in the log its latest start by Up or a reset begins, and Run where
	// its latest run does.
	Start, Run supervisor.Pos
	// Unchanged means that the call has left it as it was, and Changed that the call has
	// stopped it to start it with other settings.
	Unchanged, Changed bool
	// Changes names some of those settings.
	Changes []string
	// PortWasTaken is that of its probe, if another's listener has been there from the start.
	PortWasTaken int
	// ResetVariables names those to which a reset has given other values than Up did.
	ResetVariables []string
	// Busy means that it has no probe, and has not stopped using the CPU while the call waited.
	Busy bool
	// Stopping means that its processes are being ended.
	Stopping bool
	// OneOff means that another service waits for its end, at which these codes count as success.
	OneOff       bool
	SuccessCodes []int
	Port         int
	WaitsFor     []plan.Dependency
	SkippedFor   plan.Dependency
	// Problem is why it could not start, or is not ready.
	Problem string
}

func (l *Launch) stateOf(s *service) State {
	switch now := s.entry().stage; now {
	case pending, starting:
		return Pending
	case running:
		if l.endAwaited[s.plan.Name] && !s.trial.over {
			return Starting // Only its end will say how it went.
		}
		return s.runningState()
	case succeeded, failed:
		if now == succeeded && (s.oneOff || !s.trial.neverReady()) {
			return Ready
		}
		if l.mayFail[s.plan.Name] && !s.entry().endsStack() {
			return Tolerated
		}
	case stopped:
		return Ended
	case skipped:
		return Skipped
	case cancelled:
		return Cancelled
	case unstartable:
	}
	return Failed
}

func (s *service) runningState() State {
	t := s.trial
	switch {
	case t.ready():
		return Ready
	case !t.over || s.seen.phase != supervisor.PhaseBackingOff:
		return Starting
	case t.run.Succeeded() && !t.neverReady():
		return Ready // It is a job that repeats.
	case !t.wasReady && s.falseStarts+1 >= maxFalseStarts && s.spec.MaxRestarts == supervisor.Unlimited:
		return Failed
	}
	return Crashed
}

func (l *Launch) report(s *service) Report {
	report := Report{
		Name: s.plan.Name, State: l.stateOf(s), Session: s.session, Unchanged: !l.fresh[s] && s.session != nil,
		Info: s.seen.info, Changed: slices.Contains(l.changed, s.plan.Name), ResetVariables: s.resetVariables(),
		OneOff: s.oneOff, SuccessCodes: s.plan.SuccessCodes, Port: s.plan.Port, SkippedFor: s.entry().skippedFor,
		Stopping: s.seen.phase == supervisor.PhaseStopping,
	}
	if report.Changed {
		report.Changes = s.changes
	}
	switch {
	case report.State == Pending:
		report.WaitsFor = slices.Clone(s.entry().unmet)
	case s.startErr != nil:
		report.Problem = s.startErr.Error()
	case s.trial != nil:
		report.Start, report.Run = s.trial.command.Span().From, s.trial.run.From
		report.PortWasTaken = s.trial.takenPort
		report.Busy = s.plan.Readiness == nil && !l.endAwaited[s.plan.Name] && !s.trial.over && s.trial.lastBusy.After(l.began)
		if report.State != Ready && report.State != Ended {
			report.Problem = s.session.Conceal(s.problem())
		}
	}
	return report
}

// resetVariables returns the names of the variables in which a live service differs from its spec.
func (s *service) resetVariables() (names []string) {
	if s.session == nil || !s.session.Live() {
		return nil
	}
	known, _ := s.session.Recall() // It fails only if the session has just ended, and then has no variables.
	for _, variable := range known.Spec.Variables {
		if !slices.Contains(s.spec.Env, variable) {
			name, _, _ := strings.Cut(variable, "=")
			names = append(names, name)
		}
	}
	return names
}

// problem says why a service that has started is not ready, where its status does not.
func (s *service) problem() string {
	t, live := s.trial, s.entry().stage == running
	switch {
	case s.seen.info.Status.Unhealthy:
		return ""
	case t.probeErr != nil && (live || s.entry().stage == succeeded):
		return t.probeErr.Error()
	case s.seen.phase == supervisor.PhaseBackingOff:
		return "it has ended, and will be restarted"
	case s.entry().stage == failed || !t.neverReady():
		return ""
	case s.plan.ReadyLine != "":
		return fmt.Sprintf("it has not printed %q", s.plan.ReadyLine)
	}
	return "its readiness probe has not passed"
}
