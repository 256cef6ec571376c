// Package adapter has what the toolsets share. Each toolset offers the tools of
// another MCP server, and carries them out with Paddock's sessions.
package adapter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/client"
)

// A Client adds the calls that every toolset needs to those of the daemon.
type Client struct{ *client.Client }

// Open starts a new REPL and waits for its prompt. If none comes within patience, the
// error is of the kind api.Busy and the start goes on. A REPL that was started has its
// id returned even with an error.
func (c Client) Open(ctx context.Context, preset string, start api.Start, patience time.Duration) (id string, err error) {
	return c.OpenNamed(ctx, "", preset, start, patience)
}

// OpenNamed is Open for a REPL with a name, unless that is empty. No other session may have the name.
func (c Client) OpenNamed(ctx context.Context, name, preset string, start api.Start, patience time.Duration) (id string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.AfterFunc(api.Forever, cancel)
	defer limit.Stop()
	_, err = c.Eval(ctx, api.EvalRequest{Start: start, Preset: preset, Session: name, New: name == "", Open: true}, &client.Stream{
		Output: func(_ api.FrameKind, data []byte) error {
			id = string(data)
			limit.Reset(patience)
			return nil
		},
	})
	if err != nil && !limit.Stop() {
		err = &api.Error{Kind: api.Busy, Message: fmt.Sprintf("session %s is still starting", id)}
	}
	return id, err
}

// Describe returns a session's details. That does not count as using the session.
func (c Client) Describe(ctx context.Context, id string) (api.Session, error) {
	listing, err := c.List(ctx, api.ListRequest{Target: api.Target{ID: id}, Brief: true})
	if err != nil {
		return api.Session{}, err
	}
	return listing.Sessions[0], nil
}

// End stops a session, even for a call that has been cancelled.
func (c Client) End(ctx context.Context, id string) (api.Reply, error) {
	reply, err := c.Stop(context.WithoutCancel(ctx), api.StopRequest{Target: api.Target{ID: id}, Grace: api.DefaultGrace})
	if IsKind(err, api.NoSession) {
		err = nil // It has ended, and its record has gone too.
	}
	return reply, err
}

// IsKind reports whether err is an api.Error of this kind.
func IsKind(err error, kind string) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Kind == kind
}

// Failed reports whether a command has done anything but end with success.
func Failed(status api.Status) bool {
	return status.State != api.Done || (status.Exit != nil && *status.Exit != 0)
}
