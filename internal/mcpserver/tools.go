package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

const instructions = `Paddock runs commands and REPLs as sessions whose whole process tree it can end.
- eval: code in a REPL that keeps its state (bash, python, node…). Give session a name to share it or keep it across restarts.
- run: one command, as a new session. For a server or watcher use background=true with until or until_port.
- A reply starts with [id state exit…]. state=running: wait_s ran out and the work goes on; call read with wait_s, never poll or sleep. state=input: it asks a question; answer with send.
- wait_s only waits. timeout_s kills the command and all it started; a REPL keeps its variables.
- Long output is shortened, and the log is whole: read with from, tail, grep or view=summary.
- stop what you no longer need.`

// Default waits, in seconds.
const (
	usualWait = 30
	sendWait  = 5
)

// maxListed is how many of a session's commands an agent is shown.
const maxListed = 20

// paddockTools are kept terse: every agent pays for their schema on every turn.
func paddockTools(c *client.Client) toolset {
	id := param{name: "id", required: true, help: "Session id or name"}
	until := param{name: "until", help: "Regex: stop waiting when unread output matches"}
	host := param{name: "host", help: "Another machine: ssh://user@name, or a name from config.toml"}
	wait := func(usual int) param {
		return param{name: "wait_s", kind: number, help: fmt.Sprintf("Seconds to wait (default %d); kills nothing", usual)}
	}
	start := []param{
		{name: "cwd"},
		{name: "env", kind: textMap, help: "Variables to add"},
		{name: "environment", help: "A venv folder, conda name or prefix, or Julia project"},
		wait(usualWait),
		{name: "timeout_s", kind: number, help: "Kill it and all it started after this many seconds"},
		{name: "keep", kind: flag, help: "Outlive this client, until stopped"},
		host,
	}
	t := tools{c}
	return toolset{instructions: instructions, tools: []tool{
		{name: "run", call: t.run, description: "Start a command as a new session and wait for its end. For state that lasts between calls, use eval.", params: append([]param{
			{name: "command", help: "Shell text"},
			{name: "argv", kind: texts, help: "Program and arguments, in place of command"},
			{name: "name", help: "A name to use as its id"},
			{name: "shell", help: "Shell for command"},
			{name: "stdin", help: "Its input"},
			{name: "tty", kind: flag, help: "Run on a terminal, for interactive programs"},
			{name: "background", kind: flag, help: "Reply at once, or when until or until_port is met; stdin stays open"},
			until,
			{name: "until_port", kind: count, most: 65535, help: "Stop waiting when this local port listens"},
			{name: "restart", enum: []string{"on-failure", "always"}},
			{name: "memory_mb", kind: count, most: 1 << 30, help: "Memory limit for the whole tree"},
		}, start...)},
		{name: "eval", call: t.eval, description: "Run code in a persistent REPL, started on first use. Gives its output, last value and exit status.", params: append([]param{
			{name: "code", required: true},
			{name: "preset", help: "bash (default), python, node, pwsh, julia, irb…; list shows all"},
			{name: "session", help: "Name of a REPL shared in the workspace; without it you get your own"},
		}, start...)},
		{name: "send", call: t.send, description: "Type into a session: text, Enter, then keys. Replies with what follows.", params: []param{
			id,
			{name: "text"},
			{name: "enter", kind: flag, help: "Press Enter after text (default true)"},
			{name: "keys", kind: texts, help: "Such as Enter, C-c, Up, Escape, Tab"},
			{name: "eof", kind: flag, help: "Then end its input"},
			{name: "secret", kind: flag, help: "Keep text out of every log"},
			wait(sendWait), until,
		}},
		{name: "read", call: t.read, readOnly: true, description: "Read a session's output: by default what you have not seen. With wait_s, first waits for until, else for the command's end.", params: []param{
			id,
			{name: "from", kind: count, help: "Line number in the whole log, from 1"},
			{name: "lines", kind: count, help: "At most this many lines"},
			{name: "tail", kind: count, help: "The last N lines"},
			{name: "grep", help: "Regex: matching lines of the whole log, numbered"},
			{name: "stream", enum: []string{"stdout", "stderr"}},
			{name: "view", enum: []string{"text", "screen", "summary"}, help: "screen: the terminal as shown; summary: errors and warnings, grouped"},
			wait(0), until,
		}},
		{name: "signal", call: t.signal, description: "Send a signal to a session. INT is Ctrl-C.", params: []param{
			id, {name: "signal", required: true, help: "INT, TERM, TSTP, CONT, QUIT, HUP, KILL, USR1…"},
		}},
		{name: "stop", call: t.stop, description: "End a session's whole process tree. Its log stays readable.", params: []param{
			id, {name: "grace_s", kind: number, help: "Seconds before force (default 2)"},
		}},
		{name: "list", call: t.list, readOnly: true, description: "List this workspace's sessions and the presets. With id: details, history and process tree.", params: []param{
			{name: "id"}, {name: "all", kind: flag, help: "Other workspaces and all ended sessions too"}, host,
		}},
		{name: "manage", call: t.manage, description: "reset: restart a session afresh. info: a REPL's version, variables and modules. activate: switch to the environment in value. " +
			"pkg: value is add, rm, status, update…, with packages in args. prompt: teach the prompt in value (regex or text), so eval works at it. " +
			"resize: value such as 100x30. url: a link for a person to watch or take over.", params: []param{
			id,
			{name: "action", required: true, enum: []string{"reset", "info", "activate", "pkg", "prompt", "resize", "url"}},
			{name: "value"}, {name: "args", kind: texts},
		}},
	}}
}

type tools struct{ *client.Client }

func replyText(reply api.Reply, err error) (string, error) { return render.Reply(reply), err }

func (a arguments) target() api.Target { return api.Target{ID: a.text("id")} }

func (a arguments) waiting(usual float64) api.Waiting {
	return api.Waiting{Wait: a.seconds("wait_s", usual), Until: a.text("until"), UntilPort: int(a.int("until_port"))}
}

func (a arguments) start() api.Start {
	start := api.Start{Host: a.text("host"), Cwd: a.text("cwd"), Env: a.list("env"), Environment: a.text("environment"), Keep: a.flag("keep")}
	if a.has("timeout_s") {
		start.Timeout = new(a.seconds("timeout_s", 0))
	}
	return start
}

func (t tools) run(ctx context.Context, a arguments) (string, error) {
	return replyText(t.Run(ctx, api.RunRequest{
		Start: a.start(), Waiting: a.waiting(usualWait),
		Command: a.text("command"), Argv: a.list("argv"), Name: a.text("name"), Shell: a.text("shell"), Stdin: []byte(a.text("stdin")),
		TTY: a.flag("tty"), Background: a.flag("background"), Restart: a.text("restart"), MemoryMB: int(a.int("memory_mb")),
	}, nil))
}

func (t tools) eval(ctx context.Context, a arguments) (string, error) {
	waiting := a.waiting(usualWait)
	if !awaitTurn(ctx, &waiting.Wait) {
		return "", errors.New("the REPL is busy with an earlier call, and the code was not run: wait with read, or use send or signal")
	}
	return replyText(t.Eval(ctx, api.EvalRequest{
		Start: a.start(), Waiting: waiting, Code: a.text("code"), Preset: a.text("preset"), Session: a.text("session"),
	}, nil))
}

func (t tools) send(ctx context.Context, a arguments) (string, error) {
	// Keys or an end of file alone get no Enter before them, unless it is asked for.
	enter := get(a, "enter", a.text("text") != "" || (a.has("text") && len(a.list("keys")) == 0 && !a.flag("eof")))
	awaitTurn(ctx, new(time.Duration)) // briefly: the call ahead may be waiting for this one's effect
	return replyText(t.Send(ctx, api.SendRequest{
		Target: a.target(), Waiting: a.waiting(sendWait),
		Text: []byte(a.text("text")), Enter: enter, Keys: a.list("keys"), EOF: a.flag("eof"), Secret: a.flag("secret"),
	}, nil))
}

func (t tools) read(ctx context.Context, a arguments) (string, error) {
	return replyText(t.Read(ctx, api.ReadRequest{
		Target: a.target(), Waiting: a.waiting(0),
		From: a.int("from"), Lines: a.int("lines"), Tail: a.int("tail"), Grep: a.text("grep"), Stream: a.text("stream"), View: a.text("view"),
	}, nil))
}

func (t tools) signal(ctx context.Context, a arguments) (string, error) {
	return replyText(t.Signal(ctx, api.SignalRequest{Target: a.target(), Signal: a.text("signal")}))
}

func (t tools) stop(ctx context.Context, a arguments) (string, error) {
	return replyText(t.Stop(ctx, api.StopRequest{Target: a.target(), Grace: a.seconds("grace_s", api.DefaultGrace.Seconds())}))
}

func (t tools) manage(ctx context.Context, a arguments) (string, error) {
	return replyText(t.Manage(ctx, api.ManageRequest{
		Target: a.target(), Waiting: a.waiting(usualWait), Action: a.text("action"), Value: a.text("value"), Args: a.list("args"),
	}, nil))
}

func (t tools) list(ctx context.Context, a arguments) (string, error) {
	listing, err := t.List(ctx, api.ListRequest{Target: a.target(), Host: a.text("host"), All: a.flag("all"), Presets: true})
	if err != nil {
		return "", err
	}
	var body, presets strings.Builder
	if a.text("id") != "" {
		render.Details(&body, listing.Sessions[0], maxListed)
	} else {
		render.Table(&body, listing)
		var installed, missing []string
		for _, p := range listing.Presets {
			if p.Problem == "" {
				installed = append(installed, p.Name)
			} else {
				missing = append(missing, p.Name)
			}
		}
		fmt.Fprintf(&presets, "presets: %s", strings.Join(installed, ", "))
		if missing != nil {
			fmt.Fprintf(&presets, "\nnot available (eval says why): %s", strings.Join(missing, ", "))
		}
	}
	return strings.TrimSuffix(firstLines(body.String(), listing.ReplyBytes-presets.Len())+presets.String(), "\n"), nil
}

// firstLines keeps the whole lines that fit.
func firstLines(text string, budget int) string {
	if len(text) <= budget {
		return text
	}
	const noteBytes = 80
	kept := text[:strings.LastIndexByte(text[:max(0, budget-noteBytes)], '\n')+1]
	return fmt.Sprintf("%s[… %d more lines; paddock ls and paddock info show them all]\n", kept, strings.Count(text[len(kept):], "\n"))
}
