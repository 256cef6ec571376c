package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/daemon"
	"github.com/paddock/paddock/platform"
)

func (a *app) daemon() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "daemon",
		Short:   "Look at the daemon, or stop it",
		Long:    "The daemon owns all sessions. It starts on first use, and leaves after ten minutes without sessions or clients.",
		Example: "  paddock daemon status\n  paddock daemon stop",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.withJSON(&cobra.Command{
		Use:     "status",
		Short:   "Say whether the daemon runs; exit with 1 if not",
		Example: "  paddock daemon status --json",
		Args:    takes(0, 0),
		RunE:    a.daemonStatus,
	}), a.withJSON(&cobra.Command{
		Use:     "stop",
		Short:   "End every session, and the daemon",
		Example: "  paddock daemon stop",
		Args:    takes(0, 0),
		RunE:    a.daemonStop,
	}), &cobra.Command{Use: "serve", Hidden: true, Args: takes(0, 0), RunE: serveDaemon})
	return cmd
}

func (a *app) daemonStatus(cmd *cobra.Command, _ []string) error {
	l, err := local()
	if err != nil {
		return err
	}
	w, err := l.Status(cmd.Context())
	switch absent := errors.Is(err, client.ErrNoDaemon); {
	case absent && a.json:
		return errors.Join(printJSON(map[string]any{"running": false, "pid": nil, "home": l.Home}), exitStatus(1))
	case absent:
		fmt.Println(client.ErrNoDaemon, "for", l.Home)
		return exitStatus(1)
	case err != nil:
		return err
	case a.json:
		return printJSON(struct {
			Running bool `json:"running"`
			api.Welcome
			SameBuild bool `json:"same_build"`
		}{true, w, w.Same(l.Build)})
	}
	_, err = fmt.Printf("pid: %d\nversion: %s\nhome: %s\nuptime: %v\nlive sessions: %d\nclients: %d\n",
		w.PID, w.Version, w.Home, time.Since(w.Started).Round(time.Second), w.Sessions, w.Clients)
	if note := compareBuilds(w.Build, l.Build); note != "" && err == nil {
		_, err = fmt.Println("note:", note)
	}
	return err
}

func (a *app) daemonStop(cmd *cobra.Command, _ []string) error {
	l, err := local()
	if err != nil {
		return err
	}
	w, err := l.Stop(cmd.Context())
	switch {
	case err != nil && !errors.Is(err, client.ErrNoDaemon):
		return err
	case a.json:
		return printJSON(map[string]any{"stopped": err == nil, "sessions": w.Sessions})
	case err != nil:
		fmt.Fprintln(os.Stderr, client.ErrNoDaemon)
	default:
		fmt.Fprintf(os.Stderr, "stopped the daemon (live sessions: %d)\n", w.Sessions)
	}
	return nil
}

// serveDaemon tells the client that started it, on stdout, how the start went.
func serveDaemon(cmd *cobra.Command, _ []string) error {
	platform.ShedAttributes()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // The client that reads stdout may have gone.
	l, err := local()
	if err == nil {
		err = daemon.Serve(ctx, l.Home, l.Build, func() {
			fmt.Println(api.DaemonReady)
			_ = os.Stdout.Close()
			os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0) // No session's file may take stdout's number.
		})
	}
	if err != nil {
		fmt.Println(err)
	}
	return err
}
