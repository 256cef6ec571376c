package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
	"github.com/paddock/paddock/internal/render"
)

// relay makes a call whose output goes to stdout as it comes, or into the reply
// under --json.
func (a *app) relay(call func(*client.Stream) (api.Reply, error)) (api.Reply, error) {
	var kept strings.Builder
	var out io.Writer = os.Stdout
	if a.json {
		out = &kept
	}
	reply, err := call(writeTo(out))
	reply.Output = kept.String() + reply.Output
	return reply, err
}

// writeTo returns a stream that copies a call's output to out.
func writeTo(out io.Writer) *client.Stream {
	return &client.Stream{Output: func(kind api.FrameKind, data []byte) (err error) {
		if kind == api.FrameStdout {
			_, err = out.Write(data)
		}
		return err
	}}
}

// finish prints a reply, and exits as the command that it is about did.
func (a *app) finish(reply api.Reply, err error) error {
	if err != nil {
		return err
	}
	plain := api.Status{ID: reply.ID, State: api.Done, Exit: reply.Exit, Guessed: reply.Guessed, Cwd: reply.Cwd, View: reply.View}
	if a.json {
		err = printJSON(reply)
	} else {
		_, err = fmt.Print(reply.Output)
		if status := render.Status(reply.Status); status != render.Status(plain) {
			fmt.Fprintln(os.Stderr, status)
		}
	}
	if err != nil {
		return err
	}
	return exitFor(reply.Status)
}

// report prints the reply to an action that has succeeded, whatever the state.
func (a *app) report(reply api.Reply, err error) error {
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(reply)
	}
	_, err = fmt.Print(reply.Output)
	fmt.Fprintln(os.Stderr, render.Status(reply.Status))
	return err
}

// exitFor returns the exit status that stands for a session's status, or nil for success.
func exitFor(status api.Status) error {
	const terminated, killed = 128 + 15, 128 + 9
	switch {
	case status.Matched:
		return nil
	case status.State == api.Running, status.State == api.Input, status.State == api.Pending:
		return exitStatus(exitStillRunning)
	case status.State == api.Skipped, status.State == api.Failed:
		return exitStatus(exitFailure)
	case status.State == api.Timeout:
		return exitStatus(exitTimeout)
	case status.State == api.Stopped:
		return exitStatus(terminated)
	case status.State == api.Limit:
		return exitStatus(killed)
	case status.State == api.Lost:
		return exitStatus(exitFailure)
	case status.Exit != nil && *status.Exit != 0:
		return exitStatus(*status.Exit)
	}
	return nil
}

// readInput reads stdin, up to just past the limit that the client enforces.
func readInput() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, api.MaxInput+1)) }
