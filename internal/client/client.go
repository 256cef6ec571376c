// Package client reaches a daemon and makes package api's calls (call.go). It starts this
// machine's daemon if need be (local.go, choose.go, start.go), and refuses a request that needs
// a feature which the daemon lacks (link.go).
//
// A call for another machine (host.go) takes the same path through a command such
// as ssh (tunnel.go), at whose far end `paddock proxy` has done the greeting (proxy.go).
// News of services comes from all machines beside the replies (news.go).
package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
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
	news   *clientNews // It is nil unless the client wants news.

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

// WantPictures has replies carry their pictures. Call it before the first call.
func (c *Client) WantPictures() { c.header.Set(api.PicturesHeader, "yes") }

// Close ends the connections, and with them any calls.
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true // From here on nothing changes links.
	c.mu.Unlock()
	if c.news != nil {
		c.news.cancel()
	}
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
	return callOneOrSeveral(ctx, c, "read", &r, &r.Target, &r.Several, s)
}

// Logs streams a session's log.
func (c *Client) Logs(ctx context.Context, r api.LogsRequest, s *Stream) (api.Reply, error) {
	return callOneOrSeveral(ctx, c, "logs", &r, &r.Target, &r.Several, s)
}

// Signal sends a signal.
func (c *Client) Signal(ctx context.Context, r api.SignalRequest) (api.Reply, error) {
	return callOneOrSeveral(ctx, c, "signal", &r, &r.Target, &r.Several, nil)
}

// Stop ends a session.
func (c *Client) Stop(ctx context.Context, r api.StopRequest) (api.Reply, error) {
	return callOneOrSeveral(ctx, c, "stop", &r, &r.Target, &r.Several, nil)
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
func (c *Client) Daemon(ctx context.Context) (api.Build, error) { return c.DaemonOn(ctx, c.Host) }

// DaemonOn is Daemon for a host, or for this machine if that is "".
func (c *Client) DaemonOn(ctx context.Context, host string) (api.Build, error) {
	l, err := c.linkTo(host)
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
