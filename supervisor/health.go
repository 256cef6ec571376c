package supervisor

import (
	"context"
	"sync/atomic"
)

// A Run is one start of a session's program, whether by Start, by Session.Restart or
// by a Restart policy. It is for whoever watches over the program's health.
type Run struct {
	// From is where the run's output begins in the log.
	From Pos

	ctx     context.Context
	cancel  context.CancelFunc
	failure chan string // holds the reason that Fail was first given

	succeeded atomic.Bool
}

func newRun(from Pos) *Run {
	ctx, cancel := context.WithCancel(context.Background())
	return &Run{From: from, ctx: ctx, cancel: cancel, failure: make(chan string, 1)}
}

// Context is done once the run is over or is being ended: its program has exited
// (unless it has daemonized), it has failed, or its shutdown has begun.
func (r *Run) Context() context.Context { return r.ctx }

// Succeeded reports whether the program has exited with success, and has not daemonized.
// That is known before Context is done.
func (r *Run) Succeeded() bool { return r.succeeded.Load() }

// Fail ends the run by the Spec's Shutdown, as a failure to which the Restart policy
// applies. The reason, such as "readiness probe failed 3 times: connection refused", goes
// to the log. If no restart follows, the Status is Unhealthy and has it as its Warning.
// Fail does not wait. It does nothing once Context is done, so that a late verdict
// cannot hit the next run.
func (r *Run) Fail(reason string) {
	select {
	case r.failure <- reason:
	default:
	}
}

// LatestRun returns the run that started last, which may be over, or nil if this
// Supervisor has started none. Changed announces each new one:
//
//	for seen := (*Run)(nil); ; {
//		changed := s.Changed()
//		if run := s.LatestRun(); run != seen {
//			seen = run
//			go watch(run)
//		}
//		<-changed
//	}
func (s *Session) LatestRun() *Run { return s.latestRun.Load() }

// endUnhealthy shuts down a run that has failed its health check, unless the life is
// to stop anyway.
func (s *Session) endUnhealthy(l *life, r *run, reason string) (status Status, stopping bool) {
	if isClosed(l.stopping) {
		return status, true
	}
	s.treeSpan.awaitRestart() // What it has printed is no sign of life any more.
	reason = clip(s.Conceal(oneLine(reason)))
	s.output.note("unhealthy: %s", reason)
	s.lifecycle.healthFailed()
	s.announce()
	go r.heedStop(l)
	result := s.shutDown(l, r, l.spec.Shutdown.grace(DefaultGrace))
	r.losePatience()
	status = Status{State: Done, Exit: new(unhealthyExit), Unhealthy: true, Warning: reason, Killed: result.Killed, Survivors: result.Survivors}
	if result.Survivors == nil {
		if own := l.spec.statusOf(r); !own.Succeeded() {
			status.Exit, status.Signal = own.Exit, own.Signal
		}
	}
	return status, false
}

// unhealthyExit stands in for the status of an unhealthy program that exits with
// success when it is asked to, so that whoever looks only at Exit sees a failure.
const unhealthyExit = 1
