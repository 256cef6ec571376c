package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/stack/plan"
)

func (a *app) up() *cobra.Command {
	request := api.UpRequest{Whole: true}
	var detach bool
	var wait *time.Duration
	cmd := &cobra.Command{
		Use:   "up [flags] [NAME...]",
		Short: "Start a project's services from its process-compose.yaml or Procfile",
		Long: `Start a project's services, or the named ones and their dependencies, each as a session of its name.
The file is the first of process-compose.yaml, process-compose.yml, Procfile.dev and Procfile, with .env.
What already runs unchanged is left alone.

In the foreground it prints every service's lines under its name until all have ended, and they end with it.
Ctrl-C stops the services, dependants first, and a second Ctrl-C kills them.
With -d it waits until all are ready, prints a line for each, and leaves them running.

Exit status: that of the service whose end brought the stack down, or else of the first that failed.
With -d a failure is 1, and it is 75 if --wait ran out.`,
		Example: `  paddock up
  paddock up -d --wait 1m
  paddock up -f Procfile.test -e PORT=4000 web worker`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Only = args
			if !detach && wait != nil {
				return errors.New("--wait leaves the services running, so it needs -d")
			}
			if !detach {
				return a.upForeground(cmd.Context(), request)
			}
			request.Wait = durationOr(wait, api.Forever)
			reply, err := a.client.Up(cmd.Context(), request, nil)
			if err := a.reportStack(reply, err); err != nil {
				return err
			}
			return exitForStack(reply.Status)
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return a.serviceNames(request), cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&detach, "detach", "d", false, "leave the services running once they are ready")
	flags.StringArrayVarP((*[]string)(&request.Env), "env", "e", nil, "add the variable `NAME=VALUE`")
	flags.Var(duration{&wait}, "wait", "with -d, stop waiting after this long, while the services go on starting (default no limit)")
	stackFlags(cmd, &request.Cwd, &request.File)
	return a.withClient(cmd)
}

// stackFlags adds the flags that say which stack is meant.
func stackFlags(cmd *cobra.Command, cwd, file *string) {
	cmd.Flags().StringVarP(cwd, "cwd", "C", "", "the project's `directory`")
	cmd.Flags().StringVarP(file, "file", "f", "", "the stack `file`, relative to that directory")
	_ = cmd.MarkFlagDirname("cwd") // The flag exists.
}

// serviceNames completes the names in a stack file on this machine.
func (a *app) serviceNames(request api.UpRequest) (names []string) {
	if a.host != "" {
		return nil
	}
	dir, err := filepath.Abs(request.Cwd)
	if err != nil {
		return nil
	}
	stack, err := plan.Load(plan.Source{Dir: dir, File: request.File, Env: append(os.Environ(), request.Env...)})
	if err != nil {
		return nil // The command itself says what is wrong.
	}
	for _, service := range stack.Services {
		names = append(names, service.Name)
	}
	return names
}

// reportStack prints a line for each service, and the status on stderr.
func (a *app) reportStack(reply api.StackReply, err error) error {
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(reply)
	}
	_, err = fmt.Print(render.Services(reply))
	fmt.Fprintln(os.Stderr, render.Status(reply.Status))
	return err
}

// exitForStack returns the exit status that stands for a stack's status, or nil for success.
func exitForStack(status api.Status) error {
	switch {
	case status.Exit != nil && *status.Exit != 0:
		return exitStatus(*status.Exit)
	case status.State == api.Failed:
		return exitStatus(1)
	case status.Exit != nil:
		return nil
	}
	return exitFor(status)
}
