package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
)

func (a *app) stop() *cobra.Command {
	var grace *time.Duration
	cmd := &cobra.Command{
		Use:     "stop ID...",
		Short:   "End a session's whole process tree",
		Long:    "End each session's whole process tree, politely and then by force. Its log stays readable.",
		Example: "  paddock stop web\n  paddock stop --grace 30s db worker",
		Args:    takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var errs []error
			for _, id := range args {
				reply, err := a.client.Stop(cmd.Context(), api.StopRequest{Target: api.Target{ID: id}, Grace: durationOr(grace, api.DefaultGrace)})
				errs = append(errs, a.report(reply, err))
				if reply.Survivors != nil {
					errs = append(errs, fmt.Errorf("cannot kill processes %v of %s", reply.Survivors, id))
				}
			}
			return errors.Join(errs...)
		},
	}
	cmd.Flags().Var(duration{&grace}, "grace", "how long it has before it is killed (default 2s)")
	a.withClient(cmd).ValidArgsFunction = completeSessions
	return cmd
}
