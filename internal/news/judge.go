package news

import (
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/signals"
)

// signalPatience is how long a service may take to end for a signal to count as the cause.
const signalPatience = 10 * time.Second

// signalExits has the exit status of a process that dies of each signal which asks for an
// end. Any other signal ends a process at once, so that its reply tells, or not at all.
var signalExits = map[signals.Signal]int{signals.Interrupt: 130, "QUIT": 131, signals.Kill: 137, signals.Terminate: 143}

// A snapshot is how a service stands while it is not on its way from one tree to another.
type snapshot struct {
	status    api.Status
	workspace string
	// A service has ended when it is not live, or its program has failed.
	live, ended bool
	// tree is when its latest tree started.
	tree time.Time
}

// exitedWith reports whether the program has finished by itself, with one of these statuses.
func (s snapshot) exitedWith(exits ...int) bool {
	return s.status.State == api.Done && s.status.Exit != nil && slices.Contains(exits, *s.status.Exit)
}

// eventBetween reports whether a service has ended or restarted between two snapshots.
func eventBetween(before, now snapshot) bool {
	return !now.tree.Equal(before.tree) || now.ended != before.ended
}

// deeds are what one client has done to a service.
type deeds struct {
	// acting counts its stops and resets that are under way.
	acting int
	// signal is the latest by which it asked for an end, at the time signalled.
	signal    signals.Signal
	signalled time.Time
}

// explain reports whether the client itself has caused the event that led to now.
func (d deeds) explain(now snapshot, at time.Time) bool {
	signalled := at.Sub(d.signalled) < signalPatience
	switch {
	case now.status.State == api.Stopped:
		return d.acting > 0
	case now.ended:
		return signalled && !now.status.GaveUp && now.exitedWith(0, signalExits[d.signal])
	case now.status.Restarts > 0:
		return signalled
	}
	return d.acting > 0
}
