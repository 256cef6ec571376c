package daemon

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/supervisor"
	"github.com/paddock/paddock/webterm"
)

const (
	// firstWebPort is the port that the browser terminal tries first.
	firstWebPort = 8023
	// pagePatience is how long a page's reset waits for a call that is starting the same REPL.
	pagePatience = 10 * time.Second
)

// web is the browser terminal, which listens only once somebody has asked for it.
type web struct {
	mu     sync.Mutex
	server *webterm.Server
	closed bool
	// caller is the last client to ask. A session that has ended starts again with its
	// environment and attributes, since a page has none of its own.
	caller repls.Caller
}

// url gives the link to a session's page, or without an id to the dashboard.
func (d *daemon) url(c *call, r api.ManageRequest) (reply api.Reply, err error) {
	id := ""
	if r.ID != "" {
		h, err := d.find(c, r.Target)
		if err != nil {
			return reply, err
		}
		id, reply = h.session.ID(), h.statusReply(h.session.Status(nil))
	}
	server, err := d.openWeb(c.caller)
	if err != nil {
		return reply, err
	}
	if r.Value == api.OneTime {
		reply.URL = server.OneTimeURL(id)
	} else {
		reply.URL = server.URL(id)
	}
	return reply, nil
}

func (d *daemon) openWeb(caller repls.Caller) (server *webterm.Server, err error) {
	w := &d.web
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return nil, errors.New("the daemon is stopping: ask again")
	}
	w.caller = caller
	if w.server == nil {
		w.server, err = webterm.Listen(d.sup, webterm.Options{Port: firstWebPort, Reset: d.resetFromPage, CheckReset: d.checkResetFromPage, Stacks: d.stacksForPage, Opened: d.pageOpened, Patterns: d.patterns})
	}
	return w.server, err
}

func (w *web) close() {
	w.mu.Lock()
	server := w.server
	w.closed = true
	w.mu.Unlock()
	if server != nil {
		_ = server.Close() // The process is about to end.
	}
}

// pageOpened counts a page as a client, so that the daemon stays for it.
func (d *daemon) pageOpened() (closed func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.connections++
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.connectionClosedLocked()
	}
}

// pageCaller stands for a page, as a caller in the session's own directory.
func (d *daemon) pageCaller(s *supervisor.Session) repls.Caller {
	info := s.Info()
	_, configErr := d.reload()
	d.web.mu.Lock()
	defer d.web.mu.Unlock()
	return repls.Caller{Dir: info.Dir, Workspace: info.Workspace, Env: d.web.caller.Env, Attributes: d.web.caller.Attributes, StartErr: configErr}
}

func (d *daemon) checkResetFromPage(s *supervisor.Session) error {
	return d.repls.CheckReset(d.pageCaller(s), s)
}

// resetFromPage is the reset of manage.
func (d *daemon) resetFromPage(s *supervisor.Session) error {
	_, err := d.repls.Reset(context.Background(), d.pageCaller(s), s, nil, time.Now().Add(pagePatience))
	return err
}
