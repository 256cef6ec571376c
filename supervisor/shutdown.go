package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/signals"
)

// A Shutdown says how a session's program is asked to end, whatever ends it. The first
// of Command, Keys and Signal that is set counts. With none, or if that one fails, the
// tree is asked as platform.Tree.Stop does. What remains after the grace is killed, and
// with a grace of zero nothing is asked.
type Shutdown struct {
	// Command is run as by Session.RunSide. Its output, and its failure, go to the log.
	Command SideCommand
	// Keys are typed. They need a Terminal or OpenStdin.
	Keys string
	// Signal goes to every process of the tree, or with ProgramOnly to the program alone,
	// and the rest is asked to end when that has gone. ProgramOnly by itself means TERM.
	// A signal that this OS lacks, as Windows does most, counts as a failure.
	Signal      signals.Signal
	ProgramOnly bool
	// Timeout is the grace, unless Stop is given another. Zero means DefaultGrace.
	Timeout time.Duration
}

// grace returns the Shutdown's own grace, or usual if the Shutdown is the zero value.
func (sd Shutdown) grace(usual time.Duration) time.Duration {
	switch {
	case sd.Timeout > 0:
		return sd.Timeout
	case sd.Command.isSet() || sd.Keys != "" || sd.Signal != "" || sd.ProgramOnly:
		return DefaultGrace
	}
	return usual
}

// Grace is what to give Stop when nobody has asked for a particular grace: the
// Shutdown's Timeout, or else DefaultGrace.
func (s *Session) Grace() time.Duration { return s.graceOr(DefaultGrace) }

// graceOr returns the grace of the session's Shutdown, or usual if it has none.
func (s *Session) graceOr(usual time.Duration) time.Duration {
	if l := s.lifecycle.currentLife(); l != nil {
		return l.spec.Shutdown.grace(usual)
	}
	return usual
}

// shutDown is run.end by way of the Spec's Shutdown.
func (s *Session) shutDown(l *life, r *run, grace time.Duration) platform.Result {
	r.cancel()
	if grace <= 0 {
		if l.spec.Shutdown.Command.isSet() {
			s.output.note("killed at once, without its shutdown command")
		}
		return r.end(0)
	}
	ask := s.shutdownRequest(l, r)
	if ask == nil {
		return r.end(grace)
	}
	ctx, cancel := context.WithTimeout(r.patience, grace)
	defer cancel()
	before := r.tree.Processes()
	if slices.ContainsFunc(before, func(p platform.Process) bool { return p.Suspended }) {
		_ = r.tree.Signal(signals.Continue) // One that stays suspended is killed in the end.
	}
	if err := ask(ctx); err != nil {
		s.output.note("%v", err)
	}
	var rest time.Duration
	if ctx.Err() == nil {
		deadline, _ := ctx.Deadline()
		rest = time.Until(deadline)
	}
	result := r.end(rest)
	result.Killed = max(result.Killed, len(before)-len(result.Survivors))
	return result
}

// shutdownRequest returns the function that asks the program to end and waits for that,
// or nil if the program is to be asked in the usual way.
func (s *Session) shutdownRequest(l *life, r *run) func(context.Context) error {
	shutdown := l.spec.Shutdown
	sig := cmp.Or(shutdown.Signal, signals.Terminate)
	switch {
	case shutdown.Command.isSet():
		return func(ctx context.Context) error { return s.askByCommand(ctx, l, r) }
	case shutdown.Keys != "" && !isClosed(r.exited):
		return func(ctx context.Context) error { return askByKeys(ctx, l, r) }
	case sig.Check() != nil:
		return func(context.Context) error { return fmt.Errorf("cannot send the shutdown signal: %w", sig.Check()) }
	case shutdown.ProgramOnly && !isClosed(r.exited):
		return func(ctx context.Context) error { return askProgram(ctx, r, sig) }
	case shutdown.Signal != "":
		return func(ctx context.Context) error { return askTree(ctx, r, sig) }
	}
	return nil
}

func (s *Session) askByCommand(ctx context.Context, l *life, r *run) error {
	var ended <-chan struct{} = r.exited
	if isClosed(r.exited) {
		ended = r.tree.Gone() // The command is for what the program has left.
	}
	result, err := s.runSide(ctx, l, shutdownSlot, l.spec.Shutdown.Command)
	for line := range strings.Lines(result.Output) {
		s.output.note("shutdown command: %s", strings.TrimSuffix(line, "\n"))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("the shutdown command did not finish in time")
	case err != nil:
		return fmt.Errorf("the shutdown command cannot start: %w", err)
	case result.Exit != 0:
		return fmt.Errorf("the shutdown command failed with status %d", result.Exit)
	}
	return awaitShutdown(ctx, ended)
}

func askByKeys(ctx context.Context, l *life, r *run) error {
	if !l.spec.takesInput() {
		return errors.New("cannot type the shutdown keys: the program has neither a terminal nor an open stdin")
	}
	if _, err := r.input.add(inputItem{data: []byte(l.spec.Shutdown.Keys)}); err != nil {
		return fmt.Errorf("cannot type the shutdown keys: %w", err)
	}
	return awaitShutdown(ctx, r.exited)
}

func askProgram(ctx context.Context, r *run, sig signals.Signal) error {
	if err := r.tree.SignalRoot(sig); err != nil {
		return fmt.Errorf("cannot send the shutdown signal: %w", err)
	}
	return awaitShutdown(ctx, r.exited)
}

func askTree(ctx context.Context, r *run, sig signals.Signal) error {
	deadline, _ := ctx.Deadline()
	r.tree.End(signals.Ladder{{Signal: sig, Wait: time.Until(deadline)}})
	if !time.Now().Before(deadline) {
		return errShutdownIgnored
	}
	return nil
}

var errShutdownIgnored = errors.New("it did not shut down in time, and is killed")

func awaitShutdown(ctx context.Context, ended <-chan struct{}) error {
	select {
	case <-ended:
	case <-ctx.Done():
	}
	if !isClosed(ended) {
		return errShutdownIgnored
	}
	return nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
