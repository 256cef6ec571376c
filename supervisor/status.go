package supervisor

import (
	"time"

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
	Lost    State = "lost"    // its supervisor died, or panicked over it: see Status.Warning
)

// A Status is a State and what goes with it.
type Status struct {
	State State `json:"state"`
	// Exit is the exit status, if known: 128+N for signal N.
	Exit *int `json:"exit,omitempty"`
	// Signal is the signal that Exit stands for, if one really ended the program.
	Signal signals.Signal `json:"signal,omitempty"`
	// Accepted means that Exit is one of the Spec's SuccessCodes. See Succeeded.
	Accepted bool `json:"accepted,omitempty"`
	// Unhealthy means that Run.Fail ended the program, for the reason in Warning. Exit is
	// then the program's own, or 1 if that would count as success.
	Unhealthy bool `json:"unhealthy,omitempty"`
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
	// LeftLost means that the supervisor died before those had ended.
	LeftLost bool `json:"left_lost,omitempty"`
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
	Merged      bool      `json:"merged,omitempty"` // its pipes are one: see Spec.Merge
	REPL        bool      `json:"repl,omitempty"`
	Service     bool      `json:"service,omitempty"`
	Stack       string    `json:"stack,omitempty"`
	DependsOn   []string  `json:"depends_on,omitempty"`
	Transient   bool      `json:"transient,omitempty"`
	MemoryBytes int64     `json:"memory_bytes,omitempty"`
	PID         int       `json:"pid,omitempty"`
	Created     time.Time `json:"created"`
	Started     time.Time `json:"started"` // its latest tree
	Ended       time.Time `json:"ended,omitzero"`
	// Lapsed means that it was stopped because its last Hold had lapsed.
	Lapsed bool `json:"lapsed,omitempty"`
	// Status is never Input here: see Session.Status.
	Status Status `json:"status"`
}

// KnownEnd is Ended, or zero for a session that was lost. Nobody saw that end, so Ended is
// only when it was found out.
func (info Info) KnownEnd() time.Time {
	if info.Status.State == Lost || info.Status.LeftLost {
		return time.Time{}
	}
	return info.Ended
}
