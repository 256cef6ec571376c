package supervisor

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// A State is where a session or a command stands.
type State string

// The states.
const (
	Running State = "running"
	Input   State = "input"   // waiting on its terminal or open stdin
	Idle    State = "idle"    // a REPL at its prompt
	Done    State = "done"    // finished by itself
	Timeout State = "timeout" // ended by its deadline
	Stopped State = "stopped" // ended by Stop
	Limit   State = "limit"   // ended by its memory limit
	Exited  State = "exited"  // the REPL itself ended
	Lost    State = "lost"    // its supervisor died
)

// A Status is a State and what goes with it.
type Status struct {
	State State `json:"state"`
	// Exit is the exit status, if known: 128+N for signal N.
	Exit *int `json:"exit,omitempty"`
	// Guessed means that only a prompt showed the command's end.
	Guessed bool `json:"guessed,omitempty"`
	// Hidden means that the input awaited is not echoed, as for a password.
	Hidden bool `json:"hidden,omitempty"`
	// Matched means that a Wait's pattern or port was seen.
	Matched bool `json:"matched,omitempty"`
	// Restarted means that the REPL was started again, and its variables are gone.
	Restarted bool `json:"restarted,omitempty"`
	// Restarts counts those made by a Restart policy. GaveUp means that it will
	// make no more.
	Restarts int  `json:"restarts,omitempty"`
	GaveUp   bool `json:"gave_up,omitempty"`
	// Killed counts the processes that were ended, and Survivors are the pids
	// that could not be.
	Killed    int   `json:"killed,omitempty"`
	Survivors []int `json:"survivors,omitempty"`
	// Left counts the processes that remain after a program has finished.
	Left int `json:"left,omitempty"`
	// Dir is a REPL's working directory, if the command changed it.
	Dir string `json:"cwd,omitempty"`
	// Warning says what went wrong beside the command itself.
	Warning string `json:"warning,omitempty"`
}

// Info describes a session.
type Info struct {
	ID          string    `json:"id"`
	Name        string    `json:"name,omitempty"`
	Workspace   string    `json:"workspace"`
	Title       string    `json:"title"` // the command, or the preset
	Dir         string    `json:"dir"`   // where it started
	Preset      string    `json:"preset,omitempty"`
	Environment string    `json:"environment,omitempty"`
	Owner       string    `json:"owner,omitempty"`
	Terminal    bool      `json:"terminal,omitempty"`
	REPL        bool      `json:"repl,omitempty"`
	Transient   bool      `json:"transient,omitempty"`
	MemoryBytes int64     `json:"memory_bytes,omitempty"`
	PID         int       `json:"pid,omitempty"`
	Created     time.Time `json:"created"`
	Started     time.Time `json:"started"` // its latest tree
	Ended       time.Time `json:"ended,omitzero"`
	// Status is never Input here: see Session.Status.
	Status Status `json:"status"`
}

// A Session is one supervised process tree, or several in turn, with one log.
// Its methods may be called from any goroutine.
type Session struct {
	sup                      *Supervisor
	id, name, workspace, dir string
	created                  time.Time

	changed  event        // its state
	printed  event        // its log or screen
	activity atomic.Int64 // counts reads and writes on the terminal or pipes
	lastRead atomic.Int64 // when it last printed, in Unix nanoseconds
	lastSent atomic.Int64 // when it was last given input
	answers  atomic.Int64
	disk     atomic.Int64
	log      atomic.Pointer[logstore.Log]
	screen   atomic.Pointer[screen]
	secrets  secrets
	echo     echoFilter

	starting sync.Mutex // held throughout Restart
	opening  sync.Mutex // held while the log or the screen is made

	mu       sync.Mutex
	info     Info
	life     *life // nil once ended
	renewing bool  // between two lives, in Restart
	history  []*Command
	journal  journal
	holds    holds
	sample   cpuSample
}

// ID is the session's six-character id.
func (s *Session) ID() string { return s.id }

// Folder is where the session's files are, open to this user alone.
func (s *Session) Folder() string { return s.dir }

// Info describes the session as it is now.
func (s *Session) Info() Info {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := s.info
	if info.Status.State == Idle && s.runningLocked() != nil {
		info.Status.State = Running
	}
	return info
}

// Live reports whether the session has processes, or is about to again.
func (s *Session) Live() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.life != nil || s.renewing
}

// Changed is closed when the session's state or history next changes.
func (s *Session) Changed() <-chan struct{} { return s.changed.next() }

// Printed is closed when the session next prints.
func (s *Session) Printed() <-chan struct{} { return s.printed.next() }

// LastActive is when the session last started, printed or was given input.
func (s *Session) LastActive() time.Time {
	return time.Unix(0, max(s.lastRead.Load(), s.lastSent.Load(), s.Info().Started.UnixNano()))
}

// SetEnvironment changes the recorded environment of a REPL that has switched.
func (s *Session) SetEnvironment(environment string) {
	s.update(func() { s.info.Environment = environment })
}

// update changes the info, records it and announces it.
func (s *Session) update(change func()) {
	s.mu.Lock()
	change()
	_ = s.recordLocked(nil) // the session matters more than its record
	s.mu.Unlock()
	s.announce()
}

func (s *Session) announce() {
	s.changed.fire()
	s.sup.changed.fire()
}

// Tree returns the session's process tree, or nil if it has none now.
func (s *Session) Tree() *platform.Tree {
	if r := s.current(); r != nil {
		return r.tree
	}
	return nil
}

func (s *Session) current() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life == nil {
		return nil
	}
	return s.life.run
}

func (s *Session) errEnded() error {
	if s.Live() {
		return problem.Errorf("session %s is between two starts: try again, or end it with stop", problem.Session(s.id))
	}
	return problem.Errorf("session %s has no process now (state %s); its log can still be read", problem.Session(s.id), s.Info().Status.State)
}

// Audit tells Options.Audit of an event, with secrets concealed.
func (s *Session) Audit(event, text string) {
	if audit := s.sup.options.Audit; audit != nil {
		audit(s.id, event, s.secrets.conceal(text))
	}
}

// Signal sends a signal as platform.Tree.Signal does.
func (s *Session) Signal(sig signals.Signal) error {
	tree := s.Tree()
	if tree == nil {
		return s.errEnded()
	}
	s.Audit("signal", string(sig))
	s.lastSent.Store(time.Now().UnixNano())
	s.activity.Add(1)
	return tree.Signal(sig)
}
