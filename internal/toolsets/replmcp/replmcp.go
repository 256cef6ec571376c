// Package replmcp offers the tools of repl-mcp: REPL sessions that a client creates
// (config.go, create.go), types into (input.go, enter.go, lines.go), recovers
// (recovery.go) and inspects (report.go). Every reply is JSON (reply.go).
package replmcp

import (
	"os"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// usualMilliseconds is repl-mcp's timeout where a call gives none.
	usualMilliseconds = 30_000.0
	maxDebugLogs      = 20
)

// A toolset is the state of one client's tools.
type toolset struct {
	adapter.Client
	debug bool

	mu       sync.Mutex
	sessions []*replSession // The oldest comes first.
	logs     []logEntry
}

// A logEntry is a line of debugLogs, and the session that it is about, if any.
type logEntry struct{ session, line string }

// A replSession is what repl-mcp knows of a session and the daemon does not.
type replSession struct {
	// name is the client's sessionId. It is the daemon's id, unless a shell has replaced the REPL.
	// A session that could not start has no id.
	name, id    string
	displayName string
	config      replConfig
	created     time.Time

	// toolset.mu guards these.
	starting    bool // Its REPL has yet to show a prompt.
	mayBeOpen   bool // A block may be open that the daemon does not tell of, as after input to a running command.
	afterHeader bool // The last Python statement had a header, so an indented line is meant for its block.
	midLine     bool // The last input had no Enter at its end.
	awaited     bool // No reply has told of the last command's end.
	suspended   bool // It has had SIGTSTP.
	// brokenAt is when a typed line last had a syntax error.
	brokenAt time.Time
	// declared is the status from set_session_ready or mark_session_failed. It holds until an input waits.
	declared   string
	lastError  string   // This is why it could not start, or the reason that mark_session_failed gave.
	history    []string // These are the last inputs that waited, and came to a prompt.
	lastOutput string   // This is the output of the last of those.
	// earlierCommands is the number of the last command before the last input that waited.
	earlierCommands int
}

// fields are those of a reply.
type fields = map[string]any

// New returns the tools for one MCP client, whose calls go through c.
func New(c *client.Client) (mcptool.Set, error) {
	t := &toolset{Client: adapter.Client{Client: c}, debug: os.Getenv("REPL_MCP_DEBUG") == "1"}
	id := mcptool.Param{Name: "sessionId", Required: true}
	debug := mcptool.Param{Name: "debug", Kind: mcptool.Flag, Help: "Add debugLogs to the reply"}
	tools := []mcptool.Tool{
		{Name: "create_session", Call: t.jsonTool(t.create), Description: "Start a REPL session from a preset or a custom configuration.", Params: []mcptool.Param{
			{Name: "presetConfig", Help: "pry, irb, rails_console, rails_console_production, ipython, node, python, bash, zsh or cmd_test"},
			{Name: "displayName", Help: "A label for the session"},
			{Name: "customConfig", Kind: mcptool.Object, Fields: []mcptool.Param{
				{Name: "type", Required: true, Help: "pry, irb, ipython, node, python, bash, zsh, cmd or custom"},
				{Name: "shell", Required: true, Help: "bash, zsh, powershell, cmd or another shell"},
				{Name: "commands", Kind: mcptool.Texts, Required: true, Help: "Run in order; the last starts the REPL"},
				{Name: "startingDirectory"},
				{Name: "environment", Kind: mcptool.TextMap, Help: "Variables to add"},
				{Name: "timeout", Kind: mcptool.Number, Help: "Milliseconds to wait for each command (default 30000)"},
			}},
			debug,
		}},
		{Name: "send_input_to_session", Call: notingArrival(t.onSession(started(t.send), nil)), Description: "Send code, an answer or keys to a session. A block may be sent whole, or line by line.", Params: []mcptool.Param{
			id, {Name: "input", Required: true},
			{Name: "options", Kind: mcptool.Object, Fields: []mcptool.Param{
				{Name: "wait_for_prompt", Kind: mcptool.Flag, Help: "Wait for the command's end and return its output (default false)"},
				{Name: "timeout", Kind: mcptool.Number, Help: "Milliseconds to wait (default 30000); ends nothing"},
				{Name: "add_newline", Kind: mcptool.Flag, Help: "Press Enter after the input (default true)"},
			}},
		}},
		{Name: "list_repl_sessions", Call: t.jsonTool(t.list), Effect: mcptool.ReadOnly, Description: "List your sessions.", Params: []mcptool.Param{debug}},
		{Name: "get_session_details", Call: t.onSession(t.details, nil), Effect: mcptool.ReadOnly, Description: "Give a session's status, history and last output.", Params: []mcptool.Param{id, debug}},
		{Name: "destroy_repl_session", Call: t.onSession(t.destroy, notDestroyed), Description: "End a session and every process that it started.", Params: []mcptool.Param{id, debug}},
		{Name: "list_repl_configurations", Call: t.jsonTool(t.configurations), Effect: mcptool.ReadOnly, Description: "List the presets for create_session.", Params: []mcptool.Param{debug}},
		{Name: "send_signal_to_session", Call: t.onSession(started(t.signal), plainFailure), Description: "Interrupt (SIGINT), suspend (SIGTSTP) or quit (SIGQUIT) what a session runs.", Params: []mcptool.Param{
			id, {Name: "signal", Required: true, Enum: []string{"SIGINT", "SIGTSTP", "SIGQUIT"}},
		}},
		{Name: "set_session_ready", Call: t.onSession(started(t.teach), plainFailure), Description: "Teach a session a prompt that it did not recognise. It is kept for the session.", Params: []mcptool.Param{
			id, {Name: "pattern", Required: true, Help: "The prompt's end, as text or a regular expression"},
		}},
		{Name: "wait_for_session", Call: t.onSession(started(t.wait), plainFailure), Description: "Wait longer for a session's command, and return its new output.", Params: []mcptool.Param{
			id, {Name: "seconds", Kind: mcptool.Number, Required: true, Help: "It returns sooner if the command ends"},
		}},
		{Name: "mark_session_failed", Call: t.onSession(t.markFailed, plainFailure), Description: "Give a session the status error. It ends nothing.", Params: []mcptool.Param{
			id, {Name: "reason", Required: true},
		}},
		{Name: "get_full_output", Call: t.onSession(started(t.fullOutput), plainFailure), Effect: mcptool.ReadOnly, Description: "Read the whole output since the last input that waited for a prompt, in pages.", Params: []mcptool.Param{
			id, {Name: "offset", Kind: mcptool.Index, Help: "In characters (default 0)"}, {Name: "limit", Kind: mcptool.Index, Help: "Characters (default 40000)"},
		}},
		{Name: "get_clean_text", Call: t.onSession(started(t.cleanText), noCleanText), Effect: mcptool.ReadOnly, Description: "Read the line that a session's cursor is on, or its whole terminal.", Params: []mcptool.Param{
			id, {Name: "fullText", Kind: mcptool.Flag, Help: "The whole terminal, with its scrollback"},
		}},
	}
	for i := range tools {
		tools[i].IgnoresUnknown = true
		tools[i].Refusal = func(err error, _ mcptool.Arguments, took time.Duration) string {
			t.log(nil, "%s failed: %v", tools[i].Name, err)
			return encode(fields{"success": false, "error": err.Error(), "executionTime": took.Milliseconds(), "debugLogs": t.debugLogs(nil)})
		}
	}
	return mcptool.Set{Tools: tools, Instructions: "Start a REPL with create_session, and run code in it with send_input_to_session and options.wait_for_prompt. " +
		"A timeout ends nothing: the reply has a question that says how to go on. Destroy the sessions that you no longer need."}, nil
}

func (t *toolset) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

func (t *toolset) all() (sessions []*replSession) {
	t.locked(func() { sessions = slices.Clone(t.sessions) })
	return sessions
}

// find returns the session that the client knows by this name, or nil.
func (t *toolset) find(name string) *replSession {
	for _, s := range t.all() {
		if s.name == name {
			return s
		}
	}
	return nil
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func milliseconds(n float64) time.Duration { return time.Duration(n * float64(time.Millisecond)) }
