package supervisor

import (
	"slices"
	"sync"
	"time"
)

// A linger counts the holds on a session, and times how long it stays after them.
type linger struct {
	mu       sync.Mutex
	holds    []time.Duration // has the stay that each will ask for
	deadline time.Time       // is the latest that any released hold has asked for
	timer    *time.Timer
}

func (l *linger) hold(stay time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holds = append(l.holds, stay)
	l.cancelLocked()
}

// release gives up a hold. After the last one it calls lapse, unless that is nil,
// at the deadline.
func (l *linger) release(stay time.Duration, lapse func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if until := time.Now().Add(stay); until.After(l.deadline) {
		l.deadline = until
	}
	i := slices.Index(l.holds, stay)
	l.holds = slices.Delete(l.holds, i, i+1)
	if len(l.holds) == 0 && lapse != nil {
		l.timer = time.AfterFunc(time.Until(l.deadline), lapse)
	}
}

// resume times again, for a session that has started again, a stay that has yet to run out.
func (l *linger) resume(lapse func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stay := time.Until(l.deadline); stay > 0 && len(l.holds) == 0 && l.timer == nil {
		l.timer = time.AfterFunc(stay, lapse)
	}
}

// lapsed reports whether no hold remains and the deadline has passed.
func (l *linger) lapsed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.holds) == 0 && !time.Now().Before(l.deadline)
}

func (l *linger) cancel() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cancelLocked()
}

func (l *linger) cancelLocked() {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}

// Hold keeps a Transient session until linger after release is called. The
// session is stopped when every hold has lapsed. Only the first call of release counts.
func (s *Session) Hold(linger time.Duration) (release func()) {
	s.linger.hold(linger)
	return sync.OnceFunc(func() {
		if s.Live() {
			s.linger.release(linger, s.lapse)
		} else {
			s.linger.release(linger, nil)
		}
	})
}

// Linger returns how long a Transient session will stay: from the release of its holds if
// it is held, and otherwise from now.
func (s *Session) Linger() (stay time.Duration, held bool) {
	l := &s.linger
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.holds) > 0 {
		return slices.Max(l.holds), true
	}
	return max(0, time.Until(l.deadline)), false
}

func (s *Session) stopIfLapsed() {
	s.restarting.Lock() // A Restart that is under way finishes first.
	defer s.restarting.Unlock()
	if l := s.lifecycle.currentLife(); l != nil && s.Info().Transient && s.linger.lapsed() {
		if s.Phase() != PhaseStopping {
			s.update(func(info *Info) { info.Lapsed = true })
		}
		s.requestStop(l, Stopped, s.Grace())
	}
}

// Keep makes a Transient session stay until it is stopped.
func (s *Session) Keep() {
	if s.Info().Transient {
		s.update(func(info *Info) { info.Transient = false })
	}
}
