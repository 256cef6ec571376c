// Package agentrepl offers the tools of AgentREPL.jl: one Julia session, its packages,
// and a log that a person can watch (viewer.go).
package agentrepl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	// maxFrames is how many frames of a stack trace a reply shows.
	maxFrames = 5
	// maxEcho is how much of the code a reply repeats.
	maxEcho = 4000
)

// A toolset is the state of one client's tools.
type toolset struct {
	adapter.Client
	viewer *logViewer
	// lock keeps calls apart, in the viewer's log too, where a transport has no order.
	lock adapter.Lock

	opening adapter.Lock // It guards id.
	id      string
}

// New returns the tools for one MCP client, whose calls go through c.
func New(c *client.Client) (mcptool.Set, error) {
	viewer, err := newLogViewer()
	if err != nil {
		return mcptool.Set{}, err
	}
	t := &toolset{Client: adapter.Client{Client: c}, viewer: viewer, lock: adapter.NewLock(), opening: adapter.NewLock()}
	return mcptool.Set{Close: viewer.off, Instructions: "One Julia session that keeps its variables, packages and compiled code between calls. " +
		"Use reset to redefine a type. Cancelling a call interrupts it.", Tools: []mcptool.Tool{
		{Name: "eval", Call: t.inTurn(t.eval), Description: "Evaluate Julia code in the persistent session. Gives what it printed, and its value or error.", Params: []mcptool.Param{
			{Name: "code", Required: true},
		}},
		{Name: "reset", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.reset), Description: "Start a new Julia process: variables, packages and types are gone, and the active project stays."},
		{Name: "info", Call: t.inTurn(t.info), Effect: mcptool.ReadOnly, Description: "Give the Julia version, active project, variables and loaded modules."},
		{Name: "activate", Call: t.inTurn(t.activate), Description: "Switch the active project.", Params: []mcptool.Param{
			{Name: "path", Required: true, Help: "A folder, . or a shared environment's @name"},
		}},
		{Name: "pkg", Call: t.inTurn(t.pkg), Description: "Manage the active project's packages.", Params: []mcptool.Param{
			{Name: "action", Required: true, Enum: []string{"add", "rm", "status", "update", "instantiate", "resolve", "test", "develop", "free"}},
			{Name: "packages", Help: "Names or paths, with spaces or commas between them; needed by add, rm, develop and free"},
		}},
		{Name: "log_viewer", Call: mcptool.InOrder(mcptool.AnyTool, mcptool.MinPatience, t.logViewer), Description: "Keep a live log of the session, for a person to watch.", Params: []mcptool.Param{
			{Name: "mode", Required: true, Enum: viewerModes(), Help: "auto picks tmux or the browser"},
		}},
	}}, nil
}

// session returns the id of the REPL, which it starts on first use.
func (t *toolset) session(ctx context.Context) (id string, err error) {
	if err := t.opening.Acquire(ctx); err != nil {
		return "", err
	}
	defer t.opening.Release()
	if t.id != "" {
		if _, err := t.Describe(ctx, t.id); !adapter.IsKind(err, api.NoSession) {
			return t.id, err
		}
	}
	// A start that is slow goes on, and the code waits for it.
	t.id, err = t.Open(ctx, "julia", api.Start{Environment: os.Getenv("JULIA_REPL_PROJECT")}, api.Forever)
	if adapter.IsKind(err, api.Busy) {
		err = nil
	}
	return t.id, err
}

// inTurn makes a call wait for those before it, and gives it the session's id.
func (t *toolset) inTurn(call func(context.Context, string, mcptool.Arguments) (string, error)) mcptool.Call {
	return mcptool.InOrder(mcptool.AnyTool, api.Forever, func(ctx context.Context, a mcptool.Arguments) (string, error) {
		if err := t.lock.Acquire(ctx); err != nil {
			return "", err
		}
		defer t.lock.Release()
		id, err := t.session(ctx)
		if err != nil {
			return "", err
		}
		var note string
		if mode := t.viewer.pendingMode(); mode != "" {
			if text, link, err := t.watch(ctx, mode); err != nil {
				note = "[JULIA_REPL_VIEWER: " + err.Error() + "]"
			} else if link { // Whoever set the variable knows the other ways to watch.
				note = text
			}
		}
		text, err := call(ctx, id, a)
		return adapter.JoinLines(text, note, t.viewer.problem()), err
	})
}

// reset waits only briefly for its turn, so that it can end a call that is stuck.
func (t *toolset) reset(ctx context.Context, _ mcptool.Arguments) (string, error) {
	id, err := t.session(ctx)
	if err == nil {
		_, err = t.manage(ctx, id, "reset", "", nil, t.viewer.begin("# reset"))
	}
	if err != nil {
		return "", err
	}
	info, err := t.Describe(ctx, id)
	return "Session reset: a new Julia process has started, without the old variables, packages and types.\nActive Project: " +
		cmp.Or(info.Environment, "the default"), err
}

// untilTheEnd returns how every call waits: for as long as it takes, since these tools
// have no way to give input. An older daemon is left to shorten stack traces its own way.
func (t *toolset) untilTheEnd(ctx context.Context) (api.Waiting, error) {
	waiting := api.Waiting{Wait: api.Forever, IgnoreInput: true, EndOnCancel: true, Whole: true, Excerpt: true}
	daemon, err := t.Daemon(ctx)
	if daemon.Has(api.FeatureFirstFrames) {
		waiting.FirstFrames = maxFrames
	}
	return waiting, err
}

func (t *toolset) eval(ctx context.Context, id string, a mcptool.Arguments) (string, error) {
	code := strings.TrimRight(a.Text("code"), "\r\n")
	if strings.TrimSpace(code) == "" {
		return "", errors.New("code is empty")
	}
	waiting, err := t.untilTheEnd(ctx)
	if err != nil {
		return "", err
	}
	reply, err := t.Eval(ctx, api.EvalRequest{Start: api.Start{Timeout: new(time.Duration)}, Waiting: waiting, Session: id, Code: code}, t.viewer.begin("julia> "+code))
	if len(code) > maxEcho {
		code = strings.ToValidUTF8(code[:maxEcho], "") + "…"
	}
	return strings.TrimRight("julia> "+code+"\n\n"+juliaOutput(reply), "\n"), err
}

func juliaOutput(reply api.Reply) string {
	return adapter.JoinLines(strings.TrimRight(adapter.Output(reply), "\n"), adapter.Aftermath(reply.Status))
}

func (t *toolset) manage(ctx context.Context, id, action, value string, args []string, stream *client.Stream) (api.Reply, error) {
	waiting, err := t.untilTheEnd(ctx)
	if err != nil {
		return api.Reply{}, err
	}
	return t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: id}, Waiting: waiting, Action: action, Value: value, Args: args}, stream)
}

func (t *toolset) info(ctx context.Context, id string, _ mcptool.Arguments) (string, error) {
	reply, err := t.manage(ctx, id, "info", "", nil, nil)
	labels := map[string]string{
		"version": "Julia Version", "environment": "Active Project", "variables": "User Variables", "modules": "Loaded Modules", "pid": "Worker ID",
	}
	var lines []string
	for line := range strings.Lines(juliaOutput(reply)) {
		if key, value, _ := strings.Cut(line, ":"); labels[key] != "" {
			line = labels[key] + ": " + cmp.Or(strings.TrimSpace(value), "(none)")
		}
		lines = append(lines, line)
	}
	return adapter.JoinLines(lines...), err
}

func (t *toolset) activate(ctx context.Context, id string, a mcptool.Arguments) (string, error) {
	if a.Text("path") == "" {
		return "", errors.New("path is empty: give a folder, . or @name")
	}
	reply, err := t.manage(ctx, id, "activate", a.Text("path"), nil, t.viewer.begin("pkg> activate "+a.Text("path")))
	if err != nil {
		return "", err
	}
	if reply.State != api.Idle && adapter.Failed(reply.Status) {
		return "", errors.New(juliaOutput(reply))
	}
	info, err := t.Describe(ctx, id)
	return adapter.JoinLines("Activated project: "+info.Environment, adapter.Aftermath(reply.Status)), err
}

func (t *toolset) pkg(ctx context.Context, id string, a mcptool.Arguments) (string, error) {
	action := a.Text("action")
	packages := strings.FieldsFunc(a.Text("packages"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	reply, err := t.manage(ctx, id, "pkg", action, packages, t.viewer.begin(strings.Join(append([]string{"pkg>", action}, packages...), " ")))
	if err == nil && adapter.Failed(reply.Status) {
		err = fmt.Errorf("pkg %s failed:\n%s", action, juliaOutput(reply))
	}
	return cmp.Or(juliaOutput(reply), "pkg "+action+": nothing to report"), err
}
