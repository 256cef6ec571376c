package main

import (
	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
)

func (a *app) wait() *cobra.Command {
	var w waitFlags
	var all bool
	cmd := &cobra.Command{
		Use:   "wait ID...",
		Short: "Wait for a session's command to end, print something or listen",
		Long: `Wait for a session's command to end or ask for input, and exit with its status.
With --until or --until-port, exit with 0 as soon as that is met, and fail if it ends first.

Of several sessions the first to do so decides. With --all, wait for each, and exit with 0
only if each would have. The ID '*' means the workspace's services.`,
		Example: `  paddock wait build
  paddock wait web --until 'ready in \d+ ms' --wait 1m
  paddock wait web --until-port 3000
  paddock wait lint test --all`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := api.ReadRequest{Waiting: w.waiting(api.Forever), Quiet: true}
			request.Target, request.Several = sessionsOf(args)
			request.All = all && (len(args) > 1 || api.MayBeSeveral(args[0]))
			reply, err := a.client.Read(cmd.Context(), request, nil)
			if err := a.reportEach(reply, err); err != nil {
				return err
			}
			if request.All && len(reply.Blocks) > 0 {
				return w.exitForAll(reply.Blocks)
			}
			return w.exitFor(reply.Status)
		},
	}
	w.addWait(cmd, "no limit")
	w.addUntil(cmd)
	w.addPort(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "wait for each session, not for the first")
	return a.onSessions(cmd)
}

// exitFor returns the exit status of a wait that has come to this status.
func (w *waitFlags) exitFor(status api.Status) error {
	if (w.until != "" || w.port != 0) && !status.Matched {
		return exitUnmatched(status)
	}
	return exitFor(status)
}

// exitForAll returns the first exit status that is not 0. The daemon puts failures ahead
// of sessions that still run.
func (w *waitFlags) exitForAll(blocks []api.Reply) error {
	for _, block := range blocks {
		if err := w.exitFor(block.Status); err != nil {
			return err
		}
	}
	return nil
}
