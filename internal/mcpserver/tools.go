package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

const instructions = `Paddock runs commands and REPLs as sessions whose whole process tree it can end.
- eval: code in a REPL that keeps its state (` + platform.DefaultREPL + `, python, node…). Give session a name to share it or keep it across restarts.
- run: one command, as a new session. For a server or watcher use background=true with until or until_port.
- up: starts a project's Procfile or process-compose.yaml. In read, signal and stop, id=* means all services (background runs too), and a,b several.
- news= in any reply says that a service died or asks something: read it, and restart it with manage reset.
- A reply starts with [id state exit…]. state=running: wait_s ran out and the work goes on; call read with wait_s, never poll or sleep. state=input: it asks a question; answer with send.
- wait_s only waits. timeout_s kills the command and all it started; a REPL keeps its variables.
- Long output is shortened, a failure to its cause, and the log is whole: read with from, tail, grep and context, or view=summary.
- A full-screen program (tty=true) replies with its screen.
- stop what you no longer need. Without keep, a session lingers (30 min by default) after this client has left, and then ends.`

// These are the default waits, in seconds.
const (
	usualWait = 30
	sendWait  = 5
)

// maxListed is how many of a session's commands an agent is shown.
const maxListed = 20

// PaddockTools returns Paddock's own tools, whose calls go through c.
// Their texts are terse, because every agent pays for their schema on every turn.
func PaddockTools(c *client.Client) (mcptool.Set, error) {
	id := mcptool.Param{Name: "id", Required: true, Help: "Session id or name; failing that, a preset for your own REPL"}
	ids := mcptool.Param{Name: "id", Required: true, Help: "Id, name or preset; several as a,b; * for all services"}
	untilPort := mcptool.Param{Name: "until_port", Kind: mcptool.Count, Max: 65535, Help: "Wait until it listens on this local port"}
	until := mcptool.Param{Name: "until", Help: "Regex: wait until unread output matches"}
	host := mcptool.Param{Name: "host", Help: "Remote: ssh://user@name or a configured name"}
	keep := mcptool.Param{Name: "keep", Kind: mcptool.Flag, Help: "Stay until stopped, not just linger 30 min after you leave"}
	views := []string{"text", "screen", "summary"}
	view := mcptool.Param{Name: "view", Enum: views, Help: "As in read"}
	wait := func(usual int) mcptool.Param {
		return mcptool.Param{Name: "wait_s", Kind: mcptool.Number, Help: fmt.Sprintf("Seconds (default %d); kills nothing", usual)}
	}
	start := []mcptool.Param{
		{Name: "cwd"},
		{Name: "env", Kind: mcptool.TextMap, Help: "Variables to add"},
		{Name: "environment", Help: "Venv, conda name or prefix, or Julia project"},
		wait(usualWait),
		{Name: "timeout_s", Kind: mcptool.Number, Help: "Then kill it and all it started"},
		keep,
		host,
	}
	c.WantNews()
	c.WantPictures()
	t := tools{c}
	return mcptool.Set{Instructions: instructions, News: c.TakeNews, Tools: []mcptool.Tool{
		{Name: "run", Title: "Run a command", Effect: mcptool.Destructive, ImageCall: replying(t.run), Description: "Start a command as a new session and wait for its end. For state that lasts between calls, use eval.", Params: append([]mcptool.Param{
			{Name: "command", Help: "Shell text"},
			{Name: "argv", Kind: mcptool.Texts, Help: "Program and arguments, in place of command"},
			{Name: "name", Help: "A name to use as its id"},
			{Name: "shell", Help: "Shell for command (default " + strings.Join(platform.DefaultShells(), ", else ") + ")"},
			{Name: "stdin", Help: "Its input"},
			{Name: "tty", Kind: mcptool.Flag, Help: "A terminal, for interactive programs"},
			{Name: "background", Kind: mcptool.Flag, Help: "Reply at once, or when until or until_port is met; stdin stays open"},
			until,
			untilPort,
			view,
			{Name: "merge", Kind: mcptool.Flag, Help: "One pipe for stdout and stderr: exact order"},
			{Name: "restart", Enum: []string{"on-failure", "always"}},
			{Name: "memory_mb", Kind: mcptool.Count, Max: 1 << 30, Help: "Memory limit for the whole tree"},
		}, start...)},
		{Name: "eval", Title: "Evaluate code", Effect: mcptool.Destructive, ImageCall: replying(t.eval), Description: "Run code in a persistent REPL, started on first use. Gives its output, last value and exit status, and plots as images.", Params: append([]mcptool.Param{
			{Name: "code", Required: true},
			{Name: "preset", Help: "Default " + platform.DefaultREPL + ". bash, pwsh, python, r, node, julia, irb…; list shows all"},
			{Name: "session", Help: "Name of a REPL shared in the workspace; without it you get your own"},
			until, view,
		}, start...)},
		{Name: "send", Title: "Send input", Effect: mcptool.Destructive, ImageCall: replying(t.send), Description: "Type into a session: text, Enter, then keys. Replies with what follows.", Params: []mcptool.Param{
			id,
			{Name: "text"},
			{Name: "enter", Kind: mcptool.Flag, Help: "Press Enter after text (default true)"},
			{Name: "keys", Kind: mcptool.Texts, Help: "Such as Enter, C-c, Up, Escape, Tab"},
			{Name: "eof", Kind: mcptool.Flag, Help: "Then end its input"},
			{Name: "secret", Kind: mcptool.Flag, Help: "Keep text out of every log"},
			wait(sendWait), until, view,
		}},
		{Name: "read", Title: "Read output", Effect: mcptool.ReadOnly, ImageCall: replying(t.read), Description: "Read a session's output: by default what you have not seen. With wait_s, first waits for until, else for the command's end; with several ids, for the first. " +
			"For a watcher's latest run: view=summary with from (a hint gives it) or tail.", Params: []mcptool.Param{
			ids,
			{Name: "from", Kind: mcptool.Count, Help: "Line of the whole log, from 1"},
			{Name: "lines", Kind: mcptool.Count, Help: "At most this many lines"},
			{Name: "tail", Kind: mcptool.Count, Help: "The last N lines"},
			{Name: "grep", Help: "Regex: matching lines of the whole log, numbered"},
			{Name: "context", Kind: mcptool.Index, Help: "Lines around each grep match"},
			{Name: "offset", Kind: mcptool.Index, Help: "Bytes to skip of line from"},
			{Name: "stream", Enum: []string{"stdout", "stderr"}},
			{Name: "view", Enum: views, Help: "screen: the terminal as shown; summary: errors and warnings, grouped"},
			wait(0), until, untilPort,
		}},
		{Name: "signal", Title: "Send a signal", Effect: mcptool.Destructive, ImageCall: replying(t.signal), Description: "Send a signal to a session. INT is Ctrl-C.", Params: []mcptool.Param{
			ids, {Name: "signal", Required: true, Help: "INT, TERM, TSTP, CONT, QUIT, HUP, KILL, USR1…"},
			{Name: "root", Kind: mcptool.Flag, Help: "The program alone, not its children"},
			{Name: "wait_s", Kind: mcptool.Number, Help: "Wait for its end or a question; gives what followed"},
		}},
		{Name: "stop", Title: "Stop a session", Effect: mcptool.Idempotent, ImageCall: replying(t.stop), Description: "End a session's whole process tree. Its log stays readable.", Params: []mcptool.Param{
			ids, {Name: "grace_s", Kind: mcptool.Number, Help: "Seconds before force (default 2, or as its stack file says)"},
		}},
		{Name: "list", Title: "List sessions", Effect: mcptool.ReadOnly, Call: t.list, Description: "List this workspace's sessions and the presets. With id: details, history and process tree.", Params: []mcptool.Param{
			{Name: "id"}, {Name: "all", Kind: mcptool.Flag, Help: "Other workspaces and all ended sessions too"}, host,
		}},
		{Name: "manage", Title: "Manage a session", Effect: mcptool.Destructive, ImageCall: replying(t.manage), Description: "reset: restart a session afresh, also one that has ended. info: a REPL's version, variables and modules. activate: switch to the environment in value. " +
			"pkg: value is add, rm, status, update…, with packages in args. prompt: teach the prompt in value (regex or text), so eval works at it. " +
			"resize: value such as 100x30. url: a link for a person to watch or take over; without id, the dashboard.", Params: []mcptool.Param{
			{Name: "id"},
			{Name: "action", Required: true, Enum: []string{"reset", "info", "activate", "pkg", "prompt", "resize", "url"}},
			{Name: "value"}, {Name: "args", Kind: mcptool.Texts}, {Name: "env", Kind: mcptool.TextMap, Help: "For reset: variables to change"},
		}},
		t.upTool(wait(usualWait), keep, host),
	}}, nil
}

// tools has a method for each of Paddock's own tools.
type tools struct{ *client.Client }

func targetOf(a mcptool.Arguments) api.Target { return api.Target{ID: a.Text("id")} }

func waitingOf(a mcptool.Arguments, usual float64) api.Waiting {
	return api.Waiting{
		Wait: a.Seconds("wait_s", usual), Until: a.Text("until"), UntilPort: int(a.Int("until_port")),
		FollowScreen: true, Condense: true,
	}
}

// viewedWaitingOf is waitingOf for a tool whose view is of the output that it causes.
func viewedWaitingOf(a mcptool.Arguments, usual float64) api.Waiting {
	waiting := waitingOf(a, usual)
	waiting.ReplyView = a.Text("view")
	return waiting
}

func startOf(a mcptool.Arguments) api.Start {
	start := api.Start{Host: a.Text("host"), Cwd: a.Text("cwd"), Env: a.List("env"), Environment: a.Text("environment"), Keep: a.Flag("keep")}
	if a.Has("timeout_s") {
		start.Timeout = new(a.Seconds("timeout_s", 0))
	}
	return start
}

func (t tools) run(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	return t.Run(ctx, api.RunRequest{
		Start: startOf(a), Waiting: viewedWaitingOf(a, usualWait),
		Command: a.Text("command"), Argv: a.List("argv"), Name: a.Text("name"), Shell: a.Text("shell"), Stdin: []byte(a.Text("stdin")),
		TTY: a.Flag("tty"), Background: a.Flag("background"), Restart: a.Text("restart"), MemoryMB: int(a.Int("memory_mb")),
		Merge: a.Flag("merge"),
	}, nil)
}

func (t tools) eval(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	waiting := viewedWaitingOf(a, usualWait)
	arrived := time.Now()
	if !mcptool.SameTool.Await(ctx, max(waiting.Wait, mcptool.MinPatience)) {
		return api.Reply{}, errors.New("the REPL is busy with an earlier call, and the code was not run: wait with read, or use send or signal")
	}
	waiting.Wait = max(0, waiting.Wait-time.Since(arrived))
	return t.Eval(ctx, api.EvalRequest{
		Start: startOf(a), Waiting: waiting, Code: a.Text("code"), Preset: a.Text("preset"), Session: a.Text("session"),
	}, nil)
}

func (t tools) send(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	// Keys or an end of file alone get no Enter before them, unless it is asked for.
	enter := mcptool.Get(a, "enter", a.Text("text") != "" || (a.Has("text") && len(a.List("keys")) == 0 && !a.Flag("eof")))
	// The wait is brief, because the call ahead may be waiting for this one's effect.
	mcptool.SameTool.Await(ctx, mcptool.MinPatience)
	return t.Send(ctx, api.SendRequest{
		Target: targetOf(a), Waiting: viewedWaitingOf(a, sendWait),
		Text: []byte(a.Text("text")), Enter: enter, EnterImplied: !a.Has("enter"),
		Keys: a.List("keys"), EOF: a.Flag("eof"), Secret: a.Flag("secret"),
	}, nil)
}

func (t tools) read(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	return t.Read(ctx, api.ReadRequest{
		Target: targetOf(a), Waiting: waitingOf(a, 0), OwnPort: a.Int("until_port") != 0,
		From: a.Int("from"), Lines: a.Int("lines"), Tail: a.Int("tail"), Grep: a.Text("grep"), Stream: a.Text("stream"), View: a.Text("view"),
		Context: a.Int("context"), Offset: a.Int("offset"),
	}, nil)
}

func (t tools) signal(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	return t.Signal(ctx, api.SignalRequest{
		Target: targetOf(a), Signal: a.Text("signal"), Root: a.Flag("root"), Wait: a.Seconds("wait_s", 0),
	})
}

func (t tools) stop(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	return t.Stop(ctx, api.StopRequest{
		Target: targetOf(a), Grace: a.Seconds("grace_s", api.DefaultGrace.Seconds()), OwnGrace: !a.Has("grace_s"),
	})
}

func (t tools) manage(ctx context.Context, a mcptool.Arguments) (api.Reply, error) {
	return t.Manage(ctx, api.ManageRequest{
		Target: targetOf(a), Waiting: waitingOf(a, usualWait), Action: a.Text("action"), Value: a.Text("value"), Args: a.List("args"), Env: a.List("env"),
	}, nil)
}

func (t tools) list(ctx context.Context, a mcptool.Arguments) (string, error) {
	listing, err := t.List(ctx, api.ListRequest{Target: targetOf(a), Host: a.Text("host"), All: a.Flag("all"), Presets: true})
	if err != nil {
		return "", err
	}
	var body, footer strings.Builder
	if a.Text("id") != "" {
		render.Details(&body, listing.Sessions[0], maxListed)
	} else {
		render.Table(&body, listing, "ask for all")
		var installed, missing []string
		for _, p := range listing.Presets {
			if p.Problem == "" {
				installed = append(installed, p.Name)
			} else {
				missing = append(missing, p.Name)
			}
		}
		if hosts := t.UsedHosts(); len(hosts) > 0 && a.Text("host") == "" && t.Host == "" {
			fmt.Fprintf(&footer, "not shown (list with host): %s\n", strings.Join(hosts, ", "))
		}
		fmt.Fprintf(&footer, "presets: %s", strings.Join(installed, ", "))
		if missing != nil {
			fmt.Fprintf(&footer, "\nnot available (eval says why): %s", strings.Join(missing, ", "))
		}
	}
	return strings.TrimSuffix(mcptool.FirstLines(body.String(), listing.ReplyBytes-footer.Len())+footer.String(), "\n"), nil
}
