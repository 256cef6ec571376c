package client

import (
	"context"
	"errors"
	"fmt"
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

// A dialFunc returns a connection that is ready for HTTP/2, and the daemon's build.
type dialFunc func(context.Context) (net.Conn, api.Build, error)

// A link is one connection to a daemon, made again when it has dropped.
type link struct {
	host string // It is "" for this machine.
	dial dialFunc
	news linkNews

	// dialLock is a mutex that a context can give up on. It guards conn, closed and dialErr.
	dialLock     chan struct{}
	conn         *connection
	closed       bool
	dialErr      error
	dialFailures atomic.Int64

	mu    sync.Mutex
	calls uint64
	// undelivered has each call whose reply has not come, with the connection that it
	// may still come on.
	undelivered map[uint64]*connection
}

func newLink(host string, dial dialFunc) *link {
	return &link{host: host, dial: dial, dialLock: make(chan struct{}, 1), undelivered: map[uint64]*connection{}}
}

// A connection is HTTP/2 to one daemon.
type connection struct {
	*http.ClientConn
	wire   *countingConn
	daemon api.Build
}

// A countingConn tells a call that was never sent from one whose fate is unknown.
type countingConn struct {
	net.Conn
	written atomic.Int64
	// lastRead is in Unix nanoseconds, since the wall clock goes on while the machine sleeps.
	lastRead atomic.Int64
}

func (c *countingConn) Write(p []byte) (int, error) {
	// The bytes are counted first, since the answer can come before Write returns.
	c.written.Add(int64(len(p)))
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n - len(p)))
	return n, err
}

func (c *countingConn) Read(p []byte) (int, error) {
	c.lastRead.Store(time.Now().UnixNano())
	return c.Conn.Read(p)
}

// get returns the link's connection, and dials if it has none that works.
func (l *link) get(ctx context.Context) (*connection, error) {
	failures := l.dialFailures.Load()
	select {
	case l.dialLock <- struct{}{}:
		defer func() { <-l.dialLock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	switch {
	case l.closed:
		return nil, errClosed
	case l.conn != nil && l.conn.Err() == nil && (l.host == "" || l.conn.alive()):
		return l.conn, nil
	case l.dialFailures.Load() != failures:
		return nil, l.dialErr // Calls that queued behind one slow failure share it.
	}
	conn, err := l.connect(ctx)
	if err == nil {
		l.conn = conn
	} else if ctx.Err() == nil {
		l.dialErr = err
		l.dialFailures.Add(1)
	}
	return conn, err
}

// getFor returns a connection to a daemon that can carry out the request, or an error
// that names the feature which it lacks.
func (l *link) getFor(ctx context.Context, operation string, request any) (*connection, error) {
	conn, err := l.get(ctx)
	if err != nil || conn.daemon.MissingFeature(operation, request) == "" {
		return conn, err
	}
	// The daemon may have become idle since this link greeted it. Another greeting then
	// replaces it, which ends the old connection.
	if probe, daemon, err := l.dial(ctx); err == nil {
		_ = probe.Close()
		if !daemon.Same(conn.daemon) {
			_ = conn.Close()
		}
	}
	conn, err = l.get(ctx)
	if err != nil {
		return nil, err
	}
	if feature := conn.daemon.MissingFeature(operation, request); feature != "" {
		return nil, l.missingFeatureError(feature, conn.daemon)
	}
	return conn, nil
}

func (l *link) missingFeatureError(feature string, daemon api.Build) error {
	where, wayOut := "", "a newer Paddock replaces it once its sessions have ended, or end them now with paddock daemon stop"
	if l.host != "" {
		where, wayOut = " on "+l.host, "upgrade Paddock there, and then let the daemon's sessions end, or end them with paddock daemon stop there"
	}
	return fmt.Errorf("nothing was done, because the daemon%s is Paddock %s, which lacks the feature %q: %s", where, daemon.Version, feature, wayOut)
}

func (l *link) connect(ctx context.Context) (*connection, error) {
	raw, daemon, err := l.dial(ctx)
	if err != nil {
		return nil, err
	}
	wire := &countingConn{Conn: raw}
	wire.lastRead.Store(time.Now().UnixNano())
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
	conn := &connection{client, wire, daemon}
	if l.host != "" {
		time.AfterFunc(heartbeat, conn.sendHeartbeat)
	}
	return conn, nil
}

// sendHeartbeat keeps the proxy from giving up on a silent client. HTTP/2's pings
// would not do, since none is sent while output trickles in.
func (c *connection) sendHeartbeat() {
	if c.Err() == nil {
		time.AfterFunc(heartbeat, c.sendHeartbeat)
		_ = c.probe() // A slow link is not a dead one, and the pings tell them apart.
	}
}

// alive tries a connection that has been silent for too long, as after the machine
// has slept, so that no call is risked on it.
func (c *connection) alive() bool {
	if time.Since(time.Unix(0, c.wire.lastRead.Load())) < 2*heartbeat || c.probe() == nil {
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
	for earlier, on := range l.undelivered {
		if on == nil || (on != conn && on.Err() != nil) {
			lost = append(lost, earlier)
		}
	}
	slices.Sort(lost)
	l.calls++
	l.undelivered[l.calls] = conn
	return l.calls, lost[:min(len(lost), api.MaxUndelivered)]
}

// end notes whether a call's reply came. If so, the daemon has also taken in the
// call's list of lost ones.
func (l *link) end(number uint64, lost []uint64, delivered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !delivered {
		l.undelivered[number] = nil
		return
	}
	delete(l.undelivered, number)
	for _, earlier := range lost {
		delete(l.undelivered, earlier)
	}
}

func (l *link) close() {
	l.dialLock <- struct{}{}
	defer func() { <-l.dialLock }()
	l.closed = true
	if l.conn != nil {
		_ = l.conn.Close()
	}
}
