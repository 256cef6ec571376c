package main

import (
	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// manage takes one of the actions of the tool of that name.
func (a *app) manage(cmd *cobra.Command, id, action, value string, args []string, env ...string) (api.Reply, error) {
	return a.relay(func(s *client.Stream) (api.Reply, error) {
		return a.client.Manage(cmd.Context(), api.ManageRequest{
			Target: api.Target{ID: id}, Waiting: api.Waiting{Wait: api.Forever, Whole: true}, Action: action, Value: value, Args: args, Env: env,
		}, s)
	})
}

func (a *app) reset() *cobra.Command {
	var env []string
	cmd := &cobra.Command{
		Use:   "reset ID",
		Short: "Start a session afresh under the same id",
		Long: `End a session's tree, if it has one, and start it again as it was started. A REPL loses its variables.
A live session keeps its environment. An ended one gets this command's, with the variables that it was given.`,
		Example: "  paddock reset python\n  paddock reset -e LEVEL=debug api",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.report(a.manage(cmd, args[0], "reset", "", nil, env...))
		},
	}
	cmd.Flags().StringArrayVarP(&env, "env", "e", nil, "set the variable `NAME=VALUE`, also for later resets")
	return a.onSession(cmd)
}

func (a *app) activate() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:   "activate ID ENVIRONMENT",
		Short: "Switch a REPL to a venv, a conda environment or a Julia project",
		Long:  "Switch a REPL to another environment. That restarts it, except for a Julia project.",
		Example: `  paddock activate python ./.venv
  paddock activate python my-conda-env
  paddock activate julia .`,
		Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.finish(a.manage(cmd, args[0], "activate", args[1], nil))
		},
	})
}

func (a *app) pkg() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "pkg ID ACTION [PACKAGE...]",
		Short:   "Manage the packages of a REPL's environment",
		Long:    "Take a package action: add, rm, status, update, instantiate, resolve, test, develop or free, where the language has it.",
		Example: "  paddock pkg python add requests\n  paddock pkg julia status",
		Args:    takes(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.finish(a.manage(cmd, args[0], "pkg", args[1], args[2:]))
		},
	})
}

func (a *app) prompt() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "prompt ID PATTERN",
		Short:   "Teach a session a prompt, so that eval works at it",
		Long:    "Teach a session the prompt of a REPL without a hook: its text, or a regular expression for the end of the line.",
		Example: "  paddock run -d -t --name db -- redis-cli\n  paddock prompt db '6379> '\n  paddock eval -s db - 'get key'",
		Args:    takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.report(a.manage(cmd, args[0], "prompt", args[1], nil))
		},
	})
}
