package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
)

func (a *app) down() *cobra.Command {
	request := api.DownRequest{Whole: true}
	cmd := &cobra.Command{
		Use:   "down [flags] [NAME...]",
		Short: "Stop the services that up has started",
		Long: `End the whole process tree of each service that up has started in this project, dependants first.
With names it ends only those services, and the dependencies that no other service needs.
Their logs stay readable, and other sessions are left alone. It succeeds if nothing runs.`,
		Example: "  paddock down\n  paddock down -f Procfile.test --grace 0",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Only = args
			reply, err := a.client.Down(cmd.Context(), request)
			return errors.Join(a.reportStack(reply, err), survivorsOf(reply))
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return a.serviceNames(api.UpRequest{Cwd: request.Cwd, File: request.File}), cobra.ShellCompDirectiveNoFileComp
		},
	}
	cmd.Flags().Var(duration{&request.Grace}, "grace", "how long each has before it is killed (default the file's time, or 2s)")
	stackFlags(cmd, &request.Cwd, &request.File)
	return a.withClient(cmd)
}

// survivorsOf is an error if any service has processes that could not be killed.
func survivorsOf(reply api.StackReply) error {
	var errs []error
	for _, service := range reply.Services {
		if service.Survivors != nil {
			errs = append(errs, fmt.Errorf("cannot kill processes %v of %s", service.Survivors, service.Name))
		}
	}
	return errors.Join(errs...)
}
