package stack

import (
	"cmp"
	"fmt"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// sessionSpec describes the session of a service of this stack.
func (st *stack) sessionSpec(request Request, service plan.Service, oneOff bool) (supervisor.Spec, error) {
	command, caller := service.Command, request.Caller
	env, err := caller.Environ(command.Dir, service.Terminal, service.Env)
	if err != nil {
		return supervisor.Spec{}, fmt.Errorf("%s: %w", service.Name, err)
	}
	shutdown, err := shutdownOf(service.Shutdown)
	if err != nil {
		return supervisor.Spec{}, fmt.Errorf("%s: shutdown: %w", service.Name, err)
	}
	spec := supervisor.Spec{
		Name: service.Name, Workspace: st.workspace, Service: true, Stack: st.file,
		Argv: command.Argv, Script: command.Script, Shell: command.Shell, Dir: command.Dir,
		Env: env, Attributes: caller.Attributes, Transient: caller.Agent && !request.Keep,
		// Many servers exit at the end of their input, and a one-off may wait for it.
		Terminal: service.Terminal, OpenStdin: !oneOff,
		Restart: supervisor.Restart(service.Availability.Restart), Backoff: service.Availability.Backoff,
		MaxRestarts:  cmp.Or(service.Availability.MaxRestarts, supervisor.Unlimited),
		SuccessCodes: service.SuccessCodes, Daemonizes: service.Daemon, Shutdown: shutdown,
		Probed: service.Readiness != nil || service.Liveness != nil,
	}
	for _, dependency := range service.DependsOn {
		spec.DependsOn = append(spec.DependsOn, dependency.Name)
	}
	return spec, nil
}

func shutdownOf(described plan.Shutdown) (shutdown supervisor.Shutdown, err error) {
	shutdown = supervisor.Shutdown{Keys: string(described.Keys), ProgramOnly: described.ParentOnly, Timeout: described.Timeout}
	if described.Command != nil {
		shutdown.Command = sideCommand(*described.Command)
	}
	if described.Signal != 0 {
		shutdown.Signal, err = signals.FromNumber(described.Signal)
	}
	return shutdown, err
}

func sideCommand(command plan.Command) supervisor.SideCommand {
	return supervisor.SideCommand{Argv: command.Argv, Script: command.Script, Dir: command.Dir}
}

// oneOffs returns the names of the services whose end another waits for.
func oneOffs(services []plan.Service) map[string]bool {
	names := map[string]bool{}
	for _, service := range services {
		for _, dependency := range service.DependsOn {
			if dependency.Condition == plan.Completed || dependency.Condition == plan.Succeeded {
				names[dependency.Name] = true
			}
		}
	}
	return names
}
