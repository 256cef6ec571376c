package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) tree() *cobra.Command {
	var request api.ListRequest
	cmd := &cobra.Command{
		Use:     "tree [ID]",
		Short:   "Show every process of the live sessions",
		Long:    "Show every process of one session, or of each live one: its pid, CPU time, memory and command line.",
		Example: "  paddock tree\n  paddock tree web",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				request.ID = args[0]
			}
			listing, err := a.client.List(cmd.Context(), request)
			if err != nil {
				return err
			}
			sessions := slices.DeleteFunc(listing.Sessions, func(s api.Session) bool { return !s.Live && request.ID == "" })
			if a.json {
				return printJSON(sessions)
			}
			if len(sessions) == 0 {
				fmt.Println("no live sessions in", listing.Workspace)
			}
			for _, s := range sessions {
				fmt.Println(render.Status(s.Status), render.OneLine(cmp.Or(s.Name, s.Command), 80), render.Usage(s))
				render.Tree(os.Stdout, s)
			}
			return nil
		},
	}
	cmd.Flags().BoolVarP(&request.All, "all", "a", false, "take in other workspaces")
	return a.onSession(cmd)
}
