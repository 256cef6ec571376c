package replmcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

const (
	maxWarnings = 20
	nameLength  = 6
	// notFound is a shell's exit status for a command that does not exist.
	notFound = 127
)

func (t *toolset) create(ctx context.Context, a mcptool.Arguments) (fields, error) {
	config, err := configOf(a)
	if ignored := a.Ignored(); err != nil && ignored != nil {
		err = fmt.Errorf("%w; unknown argument %.80q", err, ignored[0])
	}
	if err != nil {
		return nil, err
	}
	s := &replSession{config: config, displayName: render.OneLine(a.Text("displayName"), adapter.MaxLabel), created: time.Now(), starting: true}
	reply, err := t.launch(ctx, s)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		if s.id != "" {
			_, _ = t.End(ctx, s.id) // The first error is the one to report.
		}
		if config.Shell == "" || ctx.Err() != nil {
			return nil, err // Only an unknown preset is the caller's mistake.
		}
		// repl-mcp lists a session that could not start, until it is destroyed.
		s.name, s.id, s.lastError = strings.ToLower(rand.Text()[:nameLength]), "", err.Error()
		reply = fields{"success": false, "error": s.lastError}
	}
	t.locked(func() { t.sessions = append(t.sessions, s) })
	t.log(s, "was created: %s", config.Title)
	reply["sessionId"], reply["config"] = s.name, config.Title
	if a.Flag("debug") || reply["success"] != nil {
		reply["debugLogs"] = t.debugLogs(s)
	}
	t.addURL(ctx, reply, s)
	return reply, nil
}

// launch starts the session and runs its commands. Its reply is a question if no
// prompt came in time.
func (t *toolset) launch(ctx context.Context, s *replSession) (fields, error) {
	var commands []string
	patience := milliseconds(usualMilliseconds)
	if s.config.Preset == "" {
		commands, patience = s.config.Commands, milliseconds(cmp.Or(s.config.Timeout, usualMilliseconds))
	}
	last, err := t.openShell(ctx, s, patience)
	if err != nil {
		return nil, err
	}
	s.name = s.id
	var warnings []string
	if last.State != api.Running {
		err = t.prepareShell(ctx, s)
		// A command that is slow holds none back, but a password is not for them to give.
		for ; err == nil && len(commands) > 0 && !last.Hidden; commands = commands[1:] {
			var o outcome
			o, err = t.enter(ctx, s, entry{text: commands[0], newline: true, wait: patience})
			last = o.reply
			if err != nil || last.Exit == nil || !adapter.Failed(last.Status) {
				continue
			}
			problem := fmt.Sprintf("%q ended with %s", render.OneLine(commands[0], adapter.MaxLabel), adapter.Outcome(last.Status))
			if last.State != api.Done || (len(commands) == 1 && *last.Exit == notFound && s.config.startsREPL()) {
				err = errors.New(adapter.JoinLines("the REPL did not start: "+problem, adapter.Output(last)))
			} else if len(warnings) < maxWarnings {
				warnings = append(warnings, problem+": "+render.OneLine(last.Output, adapter.MaxLabel))
			}
		}
	}
	if err != nil {
		return nil, err
	}
	info, err := t.describeStarted(ctx, s, last)
	if err != nil {
		return nil, err
	}
	reply := fields{}
	if len(commands) > 0 {
		warnings = append(warnings, fmt.Sprintf("the last %d of the commands were not run: send them once the session is ready", len(commands)))
	}
	s.starting = !info.AtPrompt
	if s.starting || len(commands) > 0 {
		reply, s.awaited = question(s, "session_timeout", last), true
	}
	if warnings != nil {
		reply["warnings"] = warnings
	}
	return reply, nil
}

// describeStarted describes a session after its last command. What seems to be a question is
// watched for a while, because a line editor that is starting reads the terminal's answers
// and paints its prompt again before it waits for keys.
func (t *toolset) describeStarted(ctx context.Context, s *replSession, last api.Reply) (api.Session, error) {
	const patience, poll = 2 * time.Second, 20 * time.Millisecond
	asks := last.State == api.Input && !last.Hidden
	for deadline := time.Now().Add(patience); ; time.Sleep(poll) {
		info, err := t.Describe(ctx, s.id)
		if err != nil || !asks || info.AtPrompt || !info.Live || time.Now().After(deadline) {
			return info, err
		}
	}
}

// openShell starts the session and sets s.id. A shell that has no preset is a program on a terminal.
func (t *toolset) openShell(ctx context.Context, s *replSession, patience time.Duration) (reply api.Reply, err error) {
	start := api.Start{Cwd: s.config.StartingDirectory, Timeout: new(time.Duration)}
	for name, value := range s.config.Environment {
		start.Env = append(start.Env, name+"="+value)
	}
	preset := s.config.rootPreset()
	if preset == "" {
		reply, err = t.Run(ctx, api.RunRequest{Start: start, Waiting: api.Waiting{Wait: patience}, Argv: []string{s.config.Shell}, TTY: true}, nil)
		s.id = reply.ID
		if err == nil && reply.Exit != nil {
			err = errors.New(adapter.JoinLines("the shell ended with "+adapter.Outcome(reply.Status), adapter.Output(reply)))
		}
		return reply, err
	}
	s.id, err = t.Open(ctx, preset, start, patience)
	if !adapter.IsKind(err, api.Busy) {
		return api.Reply{Status: api.Status{ID: s.id, State: api.Idle}}, err
	}
	reply, err = t.Read(ctx, api.ReadRequest{Target: api.Target{ID: s.id}}, nil)
	if reply.State == api.Input {
		reply.State = api.Running // A start-up file's question is not for the commands to answer.
	}
	return reply, err
}

// prepareShell does what has to come before the commands.
func (t *toolset) prepareShell(ctx context.Context, s *replSession) error {
	err := t.endHistoryExpansion(ctx, s.id, s.config.rootPreset())
	if err == nil && s.config.Preset == "" && s.config.Type == "node" {
		// Only the type tells Node's prompt from a shell's continuation.
		_, err = t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: "^> $"}, nil)
	}
	return err
}

// endHistoryExpansion makes "!" plain text in a shell. An expansion that fails drops its line,
// which may be the one that opens a block.
func (t *toolset) endHistoryExpansion(ctx context.Context, id, preset string) error {
	code := map[string]string{"bash": "set +H", "zsh": "unsetopt bang_hist"}[preset]
	if code == "" {
		return nil
	}
	_, err := t.Eval(ctx, api.EvalRequest{Waiting: api.Waiting{Wait: api.Forever}, Session: id, Code: code}, nil)
	return err
}

// returnToShell puts a shell in the place of a preset's REPL that has exited, and returns the
// session to use. repl-mcp starts each REPL from a shell, which outlives it.
func (t *toolset) returnToShell(ctx context.Context, s *replSession) (_ *replSession, replaced bool, err error) {
	s = cmp.Or(t.find(s.name), s) // The input ahead may have replaced it.
	if s.config.Preset == "" || !s.config.startsREPL() || s.id != s.name {
		return s, false, nil
	}
	info, err := t.Describe(ctx, s.id)
	if err != nil || info.Live || info.State == api.Stopped {
		return s, false, err
	}
	start := api.Start{Timeout: new(time.Duration)}
	id, err := t.Open(ctx, s.config.Shell, start, milliseconds(usualMilliseconds))
	if err == nil {
		err = t.endHistoryExpansion(ctx, id, s.config.Shell)
	}
	if err != nil {
		if id != "" {
			_, _ = t.End(ctx, id) // The first error is the one to report.
		}
		return nil, false, fmt.Errorf("session %s is terminated, and no shell started in its place: %w", s.name, err)
	}
	shell := &replSession{name: s.name, id: id, displayName: s.displayName, config: s.config, created: s.created}
	t.locked(func() {
		shell.history = s.history
		if i := slices.Index(t.sessions, s); i >= 0 {
			t.sessions[i] = shell
		}
	})
	return shell, true, nil
}

func (t *toolset) destroy(ctx context.Context, s *replSession, _ mcptool.Arguments) (fields, error) {
	var reply api.Reply
	if s.id != "" {
		var err error
		reply, err = t.End(ctx, s.id)
		if err != nil {
			return nil, err
		}
	}
	t.locked(func() {
		t.sessions = slices.DeleteFunc(t.sessions, func(other *replSession) bool { return other == s })
	})
	t.log(s, "was destroyed")
	return fields{"message": adapter.JoinLines(fmt.Sprintf("Session %s destroyed successfully", s.name), adapter.Aftermath(api.Status{Survivors: reply.Survivors}))}, nil
}
