package supervisor

import "cmp"

const (
	daemonGone        = "the processes that it launched have ended"
	daemonUnwatched   = "no process is left to watch, so only a probe or a stop can end it"
	daemonUntraceable = "it left no process: if it runs elsewhere, give it a shutdown command or a probe"

	// daemonExit stands in for the status of a launched service whose own is 0 or unknown,
	// so that whoever looks only at Exit sees a failure.
	daemonExit = 1
)

// awaitDaemon is awaitRun for the service that a program has launched.
func (s *Session) awaitDaemon(l *life, r *run) (status Status, stopping bool) {
	var gone <-chan struct{}
	switch {
	case r.tree.Outlived():
		gone = r.tree.Gone()
	case l.spec.Probed || l.spec.Shutdown.Command.isSet():
		// It may be outside the tree, as a container is, where it cannot be seen to end.
		s.output.note("%s", daemonUnwatched)
		s.update(func(info *Info) { info.Status.Warning = daemonUnwatched })
		defer s.update(func(info *Info) { info.Status.Warning = "" })
	default:
		r.untraceable = true
		return s.daemonFailed(daemonUntraceable, daemonExit), false
	}
	s.lifecycle.daemonized()
	s.announce()
	select {
	case <-l.stopping:
		return status, true
	case reason := <-r.failure:
		return s.endUnhealthy(l, r, reason)
	case <-gone:
		return s.daemonFailed(daemonGone, cmp.Or(r.tree.OrphanStatus(), daemonExit)), false
	}
}

// daemonFailed logs the end of a launched service, and returns its status.
func (s *Session) daemonFailed(reason string, exit int) Status {
	s.output.note("failed: %s", reason)
	return Status{State: Done, Exit: &exit, Warning: reason}
}
