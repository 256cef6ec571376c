package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/doctor"
)

// exitInterrupted is what a shell reports for a program that Ctrl-C has ended.
const exitInterrupted = 130

func (a *app) doctor() *cobra.Command {
	var timeout *time.Duration
	var unredacted bool
	cmd := &cobra.Command{
		Use:   "doctor [CHECK|PRESET...]",
		Short: "Check that Paddock works on this machine",
		Long: `Check the home, config.toml and the daemon. Then try each guarantee live, in a daemon of
its own: stopping a runaway, Ctrl-C, long lines, questions, resize, ports, the memory limit,
and each installed REPL's statuses and timeouts. Arguments pick checks, by name or by preset.

The report leaves out personal details, so that it can go in a bug report.
The exit status is 1 if any check fails. An interpreter that is not installed is no failure.`,
		Example: "  paddock doctor\n  paddock doctor --json\n  paddock doctor ctrl-c resize python\n  paddock doctor --unredacted 'status bash'",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, only []string) error {
			l, err := local()
			if err != nil {
				return err
			}
			if timeout != nil && *timeout == 0 {
				return errors.New("--timeout must be more than 0")
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			report, err := doctor.Run(ctx, doctor.Options{
				Local: l, Only: only, Timeout: durationOr(timeout, 20*time.Second), Unredacted: unredacted, CompareBuilds: compareBuilds,
			})
			if ctx.Err() != nil {
				fmt.Fprintln(os.Stderr, "paddock: the checks were interrupted")
				return exitStatus(exitInterrupted)
			}
			if err != nil {
				return err
			}
			return a.printReport(report)
		},
	}
	cmd.Flags().Var(duration{&timeout}, "timeout", "fail a check that takes longer (default 20s)")
	cmd.Flags().BoolVar(&unredacted, "unredacted", false, "keep names, paths and what REPLs print in the report")
	cmd.AddCommand(&cobra.Command{
		Use: "helper ROLE", Hidden: true, Args: takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error { return doctor.PlayHelper(args[0]) },
	})
	return a.withJSON(cmd)
}

func (a *app) printReport(report doctor.Report) (err error) {
	if a.json {
		err = printJSON(report)
	} else {
		err = report.WriteText(os.Stdout)
	}
	if err == nil && !report.OK {
		return exitStatus(1)
	}
	return err
}
