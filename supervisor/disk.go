package supervisor

import (
	"cmp"
	"os"
	"slices"
	"time"
)

const (
	// folderBytes is about what the file system spends on a session's folder.
	folderBytes = 16 << 10
	// maxRecords keeps the start quick and the memory small, however little the
	// sessions have printed.
	maxRecords = 10_000
	// freshFor is how long an ended session's record outranks others' output, so
	// that whoever ran it can read how it went.
	freshFor = time.Minute
)

// addDiskUse counts a change in the size of the session's files.
func (s *Session) addDiskUse(delta int64) {
	s.diskBytes.Add(delta)
	total := s.sup.diskBytes.Add(delta)
	if limit := s.sup.limits.Load().TotalLogBytes; limit > 0 && total > limit && delta > 0 {
		s.sup.askToTidy()
	}
}

// askToTidy has makeRoom run soon. It does not wait.
func (sup *Supervisor) askToTidy() {
	select {
	case sup.tidyRequest <- struct{}{}:
	default:
	}
}

func (sup *Supervisor) keepTidy() {
	for {
		select {
		case <-sup.tidyRequest:
			sup.makeRoom()
		case <-sup.closing:
			return
		}
	}
}

// makeRoom removes the sessions that ended first, and then the oldest output of
// the largest logs. It frees a little extra, so as not to run at every write.
func (sup *Supervisor) makeRoom() {
	sup.removeOldSessions()
	sup.shrinkLargestLogs()
}

// excessBytes is how much has to be freed, if it is positive.
func (sup *Supervisor) excessBytes() int64 {
	if limit := sup.limits.Load().TotalLogBytes; limit > 0 {
		return sup.diskBytes.Load() - limit + limit/32
	}
	return 0
}

func (sup *Supervisor) removeOldSessions() {
	sessions := sup.Sessions()
	ended := map[*Session]time.Time{}
	for _, s := range sessions {
		ended[s] = s.Info().Ended
	}
	slices.SortStableFunc(sessions, func(a, b *Session) int { return ended[a].Compare(ended[b]) })
	excessRecords := len(sessions) - maxRecords + maxRecords/32
	fits := func() bool { return excessRecords <= 0 && sup.excessBytes() <= 0 }
	for _, s := range sessions {
		if ended[s].IsZero() || time.Since(ended[s]) < freshFor || fits() {
			continue
		}
		if excessRecords <= 0 && s.diskBytes.Load() > 2*sup.excessBytes() {
			s.shrinkLog(sup.excessBytes()) // A part of this log is enough.
		}
		if !fits() && sup.removeIfEnded(s) {
			excessRecords--
		}
	}
}

func (sup *Supervisor) shrinkLargestLogs() {
	sessions := sup.Sessions()
	size := map[*Session]int64{}
	for _, s := range sessions {
		size[s] = s.diskBytes.Load()
	}
	slices.SortFunc(sessions, func(a, b *Session) int { return cmp.Compare(size[b], size[a]) })
	for _, s := range sessions {
		if sup.excessBytes() <= 0 {
			return
		}
		s.shrinkLog(sup.excessBytes())
	}
}

func (s *Session) shrinkLog(bytes int64) {
	defer s.output.guard.catch()
	if log, err := s.Log(); err == nil && s.sup.owns(s) {
		log.Shrink(bytes)
	}
}

// removeIfEnded spares a session that is live, or is being started again.
func (sup *Supervisor) removeIfEnded(s *Session) (removed bool) {
	if !s.restarting.TryLock() {
		return false
	}
	defer s.restarting.Unlock()
	if s.Live() || !sup.owns(s) {
		return false
	}
	sup.remove(s)
	return true
}

// remove forgets a session that has no processes, and deletes its folder.
func (sup *Supervisor) remove(s *Session) {
	sup.forget(s)
	_ = os.RemoveAll(s.dir) // What stays is counted again at the next Open.
	sup.disown(s.id)
}

// forget takes a session that has no processes off the list, and leaves its files.
func (sup *Supervisor) forget(s *Session) {
	sup.mu.Lock()
	delete(sup.sessions, s.id)
	sup.mu.Unlock()
	s.output.dropScreen()
	s.journal.close()
	sup.diskBytes.Add(-s.diskBytes.Swap(0))
}
