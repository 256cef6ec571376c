// Package agentrepl offers the tools, resources and prompts of AgentREPL.jl 0.5 and 0.6.
//
// Each of its named sessions (sessions.go) is a Paddock session of the julia preset
// (session.go). A tool calls a function of worker.jl there (worker.go). What the code prints
// comes back through the terminal, and its stderr and the function's reply through files.
// turns.go decides which calls wait for which.
package agentrepl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A toolset is the state of one client's tools.
type toolset struct {
	adapter.Client
	sessions *registry
	viewer   *logViewer
	audit    auditLog
}

// New returns the tools for one MCP client, whose calls go through c.
func New(c *client.Client) (mcptool.Set, error) {
	viewer, err := newLogViewer()
	if err != nil {
		return mcptool.Set{}, err
	}
	audit, err := newAuditLog()
	if err != nil {
		return mcptool.Set{}, err
	}
	t := &toolset{Client: adapter.Client{Client: c}, viewer: viewer, audit: audit}
	t.sessions = &registry{client: t.Client, byName: map[string]*session{}}
	tools := t.tools()
	for i := range tools {
		tools[i].Refusal = wordRefusal
	}
	adapter.IgnoreUnknownArguments(tools)
	return mcptool.Set{
		Instructions: "Julia sessions that keep their variables, packages and compiled code between calls. " +
			"Use revise after editing a file, and reset for a clean start. Cancelling a call interrupts it.",
		Tools: tools, Resources: t.resources(), Prompts: prompts(), OneQueue: true, Close: t.closeWindows,
	}, nil
}

func (t *toolset) tools() []mcptool.Tool {
	session := mcptool.Param{Name: "session", Help: "A session's name; by default the current one"}
	inSession := func(call sessionCall) mcptool.Call { return admitted(t.withViewer(t.withSession(t.inTurn(call)))) }
	return []mcptool.Tool{{
		Name: "eval", Title: "Evaluate Julia code", Call: admitted(t.withViewer(t.eval)),
		Description: "Evaluate Julia code in a persistent session. Gives what it printed, and its value or error.",
		Params: []mcptool.Param{
			{Name: "code", Required: true},
			{Name: "timeout", Kind: mcptool.Number, Help: "Seconds after which the code is interrupted; by default never"},
			{Name: "max_output", Kind: mcptool.Count, Help: "Characters to keep of the output, and of the value (50000)"},
			{Name: "max_stackframes", Kind: mcptool.Index, Help: "Frames to show of an error (5)"},
			session,
			{Name: "isolated", Kind: mcptool.Flag, Help: "Use a new module, so that no definition stays"},
			{Name: "ephemeral", Kind: mcptool.Flag, Help: "Use a new process, which then ends"},
		},
	}, {
		// It waits only briefly for its turn, so that it can end a call that is stuck.
		Name: "reset", Title: "Reset Julia session", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.withSession(t.reset)),
		Description: "Start a new Julia process: variables, packages and types are gone, and the active project stays.",
		Params:      []mcptool.Param{session},
	}, {
		Name: "info", Title: "Julia session info", Call: inSession(t.info), Effect: mcptool.ReadOnly,
		Description: "Give the Julia version, active project, variables and number of loaded modules.",
		Params:      []mcptool.Param{session},
	}, {
		Name: "activate", Title: "Activate Julia project", Call: inSession(t.activate),
		Description: "Switch the active project.",
		Params:      []mcptool.Param{{Name: "path", Required: true, Help: "A folder, which may be new, . or a shared environment's @name"}, session},
	}, {
		Name: "pkg", Title: "Manage Julia packages", Call: inSession(t.pkg),
		Description: "Manage the active project's packages.",
		Params: []mcptool.Param{
			{Name: "action", Required: true, Help: strings.Join(pkgActions(), ", ")},
			{Name: "packages", Help: "Names or paths, with spaces or commas between them; needed by add, rm, develop and free"},
			session,
		},
	}, {
		Name: "log_viewer", Title: "Julia log viewer", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.logViewer),
		Description: "Keep a live log of the calls, for a person to watch.",
		Params:      []mcptool.Param{{Name: "mode", Enum: viewerModes(), Help: "auto, the default, picks tmux or the browser"}},
	}, {
		Name: "session", Title: "Manage Julia sessions", Call: admitted(t.withViewer(t.session)),
		Description: "Manage named sessions, each with its own process and project. attach lets a person type in one.",
		Params: []mcptool.Param{
			{Name: "action", Required: true, Help: "create, switch, list, destroy, attach"},
			{Name: "name", Help: "Needed by create, switch and destroy"},
		},
	}, {
		Name: "revise", Title: "Hot-reload (Revise.jl)", Call: inSession(t.revise),
		Description: "Load edits to packages and tracked files with Revise.jl, keeping the session's state.",
		Params: []mcptool.Param{
			{Name: "action", Required: true, Help: "revise loads the edits, track watches a file, includet includes and watches it, status lists what is watched"},
			{Name: "path", Help: "Needed by track and includet"},
			session,
		},
	}, {
		Name: "mode", Title: "Julia REPL mode", Call: mode, Effect: mcptool.ReadOnly,
		Description: "For older clients only. The mode is always distributed; to share a terminal, use session with attach.",
		Params:      []mcptool.Param{{Name: "mode", Required: true, Help: "distributed or tmux"}},
	}}
}

// withViewer opens the viewer that the environment asks for, and adds the viewer's notes to a call's reply.
func (t *toolset) withViewer(call mcptool.Call) mcptool.Call {
	return func(ctx context.Context, a mcptool.Arguments) (string, error) {
		var note string
		if mode := t.viewer.pendingMode(); mode != "" {
			if text, link, err := t.watch(ctx, mode); err != nil {
				note = "[JULIA_REPL_VIEWER: " + err.Error() + "]"
			} else if link { // Whoever set the variable knows the other ways to watch.
				note = text
			}
		}
		text, err := call(ctx, a)
		return adapter.JoinLines(text, note, t.viewer.problem()), err
	}
}

// watched runs an operation that the viewer's log shows, under the heading.
func (t *toolset) watched(ctx context.Context, s *session, heading string, op operation) (outcome, error) {
	t.viewer.begin(s.name, heading)
	op.watch = func(data []byte) { t.viewer.write(s.name, data) }
	return s.perform(ctx, op)
}

func (t *toolset) closeWindows() {
	t.viewer.off()
	all, _ := t.sessions.list()
	for _, s := range all {
		s.window.close()
	}
}

func mode(_ context.Context, a mcptool.Arguments) (string, error) {
	wanted, err := chosen(a, "mode", "distributed", "tmux")
	if wanted == "tmux" {
		err = refusal(`Error: Tmux mode is deprecated. session(action="attach") opens the same session in tmux.`)
	}
	return "Already in distributed mode.", err
}

// A refusal is an error whose text is the whole reply.
type refusal string

func (r refusal) Error() string { return string(r) }

// wordRefusal begins each error with "Error", which is how AgentREPL's clients know one.
func wordRefusal(err error, _ mcptool.Arguments, _ time.Duration) string {
	if whole, ok := errors.AsType[refusal](err); ok {
		return string(whole)
	}
	return "Error: " + err.Error()
}

func errRequired(parameter, action string) error {
	return fmt.Errorf("'%s' parameter is required for action '%s'", parameter, action)
}

// chosen returns which of the choices an argument is, whatever its case and the space around it.
func chosen(a mcptool.Arguments, name string, choices ...string) (string, error) {
	choice := strings.ToLower(strings.TrimSpace(a.Text(name)))
	if !slices.Contains(choices, choice) {
		return "", fmt.Errorf("%s must be one of: %s (got: '%s')", name, strings.Join(choices, ", "), adapter.Clip(a.Text(name)))
	}
	return choice, nil
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
