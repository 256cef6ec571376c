package supervisor

import (
	"sync"
	"time"
)

// A treeSpan knows which part of the log is the current tree's, so that what a dead
// process printed does not pass for a sign of life.
type treeSpan struct {
	mu     sync.Mutex
	start  Pos
	exited time.Time // is set from a program's exit until its policy has started it again
}

func (t *treeSpan) begin(start Pos) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.start, t.exited = start, time.Time{}
}

func (t *treeSpan) awaitRestart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exited = time.Now()
}

func (t *treeSpan) get() (start Pos, exited time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.start, t.exited
}

// markTreeStart gives what is printed from now on to the tree that is about to start, and
// returns where that begins.
func (s *Session) markTreeStart() Pos {
	start := s.output.settle(true)
	s.treeSpan.begin(start)
	if start.Offset > 0 {
		s.journal.add(recordLine{Tree: newRecordedPos(start)})
	}
	return start
}

// TreeStart returns where in the log the output of the current tree begins, or that of the
// last tree if the session has ended. It moves on with each Restart, and with each start
// that a Restart policy makes. From when a tree is to be replaced until the next one has
// started, it is the end of the log. Wait tries Until on nothing before it.
func (s *Session) TreeStart() Pos { return s.treeStartFor(time.Now()) }

// treeStartFor is TreeStart for a wait that began then. Such a wait still gets the last words
// of a program that has exited since, or else a race would decide whether it saw them.
func (s *Session) treeStartFor(began time.Time) Pos {
	// The end is taken first, so that it cannot lie in the output of a tree that starts meanwhile.
	var end Pos
	if log, err := s.Log(); err == nil {
		end = log.End()
	}
	phase := s.Phase()
	start, exited := s.treeSpan.get()
	if phase.awaitsTree() || (phase.live() && !exited.IsZero() && exited.Before(began)) {
		return end
	}
	return start
}

// BetweenTrees reports whether the session's tree is being replaced, by Restart or by its policy.
func (s *Session) BetweenTrees() bool {
	phase := s.Phase()
	return phase.awaitsTree() || phase == PhaseBackingOff
}

// awaitsTree reports whether Start or Restart is under way.
func (p Phase) awaitsTree() bool { return p == PhaseReplacing || p == PhaseStarting }

// programGoesOn reports whether the session's program runs, or is about to again.
func (lc *lifecycle) programGoesOn() bool {
	lc.mu.Lock()
	defer lc.mu.Unlock()
	return lc.phase.awaitsTree() || (lc.life != nil && lc.life.command.Running())
}
