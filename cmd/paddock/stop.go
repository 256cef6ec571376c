package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

func (a *app) stop() *cobra.Command {
	var grace *time.Duration
	var all bool
	cmd := &cobra.Command{
		Use:   "stop ID...",
		Short: "End a session's whole process tree",
		Long: `End each session's whole process tree, politely and then by force. Its log stays readable.
Several are stopped at once, except that a service outlasts those that depend on it.`,
		Example: "  paddock stop web\n  paddock stop --grace 30s db worker\n  paddock stop --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if all {
				return takes(0, 0)(cmd, args)
			}
			return takes(1, -1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request := api.StopRequest{Grace: durationOr(grace, api.DefaultGrace), OwnGrace: grace == nil}
			request.Services, request.Unshared = all, true
			switch {
			case all:
			case len(args) == 1:
				request.ID = args[0]
			default:
				return a.stopEach(cmd.Context(), request, args)
			}
			return a.reportStop(a.client.Stop(cmd.Context(), request))
		},
	}
	cmd.Flags().Var(duration{&grace}, "grace", "how long it has before it is killed (default 2s, or its stack file's time)")
	cmd.Flags().BoolVar(&all, "all", false, "stop the workspace's services, and no REPL or foreground command")
	return a.onSessions(cmd)
}

// stopEach stops the sessions of several arguments. As with kill, one that is unknown does
// not save the others, and each is reported as if it were alone.
func (a *app) stopEach(ctx context.Context, request api.StopRequest, args []string) error {
	var errs []error
	var hosts []string
	idsOn := map[string][]string{}
	for _, id := range args {
		_, err := a.client.List(ctx, api.ListRequest{Target: api.Target{ID: id}, Brief: true})
		isList := client.IsNoSession(err) && api.MayBeSeveral(id)
		if err != nil && !isList && !client.IsNotStarted(err) {
			errs = append(errs, err)
			continue
		}
		host := a.client.HostOf(id)
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
		idsOn[host] = append(idsOn[host], id)
	}
	for _, host := range hosts {
		errs = append(errs, a.stopOn(ctx, host, request, idsOn[host]))
	}
	return errors.Join(errs...)
}

// stopOn stops sessions of one host together, or in turn if its daemon is too old for that.
func (a *app) stopOn(ctx context.Context, host string, request api.StopRequest, ids []string) error {
	daemon, err := a.client.DaemonOn(ctx, host)
	if err != nil {
		return err
	}
	if !daemon.Has(api.FeatureSeveral) {
		for _, id := range ids {
			request.ID = id
			err = errors.Join(err, a.reportStop(a.client.Stop(ctx, request)))
		}
		return err
	}
	request.IDs = ids
	reply, err := a.client.Stop(ctx, request)
	if len(reply.Blocks) == 0 || slices.ContainsFunc(ids, api.MayBeSeveral) {
		return a.reportStop(reply, err)
	}
	for _, block := range reply.Blocks {
		if block.ID != "" {
			block.Name = ""
		}
		err = errors.Join(err, a.reportStop(block, nil))
	}
	return err
}

// reportStop is reportEach, and fails if any process has survived.
func (a *app) reportStop(reply api.Reply, err error) error {
	err = a.reportEach(reply, err)
	for _, status := range api.StatusesOf(reply) {
		if status.Survivors != nil {
			err = errors.Join(err, fmt.Errorf("cannot kill processes %v of %s", status.Survivors, status.ID))
		}
	}
	return err
}
