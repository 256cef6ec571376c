package main

import (
	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
)

func (a *app) signal() *cobra.Command {
	var root bool
	cmd := a.onSession(&cobra.Command{
		Use:     "signal ID SIGNAL",
		Short:   "Send a signal to a session",
		Long:    "Send a signal, such as INT, TERM, TSTP, CONT, HUP, KILL or USR1. INT is Ctrl-C.",
		Example: "  paddock signal python INT\n  paddock signal web HUP --root",
		Args:    takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.report(a.client.Signal(cmd.Context(), api.SignalRequest{Target: api.Target{ID: args[0]}, Signal: args[1], Root: root}))
		},
	})
	cmd.Flags().BoolVar(&root, "root", false, "signal the program alone, not its children")
	return cmd
}
