package platform

import (
	"time"

	"github.com/paddock/paddock/signals"
)

// killTimeout bounds the killing of processes that will not go: another
// user's, or ones in an uninterruptible sleep.
const killTimeout = 3 * time.Second

// exitTimePerProcess is about what the kernel needs to take one process apart.
const exitTimePerProcess = 100 * time.Microsecond

// killTargets are processes that are to end.
type killTargets struct {
	// signal sends sig, unless it is "", to each of them and returns their pids.
	signal func(sig signals.Signal) []int
	// gone is closed when none is left. If it is nil, they are polled.
	gone <-chan struct{}
	// earlier are targets that count as ended even if they go before the first step.
	earlier []int
}

// end climbs the ladder and then kills. One round of kills is not enough: a
// process can fork between being found and being signalled.
func (v killTargets) end(ladder signals.Ladder) Result {
	signalled := map[int]bool{}
	for _, pid := range v.earlier {
		signalled[pid] = true
	}
	send := func(sig signals.Signal) []int {
		pids := v.signal(sig)
		for _, pid := range pids {
			signalled[pid] = true
		}
		return pids
	}
	for _, step := range ladder {
		send(step.Signal)
		if v.await(step.Wait, func() []int { return v.signal("") }, v.gone == nil) {
			return Result{Killed: len(signalled)}
		}
	}
	if v.await(killTimeout, func() []int { return send(signals.Kill) }, true) {
		return Result{Killed: len(signalled)}
	}
	survivors := send("")
	return Result{Killed: len(signalled) - len(survivors), Survivors: survivors}
}

// await reports whether the targets went within limit. If repeat is set, it
// calls round at growing intervals.
func (v killTargets) await(limit time.Duration, round func() []int, repeat bool) bool {
	deadline := time.After(limit)
	for pause := time.Millisecond; ; pause = min(pause*3/2, 25*time.Millisecond) {
		var again <-chan time.Time
		if repeat {
			// A listing can miss a process while its siblings exit, so only a
			// second empty one counts.
			left := len(round())
			if left == 0 && v.gone == nil && len(v.signal("")) == 0 {
				return true
			}
			// Looking again while many are dying would only slow them.
			again = time.After(max(pause, time.Duration(left)*exitTimePerProcess))
		}
		select {
		case <-v.gone:
			return true
		case <-deadline:
			return false
		case <-again:
		}
	}
}
