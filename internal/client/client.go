// Package client reaches a daemon and makes package api's calls. It starts this
// machine's daemon if need be (local.go, choose.go, start.go), and refuses a request that needs
// a feature which the daemon lacks (link.go).
//
// A call for another machine (host.go) takes the same path through a command such
// as ssh (tunnel.go), at whose far end `paddock proxy` has done the greeting (proxy.go).
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
)

// A Client makes calls, from any number of goroutines. It connects on first use,
// and again after the daemon has gone.
type Client struct {
	// Host is the machine for calls that name none. Set it before the first call.
	Host string

	header http.Header
	local  Local

	mu     sync.Mutex
	links  map[string]*link // The key is the host.
	closed bool
}

// NewClient returns a client for a person, whose sessions stay until stopped.
func NewClient(local Local) *Client {
	return &Client{header: http.Header{api.ClientHeader: {rand.Text()}}, local: local, links: map[string]*link{"": newLink("", local.Connect)}}
}

// NewAgentClient returns a client whose sessions end linger after it has gone, or
// after the configured time if linger is nil.
func NewAgentClient(local Local, linger *time.Duration) *Client {
	c := NewClient(local)
	c.header.Set(api.LingerHeader, "default")
	if linger != nil {
		c.header.Set(api.LingerHeader, linger.String())
	}
	return c
}

// Close ends the connections, and with them any calls.
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true // From here on nothing changes links.
	c.mu.Unlock()
	for _, l := range c.links {
		l.close()
	}
}

// A Stream carries what goes beside a call's request and reply. It may be nil.
type Stream struct {
	// Input is frames to send while the call lasts.
	Input io.Reader
	// Output gets each frame that comes before the reply. An error ends the call.
	Output func(kind api.FrameKind, data []byte) error
}

// Run starts a command.
func (c *Client) Run(ctx context.Context, r api.RunRequest, s *Stream) (api.Reply, error) {
	if err := checkSize(map[string]int{"command": len(r.Command), "stdin": len(r.Stdin)}); err != nil {
		return api.Reply{}, err
	}
	return call[api.Reply](ctx, c, "run", r, s)
}

// Eval runs code in a REPL.
func (c *Client) Eval(ctx context.Context, r api.EvalRequest, s *Stream) (api.Reply, error) {
	if err := checkSize(map[string]int{"code": len(r.Code)}); err != nil {
		return api.Reply{}, err
	}
	return call[api.Reply](ctx, c, "eval", r, s)
}

// Send gives a session input.
func (c *Client) Send(ctx context.Context, r api.SendRequest, s *Stream) (api.Reply, error) {
	if err := checkSize(map[string]int{"text": len(r.Text)}); err != nil {
		return api.Reply{}, err
	}
	return call[api.Reply](ctx, c, "send", r, s)
}

// Read waits for a session, and reads its output.
func (c *Client) Read(ctx context.Context, r api.ReadRequest, s *Stream) (api.Reply, error) {
	return call[api.Reply](ctx, c, "read", r, s)
}

// Logs streams a session's log.
func (c *Client) Logs(ctx context.Context, r api.LogsRequest, s *Stream) (api.Reply, error) {
	return call[api.Reply](ctx, c, "logs", r, s)
}

// Signal sends a signal.
func (c *Client) Signal(ctx context.Context, r api.SignalRequest) (api.Reply, error) {
	return call[api.Reply](ctx, c, "signal", r, nil)
}

// Stop ends a session.
func (c *Client) Stop(ctx context.Context, r api.StopRequest) (api.Reply, error) {
	return call[api.Reply](ctx, c, "stop", r, nil)
}

// HangUp closes one of a session's outputs.
func (c *Client) HangUp(ctx context.Context, r api.HangUpRequest) (api.Reply, error) {
	return call[api.Reply](ctx, c, "hangup", r, nil)
}

// ErrNoWeb answers the action "url" in a client that has Local.NoWeb.
var ErrNoWeb = errors.New("this server was started with --no-web-ui, so it gives no links: a person can use paddock attach or paddock web")

// GivesLinks reports whether Manage takes the action "url".
func (c *Client) GivesLinks() bool { return !c.local.NoWeb }

// Manage takes one of the less common actions.
func (c *Client) Manage(ctx context.Context, r api.ManageRequest, s *Stream) (api.Reply, error) {
	if r.Action == "url" && c.local.NoWeb {
		return api.Reply{}, ErrNoWeb
	}
	if host, _, _ := c.splitID(r.ID); r.Action == "url" && (host != "" || c.Host != "") {
		return api.Reply{}, errors.New("a remote session has no link that works here, as its page is on that machine's loopback: " +
			"use paddock attach with the same id, or run paddock web there and forward its port with ssh -L")
	}
	return call[api.Reply](ctx, c, "manage", r, s)
}

// Attach lasts until the session ends, or ctx does. The Stream gets FrameStarted,
// a FrameRepaint, and then FrameStdout, or another repaint if it falls behind. It
// may send FrameInput and FrameSize.
func (c *Client) Attach(ctx context.Context, r api.AttachRequest, s *Stream) (api.Reply, error) {
	return call[api.Reply](ctx, c, "attach", r, s)
}

// List describes sessions and presets.
func (c *Client) List(ctx context.Context, r api.ListRequest) (api.Listing, error) {
	return call[api.Listing](ctx, c, "list", r, nil)
}

// Activation describes an environment.
func (c *Client) Activation(ctx context.Context, r api.ActivationRequest) (api.Activation, error) {
	return call[api.Activation](ctx, c, "activation", r, nil)
}

// Daemon returns the build of the daemon that serves calls which name no host. A caller
// that can do without a feature asks this first.
func (c *Client) Daemon(ctx context.Context) (api.Build, error) {
	l, err := c.linkTo(c.Host)
	if err != nil {
		return api.Build{}, err
	}
	conn, err := l.get(ctx)
	if err != nil {
		return api.Build{}, err
	}
	return conn.daemon, nil
}

func checkSize(sizes map[string]int) error {
	for name, size := range sizes {
		if size > api.MaxInput {
			return fmt.Errorf("%s is over the limit of 8 MiB: put it in a file, and name the file", name)
		}
	}
	return nil
}

// A droppedError is a connection that failed during a call.
type droppedError struct {
	cause    error
	host, op string
	sent     bool
	started  string // This is the session's id, if the daemon has given it.
}

func (e *droppedError) Error() string {
	text := fmt.Sprintf("the connection to %s dropped (%v)", cmp.Or(e.host, "the daemon"), e.cause)
	switch {
	case !e.sent:
		return text + " before the call was sent: try again"
	case e.op == "read" || e.op == "list" || e.op == "logs" || e.op == "attach":
		return text + ": try again"
	case e.started != "":
		return fmt.Sprintf("%s while the command ran, and it was not repeated: paddock info %[2]s and paddock logs %[2]s show what became of it", text, e.started)
	case e.host != "":
		return text + ", so it is not known whether the call was carried out, and it was not repeated: " +
			"list with that host shows the sessions, list with an id what it has run, and read the output that you missed"
	}
	return text + ", so it is not known whether the call was carried out: list shows the sessions as they are now"
}

// call sends a request to its host and returns the reply. After a dropped connection
// it tries again only where that cannot do anything twice.
func call[Result, Request any](ctx context.Context, c *Client, op string, request Request, stream *Stream) (reply Result, err error) {
	l, err := c.route(&request)
	if err != nil {
		return reply, err
	}
	repeatable := stream == nil && (op == "read" || op == "list" || op == "stop")
	for range 3 {
		err = c.exchange(ctx, l, op, request, stream, &reply)
		dropped, ok := errors.AsType[*droppedError](err)
		if !ok || (dropped.sent && !repeatable) || (stream != nil && stream.Input != nil) {
			break
		}
	}
	if failure, ok := errors.AsType[*api.Error](err); ok && l.host == "" {
		c.explain(failure, &request)
	}
	return reply, err
}

func (c *Client) callHeader(host string, number uint64, lost []uint64) http.Header {
	header := c.header.Clone()
	header.Set(api.CallHeader, strconv.FormatUint(number, 10))
	if len(lost) > 0 {
		header.Set(api.UndeliveredHeader, strings.Trim(fmt.Sprint(lost), "[]"))
	}
	if host != "" {
		header.Set(api.HostHeader, host)
	}
	return header
}

// exchange makes one attempt at a call.
func (c *Client) exchange(ctx context.Context, l *link, op string, request any, stream *Stream, reply any) error {
	conn, err := l.getFor(ctx, op, request)
	if err != nil {
		return err
	}
	written, started := conn.wire.written.Load(), ""
	dropped := func(cause error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_ = conn.Close()
		return &droppedError{cause, l.host, op, conn.wire.written.Load() != written, started}
	}
	var body io.Reader = bytes.NewReader(api.JSONFrame(api.FrameRequest, request))
	if stream != nil && stream.Input != nil {
		// The transport closes the body to stop reading it, which Input may not allow.
		piped, w := io.Pipe()
		defer piped.Close()
		// Nor does it notice that ctx has ended while it waits for the body.
		defer context.AfterFunc(ctx, func() { _ = w.CloseWithError(ctx.Err()) })()
		go func(all io.Reader) {
			_, err := io.Copy(w, all)
			_ = w.CloseWithError(err)
		}(io.MultiReader(body, stream.Input))
		body = piped
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://paddock/"+op, body)
	if err != nil {
		return err
	}
	number, lost := l.begin(conn)
	delivered := false
	defer func() { l.end(number, lost, delivered) }()
	post.Header = c.callHeader(l.host, number, lost)
	response, err := conn.RoundTrip(post)
	if err != nil {
		return dropped(err)
	}
	defer response.Body.Close()
	for {
		kind, data, err := api.ReadFrame(response.Body)
		delivered = kind == api.FrameReply || kind == api.FrameError
		switch {
		case err != nil:
			return dropped(err)
		case kind == api.FrameReply:
			return json.Unmarshal(data, reply)
		case kind == api.FrameError:
			failure := &api.Error{}
			if err := json.Unmarshal(data, failure); err != nil {
				return err
			}
			if failure.Kind == api.Leaving {
				_ = conn.Close()
				return &droppedError{cause: failure, host: l.host, op: op}
			}
			return failure
		case stream != nil && stream.Output != nil:
			if kind == api.FrameStarted {
				started = string(data)
			}
			if err := stream.Output(kind, data); err != nil {
				return err
			}
		}
	}
}
