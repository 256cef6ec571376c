package daemon

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// activation returns how the caller's variables must change to use an environment.
func activation(c *call, r api.ActivationRequest) (api.Activation, error) {
	// Without a PATH to begin with, the resulting one has only the environment's folders.
	before := platform.MergeEnv(c.caller.Env, "PATH")
	spec := supervisor.Spec{Environment: r.Environment, Env: before, Dir: c.caller.Path(r.Cwd)}
	if err := repl.Activate(&spec); err != nil {
		return api.Activation{}, err
	}
	changes := api.Activation{Programs: platform.Getenv(spec.Env, "PATH")}
	after := platform.MergeEnv(spec.Env, "PATH")
	for _, variable := range before {
		if name, value, _ := strings.Cut(variable, "="); value != "" && platform.Getenv(after, name) == "" {
			changes.Env = append(changes.Env, name)
		}
	}
	for _, variable := range after {
		if !slices.Contains(before, variable) {
			changes.Env = append(changes.Env, variable)
		}
	}
	return changes, nil
}
