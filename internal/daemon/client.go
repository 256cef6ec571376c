package daemon

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/news"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

const (
	// clientMemory is how long, beyond its linger, a client without a connection
	// is remembered, so that it can reconnect and read on.
	clientMemory = 10 * time.Minute
	// maxUses is the number of sessions beyond which a client's cursors in ended
	// ones are forgotten.
	maxUses = 4096
)

// A client is one `paddock mcp` or one CLI command, over all its connections.
type client struct {
	id    string
	agent bool
	// linger is how long an agent's sessions stay after its last connection has closed.
	linger time.Duration
	// knewUntil is this daemon's start, if the client had made calls before it.
	knewUntil time.Time
	feed      *news.Feed

	// These are guarded by daemon.mu.
	connections int
	forget      *time.Timer

	mu          sync.Mutex
	present     bool // It has a connection.
	uses        map[*supervisor.Session]*sessionUse
	running     map[uint64]context.CancelFunc // its calls, by number
	undelivered []uint64                      // the latest calls that it has given up on
	newsTold    time.Time                     // when its latest reply with the news was made
}

// A sessionUse is what ties a client to a session that it has used.
type sessionUse struct {
	cursor *reading.Cursor
	// release ends the client's hold on the session. It is nil while there is none.
	release func()
	// warning is the latest that the client was given about how the session differs from it.
	warning string
	// evals counts the client's calls that are waiting for code which they have started.
	evals int
}

func newClient(header http.Header, defaultLinger time.Duration, daemonStarted time.Time) *client {
	c := &client{
		id: header.Get(api.ClientHeader), uses: map[*supervisor.Session]*sessionUse{}, running: map[uint64]context.CancelFunc{},
	}
	if header.Get(api.CallHeader) != "1" {
		c.knewUntil = daemonStarted
	}
	if asked := header.Get(api.LingerHeader); asked != "" {
		c.agent = true
		c.linger = defaultLinger
		if linger, err := time.ParseDuration(asked); err == nil {
			c.linger = linger
		}
	}
	return c
}

// clientLocked returns the client that makes a call, and ties it to conn.
func (d *daemon) clientLocked(conn *connection, header http.Header, defaultLinger time.Duration) *client {
	c := d.clients[header.Get(api.ClientHeader)]
	if c == nil {
		c = newClient(header, defaultLinger, d.started)
		c.feed = d.news.NewFeed(conn.workspace)
		if header.Get(api.NewsHeader) == "" {
			c.feed.Close() // Nobody would read it.
		}
		d.clients[c.id] = c
	}
	if slices.Contains(conn.clients, c) {
		return c
	}
	conn.clients = append(conn.clients, c)
	c.connections++
	if c.forget != nil {
		c.forget.Stop()
	}
	c.setPresent(true)
	if conn.closed { // The call has outlived its connection.
		d.disconnectLocked(c)
	}
	return c
}

// disconnectLocked notes that one of the client's connections has closed.
func (d *daemon) disconnectLocked(c *client) {
	c.connections--
	if c.connections > 0 {
		return
	}
	c.setPresent(false)
	if !c.agent {
		d.forgetLocked(c)
		return
	}
	c.forget = time.AfterFunc(c.linger+clientMemory, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if c.connections == 0 {
			d.forgetLocked(c)
		}
	})
}

func (d *daemon) forgetLocked(c *client) {
	delete(d.clients, c.id)
	c.feed.Close()
}

func (c *client) setPresent(present bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.present = present
	c.feed.SetPresent(present)
	for s, use := range c.uses {
		c.holdLocked(s, use)
	}
}

// holdLocked keeps a session that an agent has used for as long as the agent is
// present, and for its linger after that.
func (c *client) holdLocked(s *supervisor.Session, use *sessionUse) {
	if c.agent && use.release == nil {
		use.release = s.Hold(c.linger)
	}
	if !c.present && use.release != nil {
		use.release()
		use.release = nil
	}
}

// use returns the client's cursor in a session, and whether this is its first use.
func (c *client) use(s *supervisor.Session, log *logstore.Log) (cursor *reading.Cursor, first bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if use := c.uses[s]; use != nil {
		return use.cursor, false
	}
	if len(c.uses) >= maxUses {
		c.forgetEndedLocked()
	}
	info := s.Info()
	knownTree := info.Started
	if info.Created.Before(c.knewUntil) {
		knownTree = time.Time{} // Any tree that the client knew has gone with the last daemon.
	}
	use := &sessionUse{cursor: reading.NewCursor(log, knownTree)}
	c.uses[s] = use
	c.holdLocked(s, use)
	return use.cursor, true
}

// noteWarning reports whether a warning about a session that the client uses is new to it.
func (c *client) noteWarning(s *supervisor.Session, warning string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	use := c.uses[s]
	if use == nil || use.warning == warning {
		return false
	}
	use.warning = warning
	return true
}

func (c *client) forgetEndedLocked() {
	for s, use := range c.uses {
		if s.Live() || time.Since(s.Info().Ended) <= time.Minute {
			continue
		}
		if use.release != nil {
			use.release()
		}
		delete(c.uses, s)
		c.feed.Forget(s)
	}
}
