package api

import "time"

// NotStarted is the Kind of the Error for a stack's service that has no session.
const NotStarted = "not_started"

// A Listing answers a ListRequest.
type Listing struct {
	Workspace string    `json:"workspace"`
	Sessions  []Session `json:"sessions"`
	// Unstarted has the workspace's services that are pending, were skipped or could not
	// start. They have no session.
	Unstarted []Service `json:"unstarted,omitempty"`
	// More counts the sessions that were left out.
	More    int      `json:"more,omitempty"`
	Presets []Preset `json:"presets,omitempty"`
	// ReplyBytes is the configured bound on an agent's reply.
	ReplyBytes int `json:"reply_bytes,omitempty"`
}

// A Session describes one session. One that was lost has no Ended, and an Uptime of 0.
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
	// Restarting means that it is on its way from one tree to the next, and Suspended that its
	// program is stopped until CONT. Stopping means that it is being ended for good, and Unhealthy
	// that a probe is ending it or has done so. Its State does not change for any of these.
	Restarting bool `json:"restarting,omitempty"`
	Suspended  bool `json:"suspended,omitempty"`
	Stopping   bool `json:"stopping,omitempty"`
	Unhealthy  bool `json:"unhealthy,omitempty"`
	// A live session without Keep has one of these two. Linger is how long it will stay after
	// the agents that use it have left, and EndsIn is what remains of that once they have.
	Linger *float64 `json:"linger_seconds,omitempty"`
	EndsIn *float64 `json:"ends_in_seconds,omitempty"`
	// EndedByLinger means that it was stopped because that time ran out.
	EndedByLinger bool `json:"ended_by_linger,omitempty"`
	// These come with a single session only.
	Lines   int64     `json:"log_lines,omitempty"`
	History []Command `json:"history,omitempty"`
	// AtPrompt means that code would be evaluated at once.
	AtPrompt bool `json:"at_prompt,omitempty"`
	// Unfinished means that the REPL waits for the rest of a line or a block.
	Unfinished bool `json:"unfinished,omitempty"`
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

// A Command is one entry of a session's history. One that was lost has 0 Seconds.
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
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Aliases     []string `json:"aliases,omitempty"`
	Hooked      bool     `json:"hooked"`
	Program     string   `json:"program,omitempty"`
	Problem     string   `json:"problem,omitempty"`
}
