package replmcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A replConfig says what a session runs: a preset, or else Commands in a Shell. A preset's
// Shell, Commands and Environment are only shown, as the customConfig that would do the same.
type replConfig struct {
	Title             string            `json:"name"`
	Type              string            `json:"type"`
	Preset            string            `json:"preset,omitempty"`
	Shell             string            `json:"shell,omitempty"`
	Commands          []string          `json:"commands"`
	StartingDirectory string            `json:"startingDirectory,omitempty"`
	Environment       map[string]string `json:"environment,omitempty"`
	Timeout           float64           `json:"timeout,omitempty"`
	// Problem is why a preset cannot start here.
	Problem string `json:"problem,omitempty"`
}

// A namedConfig is a value of presetConfig.
type namedConfig struct {
	Name   string     `json:"name"`
	Config replConfig `json:"config"`
}

func presetConfigs() []namedConfig {
	repl := func(name, title, kind, command string) namedConfig {
		return namedConfig{name, replConfig{Title: title, Type: kind, Preset: name, Shell: "bash", Commands: []string{command}, Timeout: 10_000}}
	}
	shell := func(name, title, program string, timeout float64) namedConfig {
		return namedConfig{name, replConfig{Title: title, Type: program, Preset: program, Shell: program, Commands: []string{}, Timeout: timeout}}
	}
	production := repl("rails_console_production", "Rails Console (Production)", "pry", "RAILS_ENV=production bundle exec rails console")
	production.Config.Environment = map[string]string{"RAILS_ENV": "production"}
	return []namedConfig{
		repl("pry", "Pry (Ruby)", "pry", "pry --no-pager"),
		repl("irb", "IRB (Ruby)", "irb", "irb"),
		shell("cmd_test", "CMD Test", "cmd", 10_000),
		repl("rails_console", "Rails Console", "pry", "bundle exec rails console"),
		production,
		repl("ipython", "IPython (Python)", "ipython", "ipython"),
		repl("node", "Node.js REPL", "node", "node"),
		repl("python", "Python REPL", "python", "python"),
		shell("bash", "Bash Shell", "bash", 30_000),
		shell("zsh", "Zsh Shell", "zsh", 30_000),
	}
}

func (t *toolset) configurations(ctx context.Context, _ mcptool.Arguments) (fields, error) {
	listing, err := t.List(ctx, api.ListRequest{Brief: true, Presets: true})
	configs := presetConfigs()
	for i := range configs {
		config := &configs[i].Config
		if at := slices.IndexFunc(listing.Presets, func(p api.Preset) bool { return p.Name == config.Preset }); at >= 0 {
			config.Problem = listing.Presets[at].Problem
		}
	}
	return fields{"configurations": configs}, err
}

// configOf reads the arguments of create_session. A presetConfig outranks a customConfig.
func configOf(a mcptool.Arguments) (replConfig, error) {
	if name := a.Text("presetConfig"); name != "" {
		for _, known := range presetConfigs() {
			if known.Name == name {
				return known.Config, nil
			}
		}
		return replConfig{Preset: name, Type: name, Title: name, Commands: []string{}}, nil // Paddock has more presets, and the user may too.
	}
	custom := a.Object("customConfig")
	if custom == nil {
		return replConfig{}, errors.New("give either presetConfig or customConfig: list_repl_configurations shows the presets")
	}
	kind := render.OneLine(custom.Text("type"), adapter.MaxLabel)
	config := replConfig{
		Title: "Custom " + kind, Type: kind, Shell: custom.Text("shell"), Commands: custom.List("commands"),
		StartingDirectory: custom.Text("startingDirectory"), Environment: map[string]string{}, Timeout: mcptool.Get(custom, "timeout", 0.0),
	}
	for _, variable := range custom.List("environment") {
		name, value, _ := strings.Cut(variable, "=")
		config.Environment[name] = value
	}
	return config, nil
}

// rootPreset is the preset of the session's own program, or "" for a shell that has none.
func (c replConfig) rootPreset() string {
	shells := map[string]string{"bash": "bash", "zsh": "zsh", "pwsh": "pwsh", "powershell": "pwsh"}
	return cmp.Or(c.Preset, shells[strings.ToLower(c.Shell)])
}

// startsREPL reports whether the type names an interpreter, and not a shell or just anything.
func (c replConfig) startsREPL() bool { return languageOf(c.Type).raises() }
