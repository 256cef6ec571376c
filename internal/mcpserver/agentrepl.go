package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

const (
	maxFrames = 5
	// maxEcho is how much of the code a reply repeats.
	maxEcho = 4000
)

// agentREPL is the tools of AgentREPL.jl for one client.
type agentREPL struct {
	adapter
	web    bool
	viewer *logViewer
	// turn keeps calls apart, in the viewer's log too, where a transport has no order.
	turn turn

	opening turn // guards id
	id      string
}

func agentREPLTools(c *client.Client, web bool) (toolset, error) {
	viewer, err := newLogViewer()
	if err != nil {
		return toolset{}, err
	}
	t := &agentREPL{adapter: adapter{c}, web: web, viewer: viewer, turn: newTurn(), opening: newTurn()}
	return toolset{leave: viewer.off, instructions: "One Julia session that keeps its variables, packages and compiled code between calls. " +
		"Use reset to redefine a type. Cancelling a call interrupts it.", tools: []tool{
		{name: "eval", call: t.inTurn(t.eval), description: "Evaluate Julia code in the persistent session. Gives what it printed, and its value or error.", params: []param{
			{name: "code", required: true},
		}},
		{name: "reset", call: inOrder(anyTool, minTurn, t.reset), description: "Start a new Julia process: variables, packages and types are gone, and the active project stays."},
		{name: "info", call: t.inTurn(t.info), readOnly: true, description: "Give the Julia version, active project, variables and loaded modules."},
		{name: "activate", call: t.inTurn(t.activate), description: "Switch the active project.", params: []param{
			{name: "path", required: true, help: "A folder, . or a shared environment's @name"},
		}},
		{name: "pkg", call: t.inTurn(t.pkg), description: "Manage the active project's packages.", params: []param{
			{name: "action", required: true, enum: []string{"add", "rm", "status", "update", "instantiate", "resolve", "test", "develop", "free"}},
			{name: "packages", help: "Names or paths, with spaces or commas between them; needed by add, rm, develop and free"},
		}},
		{name: "log_viewer", call: inOrder(anyTool, minTurn, t.logViewer), description: "Keep a live log of the session, for a person to watch.", params: []param{
			{name: "mode", required: true, enum: viewerModes(), help: "auto picks tmux or the browser"},
		}},
	}}, nil
}

// session returns the id of the REPL, which it starts on first use.
func (t *agentREPL) session(ctx context.Context) (id string, err error) {
	if err := t.opening.take(ctx); err != nil {
		return "", err
	}
	defer t.opening.release()
	if t.id != "" {
		if _, err := t.describe(ctx, t.id); !isKind(err, api.NoSession) {
			return t.id, err
		}
	}
	// A start that is slow goes on, and the code waits for it.
	if t.id, err = t.open(ctx, "julia", api.Start{Environment: os.Getenv("JULIA_REPL_PROJECT")}, api.Forever); isKind(err, api.Busy) {
		err = nil
	}
	return t.id, err
}

// inTurn makes a call wait for those before it, and gives it the session's id.
func (t *agentREPL) inTurn(call func(context.Context, string, arguments) (string, error)) toolCall {
	return inOrder(anyTool, api.Forever, func(ctx context.Context, a arguments) (string, error) {
		if err := t.turn.take(ctx); err != nil {
			return "", err
		}
		defer t.turn.release()
		id, err := t.session(ctx)
		if err != nil {
			return "", err
		}
		var note string
		if mode := t.viewer.pendingMode(); mode != "" {
			if text, link, err := t.watch(ctx, mode); err != nil {
				note = "[JULIA_REPL_VIEWER: " + err.Error() + "]"
			} else if link { // whoever set the variable knows the other ways
				note = text
			}
		}
		text, err := call(ctx, id, a)
		return joinLines(text, note, t.viewer.problem()), err
	})
}

// reset waits only briefly for its turn, so that it can end a call that is stuck.
func (t *agentREPL) reset(ctx context.Context, _ arguments) (string, error) {
	id, err := t.session(ctx)
	if err == nil {
		_, err = t.manage(ctx, id, "reset", "", nil, t.viewer.begin("# reset"))
	}
	if err != nil {
		return "", err
	}
	info, err := t.describe(ctx, id)
	return "Session reset: a new Julia process has started, without the old variables, packages and types.\nActive Project: " +
		cmp.Or(info.Environment, "the default"), err
}

// toTheEnd waits for as long as it takes. These tools have no way to give input.
func toTheEnd() api.Waiting {
	return api.Waiting{Wait: api.Forever, IgnoreInput: true, EndOnCancel: true, Whole: true, Excerpt: true}
}

func (t *agentREPL) eval(ctx context.Context, id string, a arguments) (string, error) {
	code := strings.TrimRight(a.text("code"), "\r\n")
	if strings.TrimSpace(code) == "" {
		return "", errors.New("code is empty")
	}
	reply, err := t.Eval(ctx, api.EvalRequest{Start: api.Start{Timeout: new(time.Duration)}, Waiting: toTheEnd(), Session: id, Code: code}, t.viewer.begin("julia> "+code))
	if len(code) > maxEcho {
		code = strings.ToValidUTF8(code[:maxEcho], "") + "…"
	}
	return strings.TrimRight("julia> "+code+"\n\n"+juliaOutput(reply), "\n"), err
}

func juliaOutput(reply api.Reply) string {
	text := strings.TrimRight(outputOf(reply, byCommandLine), "\n")
	if failed(reply.Status) {
		text = firstFrames(text)
	}
	return joinLines(text, aftermath(reply.Status))
}

// firstFrames keeps maxFrames frames of the error's stack traces.
func firstFrames(text string) string {
	frame, detail := regexp.MustCompile(`^\s*\[\d+\] `), regexp.MustCompile(`^\s+@ |^\s*\[… \d+ more frames|^--- the (above|last) \d+ lines`)
	var kept strings.Builder
	frames, inTrace, cut := 0, false, false
	for line := range strings.Lines(text) {
		switch {
		case inTrace && frame.MatchString(line):
			frames++
		case inTrace && detail.MatchString(line):
			if strings.Contains(line, "[…") {
				frames = max(frames, maxFrames+1) // the daemon has cut the next ones
			}
		default:
			inTrace, cut = strings.TrimSpace(line) == "Stacktrace:", false
			kept.WriteString(line)
			continue
		}
		if frames <= maxFrames {
			kept.WriteString(line)
		} else if !cut {
			cut = true
			kept.WriteString("  [… more frames in the log]\n")
		}
	}
	return kept.String()
}

func (t *agentREPL) manage(ctx context.Context, id, action, value string, args []string, stream *client.Stream) (api.Reply, error) {
	return t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: id}, Waiting: toTheEnd(), Action: action, Value: value, Args: args}, stream)
}

func (t *agentREPL) info(ctx context.Context, id string, _ arguments) (string, error) {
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
	return joinLines(lines...), err
}

func (t *agentREPL) activate(ctx context.Context, id string, a arguments) (string, error) {
	if a.text("path") == "" {
		return "", errors.New("path is empty: give a folder, . or @name")
	}
	reply, err := t.manage(ctx, id, "activate", a.text("path"), nil, t.viewer.begin("pkg> activate "+a.text("path")))
	if err != nil {
		return "", err
	}
	if reply.State != api.Idle && failed(reply.Status) {
		return "", errors.New(juliaOutput(reply))
	}
	info, err := t.describe(ctx, id)
	return joinLines("Activated project: "+info.Environment, aftermath(reply.Status)), err
}

func (t *agentREPL) pkg(ctx context.Context, id string, a arguments) (string, error) {
	action := a.text("action")
	packages := strings.FieldsFunc(a.text("packages"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	reply, err := t.manage(ctx, id, "pkg", action, packages, t.viewer.begin(strings.Join(append([]string{"pkg>", action}, packages...), " ")))
	if err == nil && failed(reply.Status) {
		err = fmt.Errorf("pkg %s failed:\n%s", action, juliaOutput(reply))
	}
	return cmp.Or(juliaOutput(reply), "pkg "+action+": nothing to report"), err
}
