package daemon

import (
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

const (
	// greetingPatience is how long a connection may take to send its greeting.
	greetingPatience = 30 * time.Second
	// firstCallPatience is how long a client that has just been admitted has to make its
	// call, before the daemon may be replaced under it.
	firstCallPatience = 500 * time.Millisecond
)

// A listener yields the connections that have greeted the daemon and come for calls.
type listener struct {
	admitted chan net.Conn
	closed   chan struct{}

	mu      sync.Mutex
	sockets []net.Listener // A daemon that has become the primary has two.
}

func newListener() *listener {
	return &listener{admitted: make(chan net.Conn), closed: make(chan struct{})}
}

// listenAt greets each connection to the socket in dir, until the listener is closed.
func (d *daemon) listenAt(dir string) error {
	l := d.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isClosed() {
		return net.ErrClosed
	}
	socket, err := platform.Listen(dir)
	if err != nil {
		return err
	}
	l.sockets = append(l.sockets, socket)
	go func() {
		for failing := false; ; {
			conn, err := socket.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				// Descriptors may have run out, and sessions that end will free some.
				if !failing {
					log.Printf("cannot accept a client: %v", err)
				}
				time.Sleep(50 * time.Millisecond)
			default:
				go d.greet(l, conn)
			}
			failing = err != nil
		}
	}()
	return nil
}

func (l *listener) isClosed() bool {
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

// Close implements net.Listener.
func (l *listener) Close() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isClosed() {
		return nil
	}
	close(l.closed)
	for _, socket := range l.sockets {
		err = errors.Join(err, socket.Close())
	}
	return err
}

// Addr implements net.Listener.
func (l *listener) Addr() net.Addr {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sockets[0].Addr()
}

// Accept implements net.Listener.
func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.admitted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// greet answers a connection's greeting, and then hands it to l or closes it.
func (d *daemon) greet(l *listener, raw net.Conn) {
	var greeting api.Greeting
	_ = raw.SetDeadline(time.Now().Add(greetingPatience))
	rest, err := api.ReadLine(raw, &greeting)
	if err != nil {
		_ = raw.Close()
		return
	}
	_ = raw.SetDeadline(time.Time{})
	welcome := d.welcome(greeting, raw)
	if greeting.Purpose == api.AskPeer && api.WriteLine(raw, welcome) == nil {
		d.answerPeer(rest, welcome.Leaving)
		return
	}
	if !admits(greeting, welcome) {
		_ = api.WriteLine(raw, welcome) // A client that has gone needs no answer.
		if greeting.Purpose == api.AskStop {
			d.leave()
			<-d.left
		}
		_ = raw.Close()
		return
	}
	conn := &connection{Conn: rest, daemon: d, greeting: greeting, workspace: supervisor.Workspace(greeting.Dir)}
	if greeting.Confinement != nil {
		conn.differences = confinementDifferences(d.self.Confinement, greetingProcess(greeting).Confinement)
	}
	if slices.Contains(welcome.Excess, securityModule) && !greeting.Forwarded {
		conn.differences = append(conn.differences, securityModule)
	}
	if api.WriteLine(raw, welcome) == nil {
		select {
		case l.admitted <- conn:
			return
		case <-l.closed:
		}
	}
	_ = conn.Close()
}

// welcome decides what becomes of a connection, and counts it if it is admitted. An
// idle daemon makes way for a newer client that asks. A daemon declines a client that is
// less confined, and all once a peer supersedes it, unless they insist. Otherwise it serves
// every client of its protocol.
func (d *daemon) welcome(greeting api.Greeting, raw net.Conn) api.Welcome {
	w := api.Welcome{
		Build: d.build, PID: os.Getpid(), Home: string(d.home), Started: d.started, Sessions: len(d.sup.Live()),
		Name: d.locks.name, PIDNamespace: d.self.Namespaces["pid"],
	}
	if greeting.Confinement != nil {
		view := sync.OnceValue(func() platform.PeerView { return platform.ViewPeer(raw) })
		w.Excess = excessConfinement(d.self, greetingProcess(greeting), view)
	}
	w.Declined = greeting.IfConfined != api.ServeAnyway && (len(w.Excess) > 0 || d.peers.superseded())
	if greeting.Purpose == "" {
		unwanted := (greeting.Replace && greeting.NewerThan(d.build)) || (w.Declined && greeting.IfConfined == api.MakeRoom)
		replaced := unwanted && w.Sessions == 0 && d.leaveIfIdle()
		if !replaced && greeting.Speaks() != d.build.Speaks() {
			w.Refusal, w.Declined = protocolRefusal(greeting.Build, w), false
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	w.Leaving, w.Clients, w.Goroutines = d.leaving, d.connections, runtime.NumGoroutine()
	if admits(greeting, w) {
		d.connections++
		d.lastAdmitted = time.Now()
	}
	return w
}

// admits reports whether the connection goes on to carry calls.
func admits(greeting api.Greeting, w api.Welcome) bool {
	return greeting.Purpose == "" && !w.Leaving && !w.Declined && w.Refusal == ""
}

// leaveIfIdle begins to leave unless a session is live or a call is under way. A client
// connects in order to make a call, so it first waits for that of the latest client.
func (d *daemon) leaveIfIdle() bool {
	d.mu.Lock()
	latest, connected := d.lastAdmitted, d.connections > 0
	d.mu.Unlock()
	if connected {
		time.Sleep(time.Until(latest.Add(firstCallPatience)))
	}
	return d.leaveIf(func() bool { return d.calls == 0 && (d.connections == 0 || d.lastAdmitted.Equal(latest)) })
}

// protocolRefusal words the way out for a client of another protocol.
func protocolRefusal(client api.Build, w api.Welcome) string {
	wayOut := "use the daemon's version (start this program again if it has been upgraded)"
	if client.NewerThan(w.Build) {
		wayOut = "wait until the daemon is idle, when it will be replaced"
	}
	return fmt.Sprintf("the daemon is Paddock %s with protocol %d, and this is %s with protocol %d: %s, or end the daemon and its sessions (%d live) with paddock daemon stop",
		w.Version, w.Speaks(), client.Version, client.Speaks(), wayOut, w.Sessions)
}

type connectionKey struct{}

// A connection is a client's, with the environment that its sessions start in.
type connection struct {
	net.Conn
	daemon    *daemon
	greeting  api.Greeting
	workspace string
	// differences name those between the client's confinement and the daemon's.
	differences []string
	peerLinks   peerLinks
	closeOnce   sync.Once

	// daemon.mu guards these.
	clients []*client
	closed  bool
}

func (c *connection) Close() error {
	c.closeOnce.Do(func() {
		go c.peerLinks.close() // A link that is being made would hold this up.
		d := c.daemon
		d.mu.Lock()
		defer d.mu.Unlock()
		c.closed = true
		for _, client := range c.clients {
			d.disconnectLocked(client)
		}
		d.connectionClosedLocked()
	})
	return c.Conn.Close()
}
