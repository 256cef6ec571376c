package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"runtime/debug"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

func (d *daemon) routes() http.Handler {
	mux := http.NewServeMux()
	route(d, mux, "run", (*call).run)
	route(d, mux, "eval", (*call).eval)
	route(d, mux, "send", (*call).send)
	route(d, mux, "read", (*call).read)
	route(d, mux, "logs", (*call).logs)
	route(d, mux, "signal", (*call).signal)
	route(d, mux, "stop", (*call).stop)
	route(d, mux, "hangup", (*call).hangUp)
	route(d, mux, "manage", (*call).manage)
	route(d, mux, "attach", (*call).attach)
	route(d, mux, "list", (*call).list)
	route(d, mux, "activation", (*call).activation)
	return mux
}

// A call is one request being served.
type call struct {
	*daemon
	ctx    context.Context
	conn   *connection
	client *client
	number uint64 // among its client's calls
	host   string // the client's name for this machine, if it is on another
	config *configuration
	// configErr is what is wrong with config.toml. Only calls that start something
	// fail on it, so that a typing mistake locks nobody out of a live session.
	configErr error
	input     io.Reader // the frames after the request

	writing  sync.Mutex
	response http.ResponseWriter
}

func route[Request, Reply any](d *daemon, mux *http.ServeMux, op string, serve func(*call, Request) (Reply, error)) {
	mux.HandleFunc("POST /"+op, func(w http.ResponseWriter, r *http.Request) {
		c := &call{daemon: d, ctx: r.Context(), conn: r.Context().Value(connectionKey{}).(*connection), input: r.Body, response: w}
		c.config, c.configErr = d.reload()
		d.mu.Lock()
		c.client = d.clientLocked(c.conn, r.Header, c.config.Linger)
		d.calls++
		d.mu.Unlock()
		defer func() {
			d.mu.Lock()
			d.calls--
			d.mu.Unlock()
		}()

		var end func()
		c.ctx, c.number, end = c.client.begin(c.ctx, r.Header)
		defer end()
		c.host = r.Header.Get(api.HostHeader)

		// These would be sent with every reply, and nobody reads them.
		w.Header()["Date"], w.Header()["Content-Type"] = nil, nil
		var request Request
		var reply Reply
		_, data, err := api.ReadFrame(r.Body)
		if err == nil {
			err = json.Unmarshal(data, &request)
		}
		if err = cmp.Or(err, c.ctx.Err()); err == nil {
			reply, err = survive(c, serve, request)
		}
		c.qualify(&reply)
		last := api.JSONFrame(api.FrameReply, reply)
		if err != nil {
			last = api.JSONFrame(api.FrameError, c.qualifyError(apiError(err)))
		}
		_, _ = w.Write(last) // a client that has gone needs no reply
	})
}

// survive keeps a fault in one call from ending its connection's other calls.
func survive[Request, Reply any](c *call, serve func(*call, Request) (Reply, error), request Request) (reply Reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("panic: %v\n%s", fault, debug.Stack())
			err = fmt.Errorf("a fault in Paddock (%v): the daemon's log has the details", fault)
		}
	}()
	return serve(c, request)
}

func apiError(err error) *api.Error {
	e := &api.Error{Message: err.Error()}
	for kind, cause := range map[string]error{
		api.NoSession: supervisor.ErrNotFound, api.NoProgram: platform.ErrNotFound,
		api.NotExecutable: platform.ErrNotExecutable, api.Busy: repl.ErrBusy,
	} {
		if errors.Is(err, cause) {
			e.Kind = kind
		}
	}
	return e
}

// emit sends a frame ahead of the reply. It blocks while the client is behind.
func (c *call) emit(kind api.FrameKind, data []byte) error {
	if kind == api.FrameStarted {
		data = []byte(c.remoteID(string(data)))
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.response.Write(api.AppendFrame(nil, kind, data)); err != nil {
		return err
	}
	return http.NewResponseController(c.response).Flush()
}

// Write emits p as output.
func (c *call) Write(p []byte) (int, error) { return len(p), c.emit(api.FrameStdout, p) }

// A view is a session as one call sees it.
type view struct {
	*call
	session     *supervisor.Session
	log         *logstore.Log
	place       visit
	firstFrames int
	first       bool // the client has not used the session before
}

func (c *call) find(target api.Target) (*view, error) {
	if target.ID == "" {
		return nil, errors.New("id is needed: a session's id or name")
	}
	s, err := c.sup.Find(c.conn.workspace, target.ID)
	if err != nil {
		return nil, err
	}
	return c.open(s)
}

func (c *call) open(s *supervisor.Session) (v *view, err error) {
	v = &view{call: c, session: s}
	v.log, err = s.Log()
	v.place = visit{ctx: c.ctx, call: c.number, log: v.log}
	v.place.place, v.first = c.client.use(s)
	return v, err
}
