package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/presets"
)

func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Example = "  source <(paddock completion bash)\n  paddock completion zsh > \"${fpath[1]}/_paddock\""
}

// completeSessions offers the sessions' names. It starts no daemon, and gives up after
// a second so as to keep no shell waiting.
func completeSessions(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
	defer cancel()
	if l, err := local(); err == nil {
		l.File = nil // Without a File, the client replaces no daemon.
		if _, err := l.Status(ctx); err == nil {
			client := client.NewClient(l)
			defer client.Close()
			listing, _ := client.List(ctx, api.ListRequest{Brief: true})
			for _, s := range listing.Sessions {
				names = append(names, cobra.CompletionWithDesc(cmp.Or(s.Name, s.ID), s.State+": "+render.OneLine(s.Command, 50)))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeHosts(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if l, err := local(); err == nil {
		settings, _ := l.Home.Load() // A command says what is wrong with it.
		names = slices.Sorted(maps.Keys(settings.Hosts))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completePresets(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	l, err := local()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return presets.Names(l.Home.Presets()), cobra.ShellCompDirectiveNoFileComp
}
