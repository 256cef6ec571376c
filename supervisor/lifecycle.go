package supervisor

import (
	"log"
	"sync"
	"time"
)

// A life lasts from a Spec's start until its last process has gone. A Restart
// policy gives it several runs in turn. Session.Restart begins another life.
type life struct {
	spec     Spec
	command  *Command      // is the program itself, or nil in a REPL
	stopping chan struct{} // is closed once stopReason and stopGrace are set
	done     chan struct{} // is closed once the end has been published
	sides    sideProcesses

	// The lifecycle's lock guards the rest.
	run        *run // is nil before the first run and between two
	stopReason State
	stopGrace  time.Duration
	warning    string  // describes the first panic, if there was one
	ending     *ending // is set while the end is recorded but not yet published
}

func newLife(spec Spec) *life {
	return &life{spec: spec, stopping: make(chan struct{}), done: make(chan struct{}), sides: newSideProcesses()}
}

// An ending says how, when and where in the log a life or a command ended.
type ending struct {
	status Status
	time   time.Time
	pos    Pos
}

// A lifecycle holds a session's phase and the facts that change with it. It has a
// method for each event of Phase. All its methods touch memory only: they queue
// lines for the record, and leave it to the caller to flush those.
type lifecycle struct {
	session *Session

	mu    sync.Mutex
	phase Phase
	info  Info
	life  *life // is nil unless a life has begun and not ended
}

// applyLocked moves to the next phase. An impossible event is a bug in this
// package, which is logged rather than allowed to end the other sessions.
func (lc *lifecycle) applyLocked(event func(Phase) (Phase, error)) {
	next, err := event(lc.phase)
	if err != nil {
		log.Printf("session %s: %v", lc.info.ID, err)
	}
	lc.phase = next
}

// startRequested makes the session live, if its name and the limit on sessions
// allow. It returns the life that has to end first, if there is one.
func (lc *lifecycle) startRequested() (old *life, err error) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	if err := lc.session.sup.admit(lc.session); err != nil {
		return nil, err
	}
	lc.applyLocked(Phase.startRequested)
	return lc.life, nil
}

// install makes l the current life, which info describes.
func (lc *lifecycle) install(l *life, info Info) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.life, lc.info = l, info
	lc.recordLocked()
}

func (lc *lifecycle) treeStarted(r *run) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.treeStarted)
	lc.life.run = r
	lc.session.latestRun.Store(r.Run)
	lc.info.PID, lc.info.Started = r.tree.PID(), r.started
}

func (lc *lifecycle) restartScheduled() {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.restartScheduled)
	lc.life.run = nil
}

func (lc *lifecycle) daemonized() {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.daemonized)
}

func (lc *lifecycle) healthFailed() {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.healthFailed)
}

// processesLeft publishes the status of the program, whose tree lives on.
func (lc *lifecycle) processesLeft(status Status) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.processesLeft)
	lc.info.Status = status
	lc.recordLocked()
}

// stopRequested asks l's goroutine to end it. It reports false if l has been
// asked before, or is over: a timer can outlast the life that set it.
func (lc *lifecycle) stopRequested(l *life, reason State, grace time.Duration) (first bool) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	if l != lc.life {
		return false
	}
	lc.applyLocked(Phase.stopRequested)
	if l.stopReason != "" {
		return false
	}
	l.stopReason, l.stopGrace = reason, grace
	close(l.stopping)
	return true
}

// recordEnd queues the end of the current life and of its commands for the record,
// ahead of publishEnd, so that they can be on disk before anybody sees them.
func (lc *lifecycle) recordEnd(end ending) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.life.ending = &end
	lc.session.history.recordEnd(end)
	lc.recordLocked()
}

// publishEnd is the event treeGone or policyGaveUp, whichever was recorded.
func (lc *lifecycle) publishEnd() {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	end := *lc.life.ending
	if end.status.GaveUp {
		lc.applyLocked(Phase.policyGaveUp)
	} else {
		lc.applyLocked(Phase.treeGone)
	}
	lc.info.Status, lc.info.Ended = end.status, end.time
	lc.dropLifeLocked(end)
}

// recordFailedStart is recordEnd for a start that has made no tree. The session is
// described again as it was before.
func (lc *lifecycle) recordFailedStart(before Info, end ending) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.info = before
	lc.session.history.recordEnd(end)
	lc.recordLocked()
}

// startFailed publishes what recordFailedStart has recorded.
func (lc *lifecycle) startFailed(end ending) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lc.applyLocked(Phase.startFailed)
	lc.dropLifeLocked(end)
}

// dropLifeLocked ends the commands and frees the name under the same lock as the
// change of phase, so that whoever sees one of the three sees them all.
func (lc *lifecycle) dropLifeLocked(end ending) {
	s := lc.session
	lc.life = nil
	if !lc.phase.live() {
		s.linger.cancel()
		s.sup.retire(s)
	}
	s.history.finishUnclaimed(end)
}

// update changes facts that have no bearing on the phase.
func (lc *lifecycle) update(change func(*Info)) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	change(&lc.info)
	lc.recordLocked()
}

// setWarning keeps the first warning that l is given.
func (lc *lifecycle) setWarning(l *life, warning string) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	if l.warning != "" {
		return
	}
	l.warning = warning
	if l == lc.life {
		lc.session.history.warnRunning(warning)
	}
}

func (lc *lifecycle) warning(l *life) string {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	return l.warning
}

func (lc *lifecycle) recordLocked() { lc.session.journal.add(lc.lineLocked()) }

// lineLocked describes the session for the record, which learns of an end first.
func (lc *lifecycle) lineLocked() recordLine {
	info := lc.info
	if lc.life != nil && lc.life.ending != nil {
		info.Status, info.Ended = lc.life.ending.status, lc.life.ending.time
	}
	return lc.session.sup.sessionLine(info)
}

// wholeRecord returns the lines of a record in which none is replaced by another.
func (lc *lifecycle) wholeRecord() []recordLine {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	lines := []recordLine{lc.lineLocked()}
	for _, command := range lc.session.history.recorded() {
		lines = append(lines, recordLine{Command: command})
	}
	return lines
}

// describe returns the info, in which a REPL is Running for as long as a command is.
func (lc *lifecycle) describe() Info {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	info := lc.info
	if lc.phase.awaitsTree() && !info.Ended.IsZero() {
		info.Status, info.Ended = Status{State: Running}, time.Time{}
	}
	if info.Status.State == Idle && lc.session.history.running() != nil {
		info.Status.State = Running
	}
	return info
}

func (lc *lifecycle) currentPhase() Phase {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	return lc.phase
}

// current returns the life and its run, either of which may be nil.
func (lc *lifecycle) current() (*life, *run) {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	if lc.life == nil {
		return nil, nil
	}
	return lc.life, lc.life.run
}

func (lc *lifecycle) currentLife() *life {
	l, _ := lc.current()
	return l
}

func (lc *lifecycle) currentRun() *run {
	_, r := lc.current()
	return r
}
