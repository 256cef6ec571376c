package mcpserver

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
	"github.com/paddock/paddock/internal/render"
)

const (
	// usualMilliseconds is repl-mcp's timeout where a call gives none.
	usualMilliseconds = 30_000
	maxDebugLogs      = 20
)

// replMCP is the tools of repl-mcp for one client.
type replMCP struct {
	adapter
	web   bool
	debug bool

	mu       sync.Mutex
	sessions []*replSession // oldest first
	logs     []string
}

// A replSession is what repl-mcp knows of a session and the daemon does not.
type replSession struct {
	id, displayName string
	config          replConfig

	// Under replMCP.mu.
	starting  bool   // its REPL has yet to show a prompt
	typing    bool   // a line or a block is half typed
	suspended bool   // it has had SIGTSTP
	failed    bool   // by mark_session_failed
	lastError string // the reason for that
}

// fields are those of a reply.
type fields = map[string]any

func replMCPTools(c *client.Client, web bool) toolset {
	t := &replMCP{adapter: adapter{c}, web: web, debug: os.Getenv("REPL_MCP_DEBUG") == "1"}
	id := param{name: "sessionId", required: true}
	debug := param{name: "debug", kind: flag, help: "Add debugLogs to the reply"}
	tools := []tool{
		{name: "create_session", call: t.json(t.create), description: "Start a REPL session from a preset or a custom configuration.", params: []param{
			{name: "presetConfig", help: "python, ipython, node, irb, pry, bash, zsh, rails_console or rails_console_production"},
			{name: "displayName", help: "A label for the session"},
			{name: "customConfig", kind: object, fields: []param{
				{name: "type", required: true, help: "The kind of REPL, such as python or custom"},
				{name: "shell", required: true, help: "bash, zsh, powershell, cmd or another shell"},
				{name: "commands", kind: texts, required: true, help: "Run in order; the last starts the REPL"},
				{name: "startingDirectory"},
				{name: "environment", kind: textMap, help: "Variables to add"},
				{name: "timeout", kind: number, help: "Milliseconds to wait for the first prompt (default 30000)"},
			}},
			debug,
		}},
		{name: "send_input_to_session", call: t.onSession(t.send), description: "Send code, an answer or keys to a session.", params: []param{
			id, {name: "input", required: true},
			{name: "options", kind: object, fields: []param{
				{name: "wait_for_prompt", kind: flag, help: "Wait for the command's end and return its output (default false)"},
				{name: "timeout", kind: number, help: "Milliseconds to wait (default 30000); ends nothing"},
				{name: "add_newline", kind: flag, help: "Press Enter after the input (default true)"},
			}},
		}},
		{name: "list_repl_sessions", call: t.json(t.list), readOnly: true, description: "List your sessions.", params: []param{debug}},
		{name: "get_session_details", call: t.onSession(t.details), readOnly: true, description: "Give a session's status, history and last output.", params: []param{id, debug}},
		{name: "destroy_repl_session", call: t.onSession(t.destroy), description: "End a session and every process that it started.", params: []param{id}},
		{name: "list_repl_configurations", call: t.json(t.configurations), readOnly: true, description: "List the presets for create_session."},
		{name: "send_signal_to_session", call: t.onSession(t.signal), description: "Interrupt (SIGINT), suspend (SIGTSTP) or quit (SIGQUIT) what a session runs.", params: []param{
			id, {name: "signal", required: true, enum: []string{"SIGINT", "SIGTSTP", "SIGQUIT"}},
		}},
		{name: "set_session_ready", call: t.onSession(t.teach), description: "Teach a session a prompt that it did not recognise. It is kept for the session.", params: []param{
			id, {name: "pattern", required: true, help: "The prompt's end, as text or a regular expression"},
		}},
		{name: "wait_for_session", call: t.onSession(t.wait), description: "Wait longer for a session's command, and return its new output.", params: []param{
			id, {name: "seconds", kind: number, required: true, help: "At most this long"},
		}},
		{name: "mark_session_failed", call: t.onSession(t.markFailed), description: "Give a session the status error. It takes no more input.", params: []param{
			id, {name: "reason", required: true},
		}},
		{name: "get_full_output", call: t.onSession(t.fullOutput), readOnly: true, description: "Read the whole output of a session's last command, in pages.", params: []param{
			id, {name: "offset", kind: index, help: "In characters (default 0)"}, {name: "limit", kind: count, help: "Characters (default 40000)"},
		}},
		{name: "get_clean_text", call: t.onSession(t.cleanText), readOnly: true, description: "Read the line that a session's cursor is on, or its whole terminal.", params: []param{
			id, {name: "fullText", kind: flag, help: "The whole terminal"},
		}},
	}
	for i := range tools {
		tools[i].refusal = func(err error, a arguments, took time.Duration) string {
			t.log("%s failed: %v", tools[i].name, err)
			return t.encode(fields{"success": false, "error": err.Error(), "executionTime": took.Milliseconds()}, a.flag("debug"))
		}
	}
	return toolset{tools: tools, instructions: "Start a REPL with create_session, and run code in it with send_input_to_session and options.wait_for_prompt. " +
		"A timeout ends nothing: the reply has a question that says how to go on. Destroy the sessions that you no longer need."}
}

func (t *replMCP) json(call func(context.Context, arguments) (fields, error)) toolCall {
	return func(ctx context.Context, a arguments) (string, error) {
		start := time.Now()
		reply, err := call(ctx, a)
		if err != nil {
			return "", err
		}
		if reply["executionTime"] = time.Since(start).Milliseconds(); reply["success"] == nil {
			reply["success"] = true
		}
		return t.encode(reply, a.flag("debug")), nil
	}
}

// onSession is json for a tool that takes sessionId.
func (t *replMCP) onSession(call func(context.Context, *replSession, arguments) (fields, error)) toolCall {
	return inOrder(anyTool, minTurn, t.json(func(ctx context.Context, a arguments) (fields, error) {
		sessions := t.all()
		i := slices.IndexFunc(sessions, func(s *replSession) bool { return s.id == a.text("sessionId") })
		if i < 0 {
			return nil, fmt.Errorf("session %s not found: list_repl_sessions shows yours", render.OneLine(a.text("sessionId"), 80))
		}
		return call(ctx, sessions[i], a)
	}))
}

func (t *replMCP) encode(reply fields, debug bool) string {
	if debug || t.debug {
		t.locked(func() { reply["debugLogs"] = append([]string{}, t.logs...) })
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // plain data cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}

func (t *replMCP) log(format string, args ...any) {
	line := timestamp(time.Now()) + " " + render.OneLine(fmt.Sprintf(format, args...), 300)
	t.locked(func() { t.logs = append(t.logs[max(0, len(t.logs)+1-maxDebugLogs):], line) })
}

func (t *replMCP) locked(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	do()
}

func (t *replMCP) all() (sessions []*replSession) {
	t.locked(func() { sessions = slices.Clone(t.sessions) })
	return sessions
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func (a arguments) milliseconds(name string) time.Duration {
	return time.Duration(get(a, name, float64(usualMilliseconds)) * float64(time.Millisecond))
}
