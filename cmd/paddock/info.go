package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) info() *cobra.Command {
	var inside bool
	cmd := &cobra.Command{
		Use:     "info ID",
		Short:   "Show a session's details, history and processes",
		Example: "  paddock info web\n  paddock info --repl python",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if inside {
				return a.finish(a.manage(cmd, args[0], "info", "", nil))
			}
			listing, err := a.client.List(cmd.Context(), api.ListRequest{Target: api.Target{ID: args[0]}})
			if err != nil {
				return err
			}
			session := listing.Sessions[0]
			if a.json {
				return printJSON(session)
			}
			render.Details(os.Stdout, session, len(session.History))
			return nil
		},
	}
	cmd.Flags().BoolVar(&inside, "repl", false, "ask the REPL for its version, environment, variables and modules")
	return a.onSession(cmd)
}
