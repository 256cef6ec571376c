// Package replmcp offers the tools of repl-mcp: REPL sessions that a client creates
// (create.go), types into (input.go) and inspects (report.go). Every reply is JSON.
package replmcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// usualMilliseconds is repl-mcp's timeout where a call gives none.
	usualMilliseconds = 30_000
	maxDebugLogs      = 20
)

// A toolset is the state of one client's tools.
type toolset struct {
	adapter.Client
	debug bool

	mu       sync.Mutex
	sessions []*replSession // The oldest comes first.
	logs     []string
}

// A replSession is what repl-mcp knows of a session and the daemon does not.
type replSession struct {
	id, displayName string
	config          replConfig

	// toolset.mu guards these.
	starting  bool   // Its REPL has yet to show a prompt.
	typing    bool   // A line or a block is half typed.
	suspended bool   // It has had SIGTSTP.
	failed    bool   // mark_session_failed has been called.
	lastError string // This is the reason which that call gave.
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
			{Name: "presetConfig", Help: "python, ipython, node, irb, pry, bash, zsh, rails_console or rails_console_production"},
			{Name: "displayName", Help: "A label for the session"},
			{Name: "customConfig", Kind: mcptool.Object, Fields: []mcptool.Param{
				{Name: "type", Required: true, Help: "The kind of REPL, such as python or custom"},
				{Name: "shell", Required: true, Help: "bash, zsh, powershell, cmd or another shell"},
				{Name: "commands", Kind: mcptool.Texts, Required: true, Help: "Run in order; the last starts the REPL"},
				{Name: "startingDirectory"},
				{Name: "environment", Kind: mcptool.TextMap, Help: "Variables to add"},
				{Name: "timeout", Kind: mcptool.Number, Help: "Milliseconds to wait for the first prompt (default 30000)"},
			}},
			debug,
		}},
		{Name: "send_input_to_session", Call: t.onSession(t.send), Description: "Send code, an answer or keys to a session.", Params: []mcptool.Param{
			id, {Name: "input", Required: true},
			{Name: "options", Kind: mcptool.Object, Fields: []mcptool.Param{
				{Name: "wait_for_prompt", Kind: mcptool.Flag, Help: "Wait for the command's end and return its output (default false)"},
				{Name: "timeout", Kind: mcptool.Number, Help: "Milliseconds to wait (default 30000); ends nothing"},
				{Name: "add_newline", Kind: mcptool.Flag, Help: "Press Enter after the input (default true)"},
			}},
		}},
		{Name: "list_repl_sessions", Call: t.jsonTool(t.list), Effect: mcptool.ReadOnly, Description: "List your sessions.", Params: []mcptool.Param{debug}},
		{Name: "get_session_details", Call: t.onSession(t.details), Effect: mcptool.ReadOnly, Description: "Give a session's status, history and last output.", Params: []mcptool.Param{id, debug}},
		{Name: "destroy_repl_session", Call: t.onSession(t.destroy), Description: "End a session and every process that it started.", Params: []mcptool.Param{id}},
		{Name: "list_repl_configurations", Call: t.jsonTool(t.configurations), Effect: mcptool.ReadOnly, Description: "List the presets for create_session."},
		{Name: "send_signal_to_session", Call: t.onSession(t.signal), Description: "Interrupt (SIGINT), suspend (SIGTSTP) or quit (SIGQUIT) what a session runs.", Params: []mcptool.Param{
			id, {Name: "signal", Required: true, Enum: []string{"SIGINT", "SIGTSTP", "SIGQUIT"}},
		}},
		{Name: "set_session_ready", Call: t.onSession(t.teach), Description: "Teach a session a prompt that it did not recognise. It is kept for the session.", Params: []mcptool.Param{
			id, {Name: "pattern", Required: true, Help: "The prompt's end, as text or a regular expression"},
		}},
		{Name: "wait_for_session", Call: t.onSession(t.wait), Description: "Wait longer for a session's command, and return its new output.", Params: []mcptool.Param{
			id, {Name: "seconds", Kind: mcptool.Number, Required: true, Help: "At most this long"},
		}},
		{Name: "mark_session_failed", Call: t.onSession(t.markFailed), Description: "Give a session the status error. It takes no more input.", Params: []mcptool.Param{
			id, {Name: "reason", Required: true},
		}},
		{Name: "get_full_output", Call: t.onSession(t.fullOutput), Effect: mcptool.ReadOnly, Description: "Read the whole output of a session's last command, in pages.", Params: []mcptool.Param{
			id, {Name: "offset", Kind: mcptool.Index, Help: "In characters (default 0)"}, {Name: "limit", Kind: mcptool.Count, Help: "Characters (default 40000)"},
		}},
		{Name: "get_clean_text", Call: t.onSession(t.cleanText), Effect: mcptool.ReadOnly, Description: "Read the line that a session's cursor is on, or its whole terminal.", Params: []mcptool.Param{
			id, {Name: "fullText", Kind: mcptool.Flag, Help: "The whole terminal"},
		}},
	}
	for i := range tools {
		tools[i].Refusal = func(err error, a mcptool.Arguments, took time.Duration) string {
			t.log("%s failed: %v", tools[i].Name, err)
			return t.encode(fields{"success": false, "error": err.Error(), "executionTime": took.Milliseconds()}, a.Flag("debug"))
		}
	}
	return mcptool.Set{Tools: tools, Instructions: "Start a REPL with create_session, and run code in it with send_input_to_session and options.wait_for_prompt. " +
		"A timeout ends nothing: the reply has a question that says how to go on. Destroy the sessions that you no longer need."}, nil
}

// jsonTool makes a tool whose reply is the call's fields as JSON, with those that every reply has.
func (t *toolset) jsonTool(call func(context.Context, mcptool.Arguments) (fields, error)) mcptool.Call {
	return func(ctx context.Context, a mcptool.Arguments) (string, error) {
		start := time.Now()
		reply, err := call(ctx, a)
		if err != nil {
			return "", err
		}
		reply["executionTime"] = time.Since(start).Milliseconds()
		if reply["success"] == nil {
			reply["success"] = true
		}
		return t.encode(reply, a.Flag("debug")), nil
	}
}

// onSession is jsonTool for a tool that takes sessionId.
func (t *toolset) onSession(call func(context.Context, *replSession, mcptool.Arguments) (fields, error)) mcptool.Call {
	return mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.jsonTool(func(ctx context.Context, a mcptool.Arguments) (fields, error) {
		sessions := t.all()
		i := slices.IndexFunc(sessions, func(s *replSession) bool { return s.id == a.Text("sessionId") })
		if i < 0 {
			return nil, fmt.Errorf("session %s not found: list_repl_sessions shows yours", render.OneLine(a.Text("sessionId"), 80))
		}
		return call(ctx, sessions[i], a)
	}))
}

func (t *toolset) encode(reply fields, debug bool) string {
	if debug || t.debug {
		t.locked(func() { reply["debugLogs"] = append([]string{}, t.logs...) })
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // Plain data cannot fail.
	return strings.TrimSuffix(text.String(), "\n")
}

func (t *toolset) log(format string, args ...any) {
	line := timestamp(time.Now()) + " " + render.OneLine(fmt.Sprintf(format, args...), 300)
	t.locked(func() { t.logs = append(t.logs[max(0, len(t.logs)+1-maxDebugLogs):], line) })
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

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// milliseconds returns a timeout argument, or the usual timeout if it is absent.
func milliseconds(a mcptool.Arguments, name string) time.Duration {
	return time.Duration(mcptool.Get(a, name, float64(usualMilliseconds)) * float64(time.Millisecond))
}
