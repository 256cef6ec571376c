// Package api is Paddock's operations: their requests and replies.
//
// A connection opens with one line each way, in which each side describes its
// build (greeting.go, features.go). Then it is unencrypted HTTP/2, with a POST per call. Both bodies
// are frames (frame.go): a request and perhaps input one way, perhaps output and
// then a reply the other.
package api

import (
	"encoding/json"
	"time"
)

// MaxInput is the most code or input that one call takes.
const MaxInput = 8 << 20

// DefaultGrace is the usual time between asking a tree to end and killing it.
const DefaultGrace = 2 * time.Second

// Forever is a wait without limit.
const Forever = 100 * 365 * 24 * time.Hour

// Words are strings that travel as base64, because JSON text would spoil the bytes of
// an argument or a variable that is not valid UTF-8.
type Words []string

// MarshalJSON implements json.Marshaler.
func (w Words) MarshalJSON() ([]byte, error) {
	raw := make([][]byte, len(w))
	for i, word := range w {
		raw[i] = []byte(word)
	}
	return json.Marshal(raw)
}

// UnmarshalJSON implements json.Unmarshaler.
func (w *Words) UnmarshalJSON(data []byte) error {
	var raw [][]byte
	err := json.Unmarshal(data, &raw)
	for _, word := range raw {
		*w = append(*w, string(word))
	}
	return err
}

// Start is what RunRequest and EvalRequest share.
type Start struct {
	// Host is the machine to start on. The client acts on it, and does not send it.
	Host string `json:"-"`
	// Cwd is relative to the client's directory.
	Cwd string `json:",omitempty"`
	// Env is NAME=VALUE, added to the client's environment.
	Env Words `json:",omitempty"`
	// Environment is a venv, a conda name or prefix, or a Julia project to activate.
	Environment string `json:",omitempty"`
	// Timeout is nil for the configured default, and 0 for none.
	Timeout *time.Duration `json:",omitempty"`
	// Keep makes the session stay when the agent that started it has left.
	Keep bool `json:",omitempty"`
}

// Waiting says how long a call waits, and how its output comes back.
type Waiting struct {
	// Wait is the longest that the call waits. Nothing is ended when it runs out.
	Wait time.Duration `json:",omitempty"`
	// Until and UntilPort end the wait when the output matches that regular
	// expression, or when that port is listened to.
	Until     string `json:",omitempty"`
	UntilPort int    `json:",omitempty"`
	// IgnoreInput goes on waiting while the program asks for input.
	IgnoreInput bool `json:",omitempty"`
	// Whole sends all the output as it comes, in frames ahead of the reply, in place
	// of a bounded Reply.Output. With Excerpt, the reply has that as well.
	Whole   bool `json:",omitempty"`
	Excerpt bool `json:",omitempty"`
	// EndOnCancel ends code that the call has started or answered, as its timeout
	// would, if the call is cancelled.
	EndOnCancel bool `json:",omitempty"`
	// FirstFrames, if positive, keeps only the first so many frames of each stack
	// trace in the Reply.Output of code that has failed. Otherwise a long trace keeps
	// a few at each end. The REPL's preset says what a frame is.
	FirstFrames int `json:",omitempty" feature:"first-frames"`
	// ReplyView is ReadRequest.View for the output of a run, an eval or a send.
	ReplyView string `json:",omitempty" feature:"reply-view"`
	// FollowScreen makes the screen the reply, and what Until matches, while a full-screen
	// program runs and the request chooses nothing else. It needs no feature, because it
	// is only a default: a daemon that does not know it replies with text.
	FollowScreen bool `json:",omitempty"`
	// Condense lets output that does not fit be folded, and a failure be told by its cause in a
	// small reply. Like FollowScreen it is only a default, and so needs no feature.
	Condense bool `json:",omitempty"`
}

// A RunRequest starts a command as a new session.
type RunRequest struct {
	Start
	Waiting
	Command    string `json:",omitempty"`
	Argv       Words  `json:",omitempty"`
	Name       string `json:",omitempty"`
	Shell      string `json:",omitempty"`
	Stdin      []byte `json:",omitempty"`
	TTY        bool   `json:",omitempty"`
	Cols, Rows int    `json:",omitempty"`
	Background bool   `json:",omitempty"`
	Restart    string `json:",omitempty"`
	MemoryMB   int    `json:",omitempty"`
	// Modules puts Paddock's PowerShell modules on PSModulePath.
	Modules bool `json:",omitempty"`
	// Foreground passes raw input and output in the call's frames, and stops
	// the session if the call is cut off. RealTerminal means that a terminal at
	// the client's end answers queries.
	Foreground   bool `json:",omitempty"`
	RealTerminal bool `json:",omitempty"`
	// Merge gives a command on pipes one pipe for stdout and stderr, which keeps their
	// order. All of its output is then stdout.
	Merge bool `json:",omitempty" feature:"merge"`
	// Descriptors are the numbers of further open files for a Foreground command. The client,
	// which must be on the daemon's machine, sends the files in this order at FrameSendFiles.
	Descriptors []int `json:",omitempty" feature:"descriptors"`
	// Job lets Ctrl-Z suspend a Foreground command on a terminal, and asks for FrameSuspended.
	Job bool `json:",omitempty" feature:"job"`
}

// An EvalRequest runs code in a REPL, which is started if need be. Session is its id
// or name. Without one, an agent gets its private REPL of the Preset, and any other
// client the REPL that has the preset's name.
type EvalRequest struct {
	Start
	Waiting
	Code    string
	Preset  string `json:",omitempty"`
	Session string `json:",omitempty"`
	// Title stands for the code on the screen, in the history and in the audit log.
	Title string `json:",omitempty"`
	// Open only starts the REPL, sends FrameStarted and waits for the prompt. Code
	// is ignored.
	Open bool `json:",omitempty"`
	// New starts one more REPL of the Preset, which only its id names.
	New bool `json:",omitempty"`
	// LeaveOpen is repl.Request.LeaveOpen.
	LeaveOpen bool `json:",omitempty" feature:"leave-open"`
}

// An ActivationRequest asks what it takes to use an environment, named as seen
// from Cwd.
type ActivationRequest struct{ Environment, Cwd string }

// An Activation is what puts a process in an environment.
type Activation struct {
	// Programs are folders to put first on PATH, written as PATH is.
	Programs string
	// Env is NAME=VALUE for each other variable to set, or NAME for one to remove.
	Env Words
}

// Target names a session, by id or name, after "HOST:" if it is remote.
type Target struct{ ID string }

// A SendRequest types Text, Enter and Keys, and then perhaps an end of file.
type SendRequest struct {
	Target
	Waiting
	Text   []byte   `json:",omitempty"`
	Enter  bool     `json:",omitempty"`
	Keys   []string `json:",omitempty"`
	EOF    bool     `json:",omitempty"`
	Secret bool     `json:",omitempty"`
	// Quiet gives the status alone, and leaves the output unread.
	Quiet bool `json:",omitempty"`
	// EnterImplied says that Enter is only the default. It is then left out if Text has made a
	// full-screen program leave. Like FollowScreen it is a preference, and so needs no feature.
	EnterImplied bool `json:",omitempty"`
}

// A ReadRequest waits, and reads from the log or the screen. Unless From, Tail, Grep
// or View say otherwise, it gives what the client has not read yet.
type ReadRequest struct {
	Target
	Several
	Waiting
	From, Lines, Tail int64  `json:",omitempty"`
	Grep              string `json:",omitempty"`
	Stream            string `json:",omitempty"`
	View              string `json:",omitempty"`
	// Context is the number of lines to give before and after each match of Grep.
	Context int64 `json:",omitempty" feature:"context"`
	// Offset is the number of bytes to skip of line From.
	Offset int64 `json:",omitempty" feature:"offset"`
	// Filter is a regular expression. It gives those of the unread lines that match,
	// without numbers, and the others count as read too. Matches that do not fit are
	// counted in an Omission. An unfinished line that does not match stays unread
	// while the session is live. Of the other ways to select, only Stream goes with it.
	Filter string `json:",omitempty" feature:"filter"`
	// Scrollback, if positive, gives the screen below at most that many rows that have
	// scrolled off it, whatever their size. It takes the place of every other way to select.
	Scrollback int `json:",omitempty" feature:"scrollback"`
	// Latest reads all the output of the command that began last.
	Latest bool `json:",omitempty"`
	// Quiet gives the status alone, and leaves the output unread.
	Quiet bool `json:",omitempty"`
	// OwnPort keeps a listener that was there before the wait, outside the session, from
	// meeting UntilPort.
	OwnPort bool `json:",omitempty" feature:"own-port"`
	// All waits for each of Several, and not only for the first.
	All bool `json:",omitempty" feature:"several"`
}

// A LogsRequest streams the log, without a bound, and marks nothing as read.
type LogsRequest struct {
	Target
	Several
	From, Lines, Tail int64
	Grep, Stream      string
	Follow            bool
	OnlyNew           bool // Start at the end of the log.
	Timestamps        bool
	JSON              bool // Give each line as an object.
	// Context and Offset are as in a ReadRequest.
	Context int64 `json:",omitempty" feature:"context"`
	Offset  int64 `json:",omitempty" feature:"offset"`
}

// A SignalRequest sends a signal.
type SignalRequest struct {
	Target
	Several
	Signal string
	// Root sends it to the program alone, and not to its descendants.
	Root bool `json:",omitempty" feature:"signal-root"`
	// Wait, if positive, is the longest that the call waits for the signal's effect. The
	// reply then has the output that followed.
	Wait time.Duration `json:",omitempty" feature:"signal-wait"`
}

// A StopRequest ends a session's tree.
type StopRequest struct {
	Target
	Several
	Grace time.Duration
	// OwnGrace prefers the grace that a session has from its stack file to Grace. It needs
	// no feature, because a daemon that does not know it has no such session.
	OwnGrace bool `json:",omitempty"`
}

// A HangUpRequest closes one output of a session, as a reader that leaves would.
type HangUpRequest struct {
	Target
	Stream string
}

// A ManageRequest is one of the less common actions on a session.
type ManageRequest struct {
	Target
	Waiting
	Action string
	Value  string
	Args   []string
	// Env is NAME=VALUE for each variable that a reset changes.
	Env Words `json:",omitempty" feature:"reset-env"`
}

// A ListRequest asks about sessions, or in detail about the one in Target.
type ListRequest struct {
	Target
	Host string `json:"-"`
	// All takes in other workspaces, and every ended session.
	All bool
	// Brief leaves out what has to be measured.
	Brief   bool
	Presets bool
}

// An Error is a call that could not be carried out.
type Error struct {
	Message string
	Kind    string `json:",omitempty"`
}

func (e *Error) Error() string { return e.Message }

// The kinds of Error that a caller may act on.
const (
	NoSession     = "no-session"
	NoProgram     = "no-program"
	NotExecutable = "not-executable"
	Busy          = "busy"
	// Leaving means that nothing was done, and that the call is for the next daemon.
	Leaving = "leaving"
)
