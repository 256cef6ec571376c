package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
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
	}), serveCommand())
	return cmd
}

func serveCommand() *cobra.Command {
	var beside bool
	cmd := &cobra.Command{
		Use: "serve", Hidden: true, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return serveDaemon(cmd, beside) },
	}
	cmd.Flags().BoolVar(&beside, "beside", false, "join the daemons that run")
	return cmd
}

func (a *app) daemonStatus(cmd *cobra.Command, _ []string) error {
	l, err := local()
	if err != nil {
		return err
	}
	former := warnOfFormerDaemons(cmd.Context(), l)
	daemons, err := l.Statuses(cmd.Context())
	switch absent := errors.Is(err, client.ErrNoDaemon); {
	case absent && a.json:
		status := map[string]any{"running": false, "pid": nil, "home": l.Home}
		if len(former) > 0 {
			status["former"] = former
		}
		return errors.Join(printJSON(status), exitStatus(1))
	case absent:
		fmt.Println(client.ErrNoDaemon, "for", l.Home)
		return exitStatus(1)
	case err != nil:
		return err
	case a.json:
		return printJSON(struct {
			Running bool `json:"running"`
			api.Welcome
			SameBuild bool          `json:"same_build"`
			Others    []api.Welcome `json:"others,omitempty"`
			Former    []api.Welcome `json:"former,omitempty"`
		}{true, daemons[0], daemons[0].Same(l.Build), daemons[1:], former})
	}
	var blocks []string
	for _, w := range daemons {
		blocks = append(blocks, describeDaemon(w, l.Build))
	}
	_, err = fmt.Print(strings.Join(blocks, "\n"))
	return err
}

// warnOfFormerDaemons names the daemons that run in a former home, and returns them.
func warnOfFormerDaemons(ctx context.Context, l client.Local) []api.Welcome {
	former, err := l.FormerDaemons(ctx)
	if err != nil {
		l.Warn("in a former home: " + err.Error())
	}
	for _, w := range former {
		l.Warn(client.DescribeFormer(w))
	}
	return former
}

func describeDaemon(w api.Welcome, own api.Build) string {
	text := fmt.Sprintf("pid: %s\nversion: %s\nhome: %s\nuptime: %v\nlive sessions: %d\nclients: %d\n",
		daemonPID(w), w.Version, w.Home, time.Since(w.Started).Round(time.Second), w.Sessions, w.Clients)
	if note := compareBuilds(w.Build, own); note != "" {
		text += "note: " + note + "\n"
	}
	if len(w.Excess) > 0 {
		text += "note: it is more confined than this caller, which another daemon serves: " + strings.Join(w.Excess, ", ") + "\n"
	}
	return text
}

func daemonPID(w api.Welcome) string {
	if w.PID == 0 {
		return "none in this pid namespace"
	}
	return strconv.Itoa(w.PID)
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
func serveDaemon(cmd *cobra.Command, beside bool) error {
	platform.ShedAttributes()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // The client that reads stdout may have gone.
	l, err := local()
	if err == nil {
		err = daemon.Serve(ctx, l.Home, l.Build, beside, func() {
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
