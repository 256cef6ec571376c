package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// onSessions is withClient for a command whose arguments are all sessions.
func (a *app) onSessions(cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = completeSessions
	return a.withClient(cmd)
}

// sessionsOf names the sessions of a command's arguments. A single one may still be a list or "*".
func sessionsOf(args []string) (api.Target, api.Several) {
	if len(args) == 1 {
		return api.Target{ID: args[0]}, api.Several{Unshared: true}
	}
	return api.Target{}, api.Several{IDs: args, Unshared: true}
}

// reportEach is report for a reply that may be about several sessions. Their output goes to
// stdout after their names, and their statuses to stderr.
func (a *app) reportEach(reply api.Reply, err error) error {
	if err != nil || a.json || len(reply.Blocks) == 0 {
		return a.report(reply, err)
	}
	lines := &namedLines{out: os.Stdout}
	for _, block := range reply.Blocks {
		lines.makeRoom(cmp.Or(block.Name, block.ID))
	}
	for _, block := range reply.Blocks {
		if block.Output != "" {
			err = errors.Join(err, lines.write(cmp.Or(block.Name, block.ID), []byte(strings.TrimSuffix(block.Output, "\n")+"\n")))
		}
		fmt.Fprintln(os.Stderr, render.Status(block.Status))
	}
	return err
}
