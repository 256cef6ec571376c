package supervisor

import "time"

// Stop ends the whole tree, politely for grace and then by force, and returns
// the session's status once it has gone. The program is asked as its Spec's Shutdown
// says, for which Grace gives the time. Stopping an ended session does nothing.
func (s *Session) Stop(grace time.Duration) Status {
	s.restarting.Lock() // A Restart that is under way finishes first.
	l := s.lifecycle.currentLife()
	s.restarting.Unlock()
	s.stopAndWait(l, grace)
	return s.Info().Status
}

// stopAndWait returns when l, which may be nil, has ended.
func (s *Session) stopAndWait(l *life, grace time.Duration) {
	if l == nil {
		return
	}
	s.Audit("stop", "")
	s.stopWithin(l, Stopped, grace)
	<-l.done
}

// stopWithin has l end within grace, even if an earlier request is more patient.
func (s *Session) stopWithin(l *life, reason State, grace time.Duration) {
	if s.requestStop(l, reason, grace) {
		return
	}
	select {
	case <-l.done:
	case <-time.After(grace):
		if current, r := s.lifecycle.current(); current == l && r != nil {
			r.kill()
		}
	}
}

// requestStop asks for l's end without waiting, and reports whether it was the
// first to. The first request gives the reason and the grace.
func (s *Session) requestStop(l *life, reason State, grace time.Duration) (first bool) {
	first = s.lifecycle.stopRequested(l, reason, grace)
	if first {
		s.announce()
	}
	return first
}
