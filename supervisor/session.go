package supervisor

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// A Session is one supervised process tree, or several in turn, with one log.
// Its methods may be called from any goroutine.
type Session struct {
	sup                      *Supervisor
	id, name, workspace, dir string
	created                  time.Time

	restarting sync.Mutex // is held throughout Restart
	changed    event      // is behind Changed
	diskBytes  atomic.Int64
	codeBytes  codeBytes
	latestRun  atomic.Pointer[Run]
	shortfall  atomic.Value           // is the string behind TakeShortfall
	memory     atomic.Pointer[memory] // is behind Recall, and is never nil
	resetting  atomic.Bool            // is set from AsReset until the start that it leads to

	lifecycle lifecycle
	history   history
	journal   journal
	output    output
	activity  activity
	linger    linger
	treeSpan  treeSpan

	pictureChecker pictureChecker

	answered     atomic.Pointer[answered] // is nil before the first input
	secretLine   secretLine
	unsentSecret unsentSecret
	keyboards    keyboards
}

// newSession returns a session that has no processes, in memory only.
func (sup *Supervisor) newSession(info Info, phase Phase) *Session {
	if info.Created.IsZero() {
		info.Created = time.Now()
	}
	s := &Session{
		sup: sup, id: info.ID, name: info.Name, workspace: info.Workspace, created: info.Created,
		dir: filepath.Join(sup.options.Dir, info.ID),
	}
	s.lifecycle = lifecycle{session: s, phase: phase, info: info}
	s.memory.Store(&memory{})
	s.history.journal, s.history.codeFiles.write = &s.journal, s.writeCodeFiles
	s.journal.init(filepath.Join(s.dir, recordName), s.wholeRecord, s.addDiskUse)
	s.output.init(s.failCurrent, s.answerQuery, s.transcript)
	return s
}

// ID is the session's six-character id.
func (s *Session) ID() string { return s.id }

// Folder is where the session's files are, open to this user alone.
func (s *Session) Folder() string { return s.dir }

// Info describes the session as it is now. Between the two trees of a Restart it is Running.
func (s *Session) Info() Info { return s.lifecycle.describe() }

// Phase says where the session stands in its life, for example that it is between
// two restarts or has given up on them.
func (s *Session) Phase() Phase { return s.lifecycle.currentPhase() }

// Live reports whether the session has processes, or is about to again.
func (s *Session) Live() bool { return s.Phase().live() }

// Changed returns a channel that is closed when the session's state or history next
// changes. Call it before looking at either, or a change can slip between.
func (s *Session) Changed() <-chan struct{} { return s.changed.next() }

// Printed returns a channel that is closed when the session next prints.
func (s *Session) Printed() <-chan struct{} { return s.output.printed.next() }

// SetEnvironment changes the recorded environment of a REPL that has switched.
//
// Deprecated: It exists only for package repl.
func (s *Session) SetEnvironment(environment string) {
	s.update(func(info *Info) { info.Environment = environment })
}

// update changes the info, writes it to the record and announces it.
func (s *Session) update(change func(*Info)) {
	s.lifecycle.update(change)
	_ = s.journal.flush() // The session matters more than its record.
	s.announce()
}

// announce wakes all who wait on Session.Changed or Supervisor.Changed.
func (s *Session) announce() {
	s.changed.fire()
	s.sup.changed.fire()
}

// Sync writes out what the log, the record and the audit entries hold only in
// memory, so that it outlives this process. Without Sync that takes up to 100 ms.
// It does not wait for the disk itself. A Driver must not call it from Output.
func (s *Session) Sync() {
	s.history.codeFiles.flush()
	s.output.syncLog()    // The record goes last, because it points into the log.
	_ = s.journal.flush() // The session matters more than its record.
	s.sup.audits.flush()
}

// Tree returns the session's process tree, or nil if it has none now.
func (s *Session) Tree() *platform.Tree {
	if r := s.lifecycle.currentRun(); r != nil {
		return r.tree
	}
	return nil
}

// errNoProcess is the error for what needs a tree when the session has none.
func (s *Session) errNoProcess() error {
	if s.Live() {
		return problem.Errorf("session %s is between two starts: try again, or end it with stop", problem.Session(s.id))
	}
	return problem.Errorf("session %s has no process now (state %s); its log can still be read", problem.Session(s.id), s.Info().Status.State)
}

// Signal sends a signal as platform.Tree.Signal does.
func (s *Session) Signal(sig signals.Signal) error { return s.signal(sig, (*platform.Tree).Signal) }

// SignalRoot sends a signal to the program alone, as platform.Tree.SignalRoot does.
func (s *Session) SignalRoot(sig signals.Signal) error {
	return s.signal(sig, (*platform.Tree).SignalRoot)
}

func (s *Session) signal(sig signals.Signal, send func(*platform.Tree, signals.Signal) error) error {
	tree := s.Tree()
	if tree == nil {
		return s.errNoProcess()
	}
	s.Audit("signal", string(sig))
	s.activity.inputSent()
	s.activity.touch()
	return send(tree, sig)
}
