package supervisor

import "slices"

// A Condition says why a live session is not simply at work, which its State does not.
// It is "" for one that is.
type Condition string

// The conditions.
const (
	ConditionRestarting Condition = "restarting" // between two trees, or ending the first of them
	ConditionStopping   Condition = "stopping"   // being ended for good
	ConditionUnhealthy  Condition = "unhealthy"  // being ended because of Run.Fail
	ConditionSuspended  Condition = "suspended"  // stopped until CONT
)

// Condition returns the session's condition, given the processes of its Usage.
func (s *Session) Condition(processes []Process) Condition {
	switch phase := s.Phase(); {
	case phase == PhaseStopping:
		return ConditionStopping
	case phase == PhaseUnhealthy:
		return ConditionUnhealthy
	case s.BetweenTrees():
		return ConditionRestarting
	case s.Info().Suspended(processes):
		return ConditionSuspended
	}
	return ""
}

// Suspended reports whether the program is suspended, given the session's processes. A command's
// shell may only be waiting for what is, so there it is enough that all the processes without
// children are.
func (info Info) Suspended(processes []Process) bool {
	isParent := map[int]bool{}
	for _, p := range processes {
		if p.PID == info.PID && (p.Suspended || info.REPL) {
			return p.Suspended
		}
		isParent[p.Parent] = true
	}
	works := func(p Process) bool { return !p.Suspended && !isParent[p.PID] }
	return len(processes) > 0 && !slices.ContainsFunc(processes, works)
}
