package supervisor

import "fmt"

// A Phase is where a session stands in its life. It says what the supervisor is
// doing with the session, where a State says how its program or command is doing.
type Phase string

// The phases. A session is live in all but PhaseNew, PhaseEnded and PhaseGaveUp.
const (
	// PhaseNew is a session that has a folder and has never been started.
	PhaseNew Phase = "new"
	// PhaseStarting is a session that is being recorded and given a process tree.
	PhaseStarting Phase = "starting"
	// PhaseRunning is a session whose program runs.
	PhaseRunning Phase = "running"
	// PhaseDaemonized is a session whose program has launched a service and exited, as
	// Spec.Daemonizes allows. It may have no processes.
	PhaseDaemonized Phase = "daemonized"
	// PhaseUnhealthy is a session whose tree is being ended because of Run.Fail.
	PhaseUnhealthy Phase = "unhealthy"
	// PhaseBackingOff is a session between two runs of its Restart policy.
	PhaseBackingOff Phase = "backing-off"
	// PhaseLeftovers is a session whose program has finished and left processes running.
	PhaseLeftovers Phase = "leftovers"
	// PhaseStopping is a session whose tree is being ended for good.
	PhaseStopping Phase = "stopping"
	// PhaseReplacing is a session whose tree is being ended by Session.Restart.
	PhaseReplacing Phase = "replacing"
	// PhaseEnded is a session that has no processes. It can be started again.
	PhaseEnded Phase = "ended"
	// PhaseGaveUp is PhaseEnded for a session whose Restart policy has given up.
	PhaseGaveUp Phase = "gave-up"
)

func (p Phase) live() bool { return p != PhaseNew && p != PhaseEnded && p != PhaseGaveUp }

// Each method below is an event. It returns the next phase, or else the same phase
// and an error if the event cannot happen there. What a tree does by itself can
// cross with a request to end it, so PhaseStopping and PhaseReplacing accept
// those events and stay as they are.

// startRequested is a call of Supervisor.Start or Session.Restart.
func (p Phase) startRequested() (Phase, error) {
	switch p {
	case PhaseNew, PhaseEnded, PhaseGaveUp:
		return PhaseStarting, nil
	case PhaseRunning, PhaseDaemonized, PhaseUnhealthy, PhaseBackingOff, PhaseLeftovers, PhaseStopping:
		return PhaseReplacing, nil
	}
	return p.impossible("startRequested")
}

// startFailed means that the requested start has made no tree.
func (p Phase) startFailed() (Phase, error) {
	switch p {
	case PhaseStarting, PhaseStopping:
		return PhaseEnded, nil
	}
	return p.impossible("startFailed")
}

// treeStarted means that the program runs, for the first time or after a backoff.
func (p Phase) treeStarted() (Phase, error) {
	switch p {
	case PhaseStarting, PhaseBackingOff:
		return PhaseRunning, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("treeStarted")
}

// daemonized means that a program that Daemonizes has exited with success.
func (p Phase) daemonized() (Phase, error) {
	switch p {
	case PhaseRunning:
		return PhaseDaemonized, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("daemonized")
}

// healthFailed is a call of Run.Fail.
func (p Phase) healthFailed() (Phase, error) {
	switch p {
	case PhaseRunning, PhaseDaemonized:
		return PhaseUnhealthy, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("healthFailed")
}

// restartScheduled means that the program has ended and its policy wants it again.
func (p Phase) restartScheduled() (Phase, error) {
	switch p {
	case PhaseRunning, PhaseDaemonized, PhaseUnhealthy:
		return PhaseBackingOff, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("restartScheduled")
}

// processesLeft means that the program has finished and the rest of its tree has not.
func (p Phase) processesLeft() (Phase, error) {
	switch p {
	case PhaseRunning:
		return PhaseLeftovers, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("processesLeft")
}

// stopRequested is a Stop, a timeout, the memory limit, a lapsed linger or a panic.
func (p Phase) stopRequested() (Phase, error) {
	switch p {
	case PhaseStarting, PhaseRunning, PhaseDaemonized, PhaseUnhealthy, PhaseBackingOff, PhaseLeftovers:
		return PhaseStopping, nil
	case PhaseStopping, PhaseReplacing:
		return p, nil
	}
	return p.impossible("stopRequested")
}

// treeGone means that the last tree has gone, and no policy starts another.
func (p Phase) treeGone() (Phase, error) {
	switch p {
	case PhaseRunning, PhaseDaemonized, PhaseUnhealthy, PhaseLeftovers, PhaseStopping:
		return PhaseEnded, nil
	case PhaseReplacing:
		return PhaseStarting, nil
	}
	return p.impossible("treeGone")
}

// policyGaveUp is treeGone for a Restart policy that has failed too often.
func (p Phase) policyGaveUp() (Phase, error) {
	switch p {
	case PhaseRunning, PhaseDaemonized, PhaseUnhealthy, PhaseBackingOff, PhaseStopping:
		return PhaseGaveUp, nil
	case PhaseReplacing:
		return PhaseStarting, nil
	}
	return p.impossible("policyGaveUp")
}

func (p Phase) impossible(event string) (Phase, error) {
	return p, fmt.Errorf("impossible event %s in phase %s", event, p)
}
