package supervisor

import (
	"fmt"
	"time"

	"github.com/paddock/paddock/platform"
)

const (
	// shortGrace is for a tree that is in the way of another, or has had its time.
	shortGrace = 500 * time.Millisecond

	// The processes that a finished program has left may end unreported until they
	// have been silent for leftoverQuiet, or for leftoverPatience in all.
	leftoverQuiet    = 100 * time.Millisecond
	leftoverPatience = 500 * time.Millisecond
)

// supervise is the one goroutine that takes a life from its first run to its end.
func (s *Session) supervise(l *life) {
	if l.spec.Timeout > 0 {
		timer := time.AfterFunc(l.spec.Timeout, func() { s.stopWithin(l, Timeout, l.spec.Shutdown.grace(shortGrace)) })
		defer timer.Stop()
	}
	var status Status
	if !s.guardFor(l).run(func() { status = s.awaitEnd(l) }) {
		status = s.endRun(l, s.Info().Status.Restarts)
	}
	s.finish(l, status)
}

// awaitEnd restarts the program as its policy says, and returns the life's status
// when its last tree has gone.
func (s *Session) awaitEnd(l *life) Status {
	for restarts, streak := 0, 0; ; restarts, streak = restarts+1, streak+1 {
		r := s.lifecycle.currentRun()
		status, stopping := s.awaitRun(l, r)
		if stopping {
			return s.endRun(l, restarts)
		}
		if l.spec.Driver != nil {
			result := r.end(shortGrace)
			status.State, status.Killed, status.Survivors = Exited, max(status.Killed, result.Killed), result.Survivors
			return status
		}
		status.Restarts = restarts
		if !l.spec.Restart.appliesTo(status) || r.untraceable {
			if status.Unhealthy { // Nothing is left of the tree.
				r.releaseTap()
				return status
			}
			return s.awaitLeftovers(l, r, status)
		}

		if time.Since(r.started) >= steadyRun {
			streak = 0
		}
		status.Survivors = r.end(shortGrace).Survivors
		s.output.logAltScreen()
		if l.spec.givesUp(restarts, streak) || status.Survivors != nil {
			s.output.note("%s; giving up after %d restarts", describeEnd(status), restarts)
			status.GaveUp = true
			return status
		}
		s.output.leaveAltScreen()
		backoff := l.spec.backoffAfter(streak)
		s.output.note("%s; restart %d in %v", describeEnd(status), restarts+1, backoff)
		if !s.backOff(l, backoff) {
			return s.endRun(l, restarts)
		}
		s.update(func(info *Info) { info.Status.Restarts = restarts + 1 })
		if err := s.spawn(l); err != nil {
			s.output.note("cannot restart: %v", err)
			status.GaveUp = true
			return status
		}
	}
}

// awaitRun returns how the program has ended, unless the life is to stop first.
func (s *Session) awaitRun(l *life, r *run) (status Status, stopping bool) {
	defer r.cancel()
	select {
	case <-l.stopping:
		return status, true
	case reason := <-r.failure:
		// A probe also fails because the program has just exited, which is then the news.
		if l.spec.Daemonizes || !isClosed(r.exited) {
			return s.endUnhealthy(l, r, reason)
		}
	case <-r.exited:
	}
	status = l.spec.statusOf(r)
	if l.spec.Daemonizes && status.Succeeded() {
		return s.awaitDaemon(l, r)
	}
	r.succeeded.Store(status.Succeeded())
	return status, false
}

// describeEnd words the end of a run for the log.
func describeEnd(status Status) string {
	if status.Unhealthy {
		return "ended as unhealthy"
	}
	return fmt.Sprintf("exited with status %d", *status.Exit)
}

// backOff waits between two runs. It reports false if the life is to stop instead.
func (s *Session) backOff(l *life, backoff time.Duration) bool {
	s.treeSpan.awaitRestart()
	s.lifecycle.restartScheduled()
	s.announce()
	select {
	case <-l.stopping:
		return false
	case <-time.After(backoff):
		return true
	}
}

// endRun ends the tree, if there is one, of a life that has been asked to stop.
func (s *Session) endRun(l *life, restarts int) Status {
	if l.stopReason == Timeout {
		s.output.logAltScreen() // A program that tidies up on TERM would take along what it was stuck at.
	}
	var result platform.Result
	if r := s.lifecycle.currentRun(); r != nil {
		result = s.shutDown(l, r, l.stopGrace)
	}
	return Status{State: l.stopReason, Restarts: restarts, Killed: result.Killed, Survivors: result.Survivors}
}

// awaitLeftovers reports the program's end if it has left processes behind, and
// supervises those until they have gone.
func (s *Session) awaitLeftovers(l *life, r *run, status Status) Status {
	defer r.releaseTap()
	if s.goesSoon(r) {
		return status
	}
	if len(r.tree.Processes()) > 0 && s.lifecycle.warning(l) == "" {
		s.lifecycle.processesLeft(status)
		l.command.Finish(status)
		s.Sync()
	}
	select {
	case <-r.tree.Gone():
		return status
	case <-l.stopping:
		stopped := s.endRun(l, status.Restarts)
		stopped.Exit, stopped.Signal, stopped.Accepted = status.Exit, status.Signal, status.Accepted
		return stopped
	}
}

// goesSoon reports whether the tree goes just after its program, as it does when a
// process only filters the output: exec > >(tee log).
func (s *Session) goesSoon(r *run) bool {
	for start := time.Now(); time.Since(start) < leftoverPatience; {
		select {
		case <-r.tree.Gone():
			return true
		case <-s.Printed():
		case <-time.After(leftoverQuiet):
			return false
		}
	}
	return false
}

// finish ends a life whose tree has gone. It writes the log and the record before
// it publishes the end, so that whoever sees the end finds both on disk.
func (s *Session) finish(l *life, status Status) {
	l.sides.end()
	s.output.logAltScreen()
	if status.State == Limit {
		s.output.note("ended for using more than its memory limit (memory_mb = %d)", l.spec.MemoryBytes>>20)
	}
	if l.spec.Driver != nil {
		s.guardFor(l).run(func() { l.spec.Driver.Ended() })
	}
	pos := s.output.settle(false)
	if warning := s.lifecycle.warning(l); warning != "" {
		status = Status{State: Lost, Restarts: status.Restarts, Killed: status.Killed, Survivors: status.Survivors, Warning: warning}
		s.output.note("%s", warning)
		s.output.dropScreen() // The panic may have damaged it. The log can give another.
		pos = s.output.settle(false)
	}
	if s.Phase() != PhaseReplacing {
		s.output.closeScreen()
	}
	s.output.closeLog()
	s.concealScripts()
	s.lifecycle.recordEnd(ending{status: status, time: time.Now(), pos: pos})
	s.closeRecord()
	s.lifecycle.publishEnd()
	s.announceEnd(l)
}

// closeRecord writes the record and the audit entries, and closes the record's file.
func (s *Session) closeRecord() {
	s.history.codeFiles.flush()
	s.journal.close()
	s.sup.audits.flush()
}

// announceEnd wakes all who wait on a life whose end has been published.
func (s *Session) announceEnd(l *life) {
	close(l.done)
	s.announce()
	s.output.printed.fire()
	if !s.Live() {
		s.sup.keepScreen(s)
	}
}
