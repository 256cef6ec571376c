package supervisor

import (
	"slices"
	"sync"
	"time"
)

// lapseWindow is how close two services' lingers must lapse to count as lapsing together.
// Holds are given up one by one, so their deadlines are never equal.
const lapseWindow = 100 * time.Millisecond

// A lapseTimer gathers the services whose lingers lapse together, so that they can be
// stopped in the order of their dependencies.
type lapseTimer struct {
	mu    sync.Mutex
	timer *time.Timer
}

// lapse is called when the session's linger has run out.
func (s *Session) lapse() {
	if !s.Info().Service {
		s.stopIfLapsed()
		return
	}
	lapses := &s.sup.lapses
	lapses.mu.Lock()
	defer lapses.mu.Unlock()
	if lapses.timer == nil {
		lapses.timer = time.AfterFunc(lapseWindow, s.sup.stopLapsedServices)
	} else {
		lapses.timer.Reset(lapseWindow)
	}
}

// stopLapsedServices looks at each linger again when its turn comes, because a client may
// have returned while the dependants were shutting down.
func (sup *Supervisor) stopLapsedServices() {
	lapsed := slices.DeleteFunc(sup.Live(), func(s *Session) bool { return !s.Info().Service || !s.linger.ranOut() })
	sup.inStopOrder(lapsed, func(s *Session) {
		s.stopIfLapsed()
		if l := s.lifecycle.currentLife(); l != nil && isClosed(l.stopping) {
			<-l.done
		}
	})
}

// ranOut is lapsed, but false for a session that has yet to be held since its start.
func (l *linger) ranOut() bool {
	l.mu.Lock()
	timed := l.timer != nil
	l.mu.Unlock()
	return timed && l.lapsed()
}
