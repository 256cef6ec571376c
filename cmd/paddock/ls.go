package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) ls() *cobra.Command {
	var request api.ListRequest
	var unstarted bool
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
			if unstarted {
				return a.printUnstarted(listing.Unstarted)
			}
			if a.json {
				return printJSON(listing.Sessions)
			}
			render.Table(os.Stdout, listing, "add -a")
			return nil
		},
	}
	cmd.Flags().BoolVarP(&request.All, "all", "a", false, "take in other workspaces, and every ended session")
	cmd.Flags().BoolVar(&unstarted, "unstarted", false, "list only the services that up has not started, and why")
	return a.withClient(cmd)
}

func (a *app) printUnstarted(services []api.Service) error {
	if a.json {
		return printJSON(append([]api.Service{}, services...)) // None is [], and not null.
	}
	_, err := fmt.Print(render.Services(api.StackReply{Services: services}))
	return err
}
