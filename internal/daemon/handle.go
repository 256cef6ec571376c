package daemon

import (
	"context"
	"errors"
	"io"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// A handle is a session that one call has opened: what it takes to wait on the
// session (wait.go) and to tell the client about it (reply.go).
type handle struct {
	ctx     context.Context
	client  *client
	session *supervisor.Session
	log     *logstore.Log
	repls   *repls.Registry
	out     *responder
	// source reads the log within the bounds of a reply.
	source reading.Source
	// cursor is what the client has been given of the session so far, and delivery
	// adds what this call gives it.
	cursor   *reading.Cursor
	delivery reading.Delivery
	// firstUse means that the client has not used the session before.
	firstUse bool
	// shortfall says what a session that this call has started lacks of its caller's attributes.
	shortfall string
}

// find opens the session that a request names.
func (d *daemon) find(c *call, target api.Target) (*handle, error) {
	if target.ID == "" {
		return nil, errors.New("id is needed: a session's id or name")
	}
	s, err := d.lookUp(c, target.ID)
	if err != nil {
		return nil, err
	}
	return d.open(c, s)
}

// open counts as a use of the session, which then stays while an agent does.
func (d *daemon) open(c *call, s *supervisor.Session) (*handle, error) {
	log, err := s.Log()
	if err != nil {
		return nil, err
	}
	c.out.sessions = append(c.out.sessions, s)
	c.watch(s)
	cursor, firstUse := c.client.use(s, log)
	return &handle{
		ctx: c.ctx, client: c.client, session: s, log: log, repls: d.repls, out: c.out,
		source: reading.Source{Log: log, Budget: c.config.ReplyBytes, Patterns: c.config.matcher},
		cursor: cursor, delivery: cursor.Delivery(c.ctx, c.number), firstUse: firstUse, shortfall: s.TakeShortfall(),
	}, nil
}

// repl returns the session's REPL, or nil if no code has been evaluated in it.
func (h *handle) repl() *repl.REPL { return h.repls.Known(h.session) }

// logWriter returns the way to stream the log's text to the client.
func (h *handle) logWriter() io.Writer { return logWriter{h.out, h.session} }

// follower returns a Follower that streams the log to the client from a position on.
func (h *handle) follower(from logstore.Pos) *reading.Follower {
	return &reading.Follower{Session: h.session, Log: h.log, Out: h.logWriter(), From: from}
}

// outputEnd returns where the output of a reply about c ends.
func (h *handle) outputEnd(c *supervisor.Command) logstore.Pos {
	return reading.OutputEnd(h.session, h.log, c)
}
