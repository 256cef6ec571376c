package client

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/api"
)

// heartbeat is how often a link to another machine shows that it is alive, and
// also how long it waits for the far end to do so.
const heartbeat = 10 * time.Second

var errClosed = errors.New("the client is closed")

// A link is one connection to a daemon, made again when it has dropped.
type link struct {
	host string // "" for this machine
	dial func(context.Context) (net.Conn, error)

	turn     chan struct{} // a mutex that a context can give up on
	conn     *connection
	done     bool
	failure  error // of the last dial
	failures atomic.Int64

	mu    sync.Mutex
	calls uint64
	// unheard has each call whose reply has not come, with the connection that it
	// may still come on.
	unheard map[uint64]*connection
}

func newLink(host string, dial func(context.Context) (net.Conn, error)) *link {
	return &link{host: host, dial: dial, turn: make(chan struct{}, 1), unheard: map[uint64]*connection{}}
}

type connection struct {
	*http.ClientConn
	wire *countingConn
}

// A countingConn tells a call that was never sent from one whose fate is unknown.
type countingConn struct {
	net.Conn
	written atomic.Int64
	// heard is by the wall clock, which goes on while the machine sleeps.
	heard atomic.Int64
}

func (c *countingConn) Write(p []byte) (int, error) {
	// Counted first, since the answer can come before Write returns.
	c.written.Add(int64(len(p)))
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n - len(p)))
	return n, err
}

func (c *countingConn) Read(p []byte) (int, error) {
	c.heard.Store(time.Now().UnixNano())
	return c.Conn.Read(p)
}

func (l *link) get(ctx context.Context) (*connection, error) {
	failures := l.failures.Load()
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	switch {
	case l.done:
		return nil, errClosed
	case l.conn != nil && l.conn.Err() == nil && (l.host == "" || l.conn.alive()):
		return l.conn, nil
	case l.failures.Load() != failures:
		return nil, l.failure // calls that queued behind one slow failure share it
	}
	conn, err := l.connect(ctx)
	if err == nil {
		l.conn = conn
	} else if ctx.Err() == nil {
		l.failure = err
		l.failures.Add(1)
	}
	return conn, err
}

func (l *link) connect(ctx context.Context) (*connection, error) {
	raw, err := l.dial(ctx)
	if err != nil {
		return nil, err
	}
	wire := &countingConn{Conn: raw}
	wire.heard.Store(time.Now().UnixNano())
	transport := &http.Transport{
		Protocols: api.Protocols(), DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return wire, nil },
	}
	if l.host != "" {
		transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: heartbeat, PingTimeout: heartbeat}
	}
	client, err := transport.NewClientConn(ctx, "http", "paddock:80")
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	conn := &connection{client, wire}
	if l.host != "" {
		time.AfterFunc(heartbeat, conn.beat)
	}
	return conn, nil
}

// beat is for the proxy, which gives up on a silent client. HTTP/2's pings would
// not do, since none is sent while output trickles in.
func (c *connection) beat() {
	if c.Err() == nil {
		time.AfterFunc(heartbeat, c.beat)
		_ = c.probe() // a slow link is not a dead one, and the pings tell them apart
	}
}

// alive tries a connection that has been silent for too long, as after the machine
// has slept, so that no call is risked on it.
func (c *connection) alive() bool {
	if time.Since(time.Unix(0, c.wire.heard.Load())) < 2*heartbeat || c.probe() == nil {
		return true
	}
	_ = c.Close()
	return false
}

// probe makes a request that the daemon's HTTP server answers by itself.
func (c *connection) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), heartbeat/2)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://paddock/", nil)
	if err != nil {
		return err
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// begin numbers a call, and lists the earlier ones whose replies will never come.
func (l *link) begin(conn *connection) (number uint64, lost []uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for earlier, on := range l.unheard {
		if on == nil || (on != conn && on.Err() != nil) {
			lost = append(lost, earlier)
		}
	}
	slices.Sort(lost)
	l.calls++
	l.unheard[l.calls] = conn
	return l.calls, lost[:min(len(lost), api.MaxUnheard)]
}

// end notes whether a call's reply came. If so, the daemon has also taken in the
// call's list of lost ones.
func (l *link) end(number uint64, lost []uint64, heard bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !heard {
		l.unheard[number] = nil
		return
	}
	if delete(l.unheard, number); len(lost) > 0 {
		maps.DeleteFunc(l.unheard, func(n uint64, _ *connection) bool { return slices.Contains(lost, n) })
	}
}

func (l *link) close() {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	if l.done = true; l.conn != nil {
		_ = l.conn.Close()
	}
}
