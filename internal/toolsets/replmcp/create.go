package replmcp

import (
	"cmp"
	"context"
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

// A replConfig says what a session runs: a preset, or commands in a shell.
type replConfig struct {
	Title             string   `json:"name"`
	Type              string   `json:"type"`
	Preset            string   `json:"preset,omitempty"`
	Shell             string   `json:"shell,omitempty"`
	Commands          []string `json:"commands,omitempty"`
	StartingDirectory string   `json:"startingDirectory,omitempty"`
	// Problem is why a preset cannot start here.
	Problem string `json:"problem,omitempty"`
}

func presetConfigs() []replConfig {
	return []replConfig{
		{Preset: "python", Type: "python", Title: "Python REPL"},
		{Preset: "ipython", Type: "ipython", Title: "IPython REPL"},
		{Preset: "node", Type: "node", Title: "Node.js REPL"},
		{Preset: "irb", Type: "irb", Title: "Ruby IRB REPL"},
		{Preset: "pry", Type: "pry", Title: "Ruby Pry REPL"},
		{Preset: "bash", Type: "bash", Title: "Bash Shell"},
		{Preset: "zsh", Type: "zsh", Title: "Zsh Shell"},
		{Preset: "rails_console", Type: "rails_console", Title: "Rails Console"},
		{Preset: "rails_console_production", Type: "rails_console", Title: "Rails Console (production)"},
	}
}

func (t *toolset) configurations(ctx context.Context, _ mcptool.Arguments) (fields, error) {
	listing, err := t.List(ctx, api.ListRequest{Brief: true, Presets: true})
	var configurations []fields
	for _, config := range presetConfigs() {
		if i := slices.IndexFunc(listing.Presets, func(p api.Preset) bool { return p.Name == config.Preset }); i >= 0 {
			config.Problem = listing.Presets[i].Problem
		}
		configurations = append(configurations, fields{"name": config.Preset, "config": config})
	}
	return fields{"configurations": configurations}, err
}

func configOf(a mcptool.Arguments) (replConfig, error) {
	name, custom := a.Text("presetConfig"), a.Object("customConfig")
	switch {
	case (name == "") == (custom == nil):
		return replConfig{}, errors.New("give either presetConfig or customConfig: list_repl_configurations shows the presets")
	case custom != nil:
		return replConfig{
			Title: fmt.Sprintf("Custom %s REPL", render.OneLine(custom.Text("type"), adapter.MaxLabel)), Type: render.OneLine(custom.Text("type"), adapter.MaxLabel),
			Shell: custom.Text("shell"), Commands: custom.List("commands"), StartingDirectory: custom.Text("startingDirectory"),
		}, nil
	}
	presets := presetConfigs()
	if i := slices.IndexFunc(presets, func(c replConfig) bool { return c.Preset == name }); i >= 0 {
		return presets[i], nil
	}
	return replConfig{Preset: name, Type: name, Title: name}, nil // Paddock has more presets, and the user may too.
}

func (t *toolset) create(ctx context.Context, a mcptool.Arguments) (fields, error) {
	config, err := configOf(a)
	if err != nil {
		return nil, err
	}
	custom := a.Object("customConfig")
	s := &replSession{config: config, displayName: render.OneLine(a.Text("displayName"), adapter.MaxLabel), starting: true}
	start := api.Start{Cwd: config.StartingDirectory, Env: custom.List("environment"), Timeout: new(time.Duration)}
	reply, err := t.launch(ctx, s, start, milliseconds(custom, "timeout"))
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		if s.id != "" {
			_, _ = t.End(ctx, s.id) // The first error is the one to report.
		}
		return nil, err
	}
	t.locked(func() { t.sessions = append(t.sessions, s) })
	t.log("created session %s: %s", s.id, config.Title)
	reply["sessionId"], reply["config"] = s.id, config.Title
	t.addURL(ctx, reply, s)
	return reply, nil
}

// launch starts the session and runs its commands. Its reply is a question if no
// prompt came in time.
func (t *toolset) launch(ctx context.Context, s *replSession, start api.Start, patience time.Duration) (fields, error) {
	deadline := time.Now().Add(patience)
	last, err := t.openShell(ctx, s, start, patience)
	if err == nil && s.config.Preset == "" && s.config.Type == "node" {
		// Only the type tells Node's prompt from a shell's continuation.
		_, err = t.Manage(ctx, api.ManageRequest{Target: api.Target{ID: s.id}, Action: "prompt", Value: "^> $"}, nil)
	}
	commands := s.config.Commands
	var warnings []string
	for ; err == nil && len(commands) > 0 && last.State != api.Running && !last.Hidden; commands = commands[1:] {
		last, err = t.enter(ctx, s, commands[0], true, api.Waiting{Wait: time.Until(deadline)})
		if err != nil || last.Exit == nil || (last.State == api.Done && *last.Exit == 0) {
			continue
		}
		problem := fmt.Sprintf("%q ended with %s", render.OneLine(commands[0], adapter.MaxLabel), adapter.Outcome(last.Status))
		if len(commands) == 1 || last.State != api.Done {
			err = errors.New(adapter.JoinLines("the REPL did not start: "+problem, adapter.Output(last)))
		} else if len(warnings) < maxListed {
			warnings = append(warnings, problem+": "+render.OneLine(last.Output, adapter.MaxLabel))
		}
	}
	if err != nil {
		return nil, err
	}
	info, err := t.Describe(ctx, s.id)
	if err != nil {
		return nil, err
	}
	reply := fields{}
	if len(commands) > 0 {
		warnings = append(warnings, fmt.Sprintf("the last %d of the commands were not run: send them once the session is ready", len(commands)))
	}
	s.starting = !info.AtPrompt
	if s.starting || len(commands) > 0 {
		reply = question("session_timeout", last)
	}
	if warnings != nil {
		reply["warnings"] = warnings
	}
	return reply, nil
}

// openShell starts the session and sets s.id. A shell that has no preset is a program on a terminal.
func (t *toolset) openShell(ctx context.Context, s *replSession, start api.Start, patience time.Duration) (reply api.Reply, err error) {
	shells := map[string]string{"bash": "bash", "zsh": "zsh", "pwsh": "pwsh", "powershell": "pwsh"}
	preset := cmp.Or(s.config.Preset, shells[strings.ToLower(s.config.Shell)])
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

func (t *toolset) destroy(ctx context.Context, s *replSession, _ mcptool.Arguments) (fields, error) {
	reply, err := t.End(ctx, s.id)
	if err != nil {
		return nil, err
	}
	t.locked(func() {
		t.sessions = slices.DeleteFunc(t.sessions, func(other *replSession) bool { return other == s })
	})
	t.log("destroyed session %s", s.id)
	return fields{"message": adapter.JoinLines(fmt.Sprintf("Session %s destroyed", s.id), adapter.Aftermath(api.Status{Survivors: reply.Survivors}))}, nil
}
