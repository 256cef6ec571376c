package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
)

func (a *app) signal() *cobra.Command {
	var root bool
	var wait *time.Duration
	cmd := a.onSession(&cobra.Command{
		Use:     "signal ID... SIGNAL",
		Short:   "Send a signal to a session",
		Long:    "Send a signal, such as INT, TERM, TSTP, CONT, HUP, KILL or USR1. INT is Ctrl-C.\nThe ID '*' means the workspace's services.",
		Example: "  paddock signal python INT --wait 5s\n  paddock signal web HUP --root\n  paddock signal web worker USR1",
		Args:    takes(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			last := len(args) - 1
			request := api.SignalRequest{Signal: args[last], Root: root, Wait: durationOr(wait, 0)}
			request.Target, request.Several = sessionsOf(args[:last])
			return a.reportEach(a.client.Signal(cmd.Context(), request))
		},
	})
	cmd.Flags().BoolVar(&root, "root", false, "signal the program alone, not its children")
	cmd.Flags().Var(duration{&wait}, "wait", "wait this long for the command's end or a question, and print what followed")
	return cmd
}
