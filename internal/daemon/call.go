package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/repls"
)

func (d *daemon) routes() http.Handler {
	mux := http.NewServeMux()
	route(d, mux, "run", d.run)
	route(d, mux, "eval", d.eval)
	route(d, mux, "send", d.send)
	route(d, mux, "read", d.read)
	route(d, mux, "logs", d.logs)
	route(d, mux, "signal", d.signal)
	route(d, mux, "stop", d.stop)
	route(d, mux, "hangup", d.hangUp)
	route(d, mux, "manage", d.manage)
	route(d, mux, "attach", d.attach)
	route(d, mux, "list", d.list)
	route(d, mux, "news", d.serveNews)
	route(d, mux, "up", d.up)
	route(d, mux, "down", d.down)
	route(d, mux, "activation", activation)
	return mux
}

// A call is one request being served.
type call struct {
	// ctx ends when the client cancels the call, gives up on it, or goes.
	ctx    context.Context
	client *client
	number uint64 // among its client's calls, from 1
	// caller.StartErr is what is wrong with config.toml. Only calls that start something
	// fail on it, so that a typing mistake locks nobody out of a live session.
	caller repls.Caller
	config *configuration // the last one that was valid
	input  io.Reader      // the frames that follow the request
	out    *responder
	conn   *connection
	header http.Header
	news   *callNews
	// tooLate means that the daemon had begun to leave, for being idle, before the call came.
	tooLate bool
}

// route serves an operation at POST /name.
func route[Request, Reply any](d *daemon, mux *http.ServeMux, name string, operation func(*call, Request) (Reply, error)) {
	mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
		c, end := d.beginCall(w, r)
		defer end()
		reply, err := serve(c, func(c *call, request Request) (any, error) {
			if c.tooLate {
				return nil, &api.Error{Kind: api.Leaving, Message: "nothing was done, because the daemon is making way for another: try again"}
			}
			c.news.intend(request)
			return d.dispatch(c, name, &request, func() (any, error) {
				notes := d.namesakeNotes(c, &request)
				return c.out.withPictures(notes.addTo(carryOut(c, operation, request)))
			})
		})
		if err == nil && name != "news" {
			c.noteNewsTold()
		}
		d.sendNews(c, reply)
		c.out.finish(reply, err)
	})
}

// carryOut runs an operation in this daemon.
func carryOut[Request, Reply any](c *call, operation func(*call, Request) (Reply, error), request Request) (any, error) {
	if len(c.conn.differences) == 0 {
		return operation(c, request)
	}
	began := time.Now()
	reply, err := operation(c, request)
	return c.warnOfConfinement(reply, began), err
}

// beginCall counts a call as running until end is called.
func (d *daemon) beginCall(w http.ResponseWriter, r *http.Request) (c *call, end func()) {
	conn := r.Context().Value(connectionKey{}).(*connection)
	config, configErr := d.reload()
	d.mu.Lock()
	client := d.clientLocked(conn, r.Header, config.Linger)
	d.calls++
	tooLate := d.leavingIdle
	d.mu.Unlock()

	number, _ := strconv.ParseUint(r.Header.Get(api.CallHeader), 10, 64) // A call without one cannot be undone.
	ctx, endForClient := client.begin(r.Context(), number, parseUndelivered(r.Header))
	c = &call{
		ctx: ctx, client: client, number: number, config: config, input: r.Body, conn: conn, header: r.Header, tooLate: tooLate, news: &callNews{},
		caller: repls.Caller{ID: client.id, Agent: client.agent, Dir: conn.greeting.Dir, Workspace: conn.workspace, Env: conn.greeting.Env, Attributes: conn.greeting.Attributes, StartErr: configErr},
		out:    newResponder(w, r.Header),
	}
	return c, func() {
		endForClient()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.calls--
		d.callsEnded++
	}
}

// serve reads the request and carries it out. A panic becomes an error, so that it
// does not end the connection's other calls.
func serve[Request, Reply any](c *call, operation func(*call, Request) (Reply, error)) (reply Reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("panic: %v\n%s", fault, debug.Stack())
			err = fmt.Errorf("a fault in Paddock (%v): the daemon's log has the details", fault)
		}
	}()
	_, data, err := api.ReadFrame(c.input)
	if err != nil {
		return reply, err
	}
	var request Request
	if err := json.Unmarshal(data, &request); err != nil {
		return reply, err
	}
	if err := c.ctx.Err(); err != nil {
		return reply, err
	}
	return operation(c, request)
}

// timeout returns the timeout that a request asks for, or else the configured one.
func (c *call) timeout(asked *time.Duration) time.Duration {
	if asked != nil {
		return *asked
	}
	return c.config.DefaultTimeout
}
