package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) ls() *cobra.Command {
	var request api.ListRequest
	cmd := &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List this workspace's sessions",
		Example: "  paddock ls\n  paddock ls --all --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			listing, err := a.client.List(cmd.Context(), request)
			if err != nil {
				return err
			}
			if l, err := local(); err == nil && a.host == "" {
				defer warnOfFormerDaemons(cmd.Context(), l)
			}
			if a.json {
				return printJSON(listing.Sessions)
			}
			render.Table(os.Stdout, listing)
			return nil
		},
	}
	cmd.Flags().BoolVarP(&request.All, "all", "a", false, "take in other workspaces, and every ended session")
	return a.withClient(cmd)
}
