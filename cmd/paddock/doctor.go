package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/platform"
)

// A finding is the result of one check.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// The values of finding.Status.
const (
	checkPassed  = "ok"
	checkFailed  = "fail"
	checkSkipped = "skip"
)

// A notChecked is the reason why there was nothing to check.
type notChecked struct{ error }

// examine gives a check its time, and turns what it returns into a finding.
func examine(ctx context.Context, name string, limit time.Duration, check func(context.Context) (string, error)) finding {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	detail, err := check(ctx)
	switch _, skipped := errors.AsType[notChecked](err); {
	case err == nil:
		return finding{name, checkPassed, detail}
	case skipped:
		return finding{name, checkSkipped, err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("not done in %v (--timeout gives it longer): %w", limit, err)
	}
	return finding{name, checkFailed, err.Error()}
}

func (a *app) doctor() *cobra.Command {
	var timeout *time.Duration
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that Paddock works on this machine",
		Long: `Check the home's permissions, config.toml, the daemon and each preset's interpreter.
Then start a child that detaches itself and ignores signals, and see that a stop kills it.
The exit status is 1 if any check fails. An interpreter that is not installed is no failure.`,
		Example: "  paddock doctor\n  paddock doctor --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := local()
			if err != nil {
				return err
			}
			if timeout != nil && *timeout == 0 {
				return errors.New("--timeout must be more than 0")
			}
			return a.reportFindings(diagnose(cmd.Context(), l, a.client, durationOr(timeout, 20*time.Second)))
		},
	}
	cmd.Flags().Var(duration{&timeout}, "timeout", "fail a check that takes longer (default 20s)")
	cmd.AddCommand(runawayCommand())
	return a.withLocalClient(cmd)
}

func diagnose(ctx context.Context, l client.Local, caller *client.Client, limit time.Duration) []finding {
	// The home comes first, since a daemon that starts makes it private.
	home := examine(ctx, "home", limit, func(context.Context) (string, error) { return checkHome(l.Home) })
	settings := examine(ctx, "config", limit, func(context.Context) (string, error) { return checkConfig(l.Home) })
	daemon := examine(ctx, "daemon", limit, func(ctx context.Context) (string, error) { return checkDaemon(ctx, l, caller) })
	runaway := examine(ctx, "runaway", limit, func(ctx context.Context) (string, error) {
		if daemon.Status == checkFailed || settings.Status == checkFailed {
			return "", notChecked{errors.New("it needs the daemon and its settings")}
		}
		return checkRunaway(ctx, caller)
	})
	return append([]finding{home, settings, daemon, runaway}, checkPresets(ctx, l.Home, limit)...)
}

func checkHome(home config.Home) (string, error) {
	info, err := os.Stat(string(home))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = platform.MakePrivateDir(string(home))
	case err == nil && !info.IsDir():
		err = fmt.Errorf("%s is not a folder", home)
	}
	if err != nil {
		return "", fmt.Errorf("%w: set PADDOCK_HOME to a folder of your own", err)
	}
	if err := platform.CheckPrivateDir(string(home)); err != nil {
		return "", fmt.Errorf("%w: it holds your sessions' logs, and a daemon makes it private as it starts if you own it", err)
	}
	return fmt.Sprintf("%s is yours alone", home), nil
}

func checkConfig(home config.Home) (string, error) {
	path := home.Path("config.toml")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "no config.toml, so the defaults apply", nil
	}
	_, err := home.Load()
	return path + " is valid", err
}

func checkDaemon(ctx context.Context, l client.Local, caller *client.Client) (string, error) {
	before, err := l.Status(ctx)
	if err != nil && !errors.Is(err, client.ErrNoDaemon) {
		return "", err
	}
	// A call starts a daemon, replaces an older one that is idle, or uses the one that runs.
	if _, err := caller.List(ctx, api.ListRequest{Brief: true}); err != nil {
		return "", err
	}
	daemons, err := l.Statuses(ctx)
	if err != nil {
		return "", err
	}
	now := daemons[0]
	detail := fmt.Sprintf("version %s, pid %s, live sessions: %d", now.Version, daemonPID(now), now.Sessions)
	if others := len(daemons) - 1; others > 0 {
		detail += fmt.Sprintf("; daemons in other confinement: %d (see paddock daemon status)", others)
	}
	if before.Version != "" && !before.Same(now.Build) {
		detail += fmt.Sprintf("; it replaced one of version %s, so a client may still use that copy of Paddock", before.Version)
	}
	if note := compareBuilds(now.Build, l.Build); note != "" {
		detail += "; " + note
	}
	return detail, nil
}

func (a *app) reportFindings(findings []finding) (err error) {
	healthy := true
	for _, f := range findings {
		healthy = healthy && f.Status != checkFailed
	}
	if a.json {
		err = printJSON(map[string]any{"ok": healthy, "checks": findings})
	} else {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, f := range findings {
			label := f.Status + "\t" + render.OneLine(f.Check, 50)
			for line := range strings.SplitSeq(f.Detail, "\n") {
				fmt.Fprintf(table, "%s\t%s\n", label, render.OneLine(line, 1000))
				label = "\t"
			}
		}
		err = table.Flush()
	}
	if err == nil && !healthy {
		return exitStatus(1)
	}
	return err
}
