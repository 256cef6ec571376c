package supervisor

import (
	"cmp"
	"slices"
	"time"
)

// A Restart is a policy for starting a program again.
type Restart string

// The policies. The zero value never restarts.
const (
	OnFailure Restart = "on-failure"
	Always    Restart = "always"
)

// Unlimited is the Spec.MaxRestarts of a policy that never gives up.
const Unlimited = -1

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 5 * time.Second
	// maxStreak bounds the restarts in a row. A run that lasts for steadyRun
	// starts the count afresh.
	maxStreak = 8
	steadyRun = 30 * time.Second
)

// appliesTo reports whether the policy restarts a program that ended so.
func (policy Restart) appliesTo(status Status) bool {
	return policy == Always || (policy == OnFailure && !status.Succeeded())
}

// Succeeded reports whether the program has finished by itself, with the exit
// status 0 or one of its Spec's SuccessCodes.
func (status Status) Succeeded() bool {
	return status.State == Done && status.Exit != nil && (*status.Exit == 0 || status.Accepted)
}

// statusOf waits for the end of a run's program, and describes it.
func (spec Spec) statusOf(r *run) Status {
	exit := r.tree.Wait()
	return Status{State: Done, Exit: &exit, Signal: r.tree.EndedBy(), Accepted: exit != 0 && slices.Contains(spec.SuccessCodes, exit)}
}

// givesUp reports whether no restart may follow so many in all, and so many in a row.
func (spec Spec) givesUp(restarts, streak int) bool {
	if spec.MaxRestarts == 0 {
		return streak >= maxStreak
	}
	return spec.MaxRestarts > 0 && restarts >= spec.MaxRestarts
}

// backoffAfter returns the pause that follows so many restarts in a row.
func (spec Spec) backoffAfter(streak int) time.Duration {
	growing := min(firstBackoff<<min(streak, maxStreak), maxBackoff)
	return cmp.Or(max(spec.Backoff, 0), growing)
}
