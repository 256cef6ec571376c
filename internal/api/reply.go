package api

import (
	"time"
)

// A Reply is a status and some output.
type Reply struct {
	Status
	Output string `json:"output,omitempty"`
	// Omissions are what Output leaves out, in the order of their notes in it. They
	// are for clients that word the notes themselves, and are no part of --json.
	Omissions []Omission `json:"omissions,omitempty"`
	// Blocks has a reply for each session with something to say, if the call named several.
	Blocks []Reply `json:"sessions,omitempty"`
}

// The values of Status.State.
const (
	Running = "running"
	Input   = "input"
	Idle    = "idle"
	Done    = "done"
	Timeout = "timeout"
	Stopped = "stopped"
	Limit   = "limit"
	Exited  = "exited"
	Lost    = "lost"
)

// A Status is the first line of a reply. docs/tools.md gives each key's meaning.
type Status struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name,omitempty"`
	State     string `json:"state,omitempty"`
	Exit      *int   `json:"exit,omitempty"`
	Guessed   bool   `json:"guessed,omitempty"`
	Hidden    bool   `json:"hidden,omitempty"`
	Matched   bool   `json:"matched,omitempty"`
	MemoryMB  int64  `json:"memory_mb,omitempty"`
	Killed    int    `json:"killed,omitempty"`
	Survivors []int  `json:"survivors,omitempty"`
	Left      int    `json:"left,omitempty"`
	Restarted bool   `json:"restarted,omitempty"`
	Restarts  int    `json:"restarts,omitempty"`
	GaveUp    bool   `json:"gave_up,omitempty"`
	Omitted   int64  `json:"omitted,omitempty"`
	Dropped   int64  `json:"dropped,omitempty"`
	Cwd       string `json:"cwd,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
	URL       string `json:"url,omitempty"`
	Warning   string `json:"warning,omitempty"`
	Hint      string `json:"hint,omitempty"`
}

// A Listing answers a ListRequest.
type Listing struct {
	Workspace string    `json:"workspace"`
	Sessions  []Session `json:"sessions"`
	// More counts the sessions that were left out.
	More    int      `json:"more,omitempty"`
	Presets []Preset `json:"presets,omitempty"`
	// ReplyBytes is the configured bound on an agent's reply.
	ReplyBytes int `json:"reply_bytes,omitempty"`
}

// A Session describes one session.
type Session struct {
	Status
	Name        string    `json:"name,omitempty"`
	Workspace   string    `json:"workspace"`
	Command     string    `json:"command"`
	Dir         string    `json:"dir"`
	Preset      string    `json:"preset,omitempty"`
	Environment string    `json:"environment,omitempty"`
	TTY         bool      `json:"tty"`
	Live        bool      `json:"live"`
	Keep        bool      `json:"keep"`
	PID         int       `json:"pid,omitempty"`
	Created     time.Time `json:"created"`
	Active      time.Time `json:"active"`
	Ended       time.Time `json:"ended,omitzero"`
	Uptime      float64   `json:"uptime_seconds"`
	CPU         float64   `json:"cpu_percent"`
	Memory      int64     `json:"memory_bytes"`
	Ports       []int     `json:"ports,omitempty"`
	Processes   []Process `json:"processes,omitempty"`
	// These come with a single session only.
	Lines   int64     `json:"log_lines,omitempty"`
	History []Command `json:"history,omitempty"`
	// AtPrompt means that code would be evaluated at once.
	AtPrompt bool `json:"at_prompt,omitempty"`
	// WorkingDir is where the session is now, as far as that is known.
	WorkingDir string `json:"working_dir,omitempty"`
}

// A Process is one member of a session's tree.
type Process struct {
	PID       int     `json:"pid"`
	Parent    int     `json:"parent"`
	Command   string  `json:"command"`
	CPU       float64 `json:"cpu_seconds"`
	Memory    int64   `json:"memory_bytes"`
	Suspended bool    `json:"suspended,omitempty"`
}

// A Command is one entry of a session's history.
type Command struct {
	Status
	Number  int       `json:"number"`
	Text    string    `json:"text"`
	Typed   bool      `json:"typed,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Line    int64     `json:"log_line"`
}

// A Preset describes one preset. It has a Program if that is installed, and
// otherwise a Problem.
type Preset struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Hooked      bool   `json:"hooked"`
	Program     string `json:"program,omitempty"`
	Problem     string `json:"problem,omitempty"`
}
