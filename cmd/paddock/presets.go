package main

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

func (a *app) presets() *cobra.Command {
	request := api.ListRequest{Brief: true, Presets: true}
	return a.withClient(&cobra.Command{
		Use:     "presets",
		Short:   "List the REPL presets, and which are installed",
		Long:    "List the built-in presets and your own, from the presets folder of PADDOCK_HOME. --json also gives their aliases.",
		Example: "  paddock presets",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			listing, err := a.client.List(cmd.Context(), request)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(listing.Presets)
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "PRESET\tDESCRIPTION\tPROGRAM")
			for _, p := range listing.Presets {
				fmt.Fprintf(table, "%s\t%s\t%s\n", render.OneLine(p.Name, 40), render.OneLine(p.Description, 60),
					render.OneLine(cmp.Or(p.Program, p.Problem), 400))
			}
			return table.Flush()
		},
	})
}
