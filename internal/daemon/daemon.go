// Package daemon serves package api: it owns the supervisor, and gives each
// operation its meaning, a file each.
//
// A connection is greeted (listener.go) and then carries calls (call.go). A call finds
// its session, or gets its REPL from package repls, and opens a handle on it
// (handle.go). It acts, waits (wait.go), and replies (reply.go) with a status and
// the part of the log that package reading selects. Its responder writes the frames
// (responder.go). Between calls, a client keeps its cursors and holds (client.go).
//
// A home has several daemons while the first is more confined than a later caller
// (confinement.go). They know each other (locks.go, peers.go, peer_requests.go), and
// each has a call about another's session carried out there (locate.go, forward.go).
//
// Locks are taken in this order: daemon.mu, the stack.Runner's, client.mu, a reading.Cursor's, and then
// those of package supervisor. None of them is held while a call waits.
package daemon

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/news"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// A daemon is the state that all calls share. Each operation is one of its methods.
type daemon struct {
	home     config.Home
	build    api.Build
	started  time.Time
	sup      *supervisor.Supervisor
	repls    *repls.Registry
	news     *news.Desk
	stacks   *stack.Runner
	settings settings
	audit    auditLog
	web      web
	self     process
	locks    *locks
	peers    peers
	listener *listener
	// leave ends ctx and the daemon, and left is closed when its sessions have gone.
	ctx   context.Context
	leave context.CancelFunc
	left  chan struct{}

	// mu guards who is here (presence.go).
	mu          sync.Mutex
	leaving     bool
	leavingIdle bool // It is leaving because it was idle, and takes no more calls.
	connections int
	calls       int
	callsEnded  uint64
	quiet       chan struct{} // gets a value when the last connection closes
	clients     map[string]*client
	// lastAdmitted is when the latest client was admitted for calls.
	lastAdmitted time.Time
}

// Serve runs the daemon until ctx ends, it is stopped, or it has been idle for
// long. It calls ready once it listens. With beside it joins the daemons that run, and
// otherwise it waits for them to leave. If one has started first and stays, Serve calls
// ready and returns. The process must start no children.
func Serve(ctx context.Context, home config.Home, build api.Build, beside bool, ready func()) error {
	dir, err := home.Run()
	if err != nil {
		return err
	}
	if err := errors.Join(platform.CheckProcessTable(), platform.MakePrivateDir(string(home)), platform.MakePrivateDir(dir)); err != nil {
		return err
	}
	locks, err := takeLocks(ctx, dir, beside)
	if errors.Is(err, errNotNeeded) {
		ready()
		return nil
	}
	if err != nil {
		return err
	}
	defer locks.release()

	ctx, leave := context.WithCancel(ctx)
	defer leave()
	d := &daemon{
		home: home, build: build, started: time.Now(), ctx: ctx, leave: leave, left: make(chan struct{}),
		self: ownProcess(), locks: locks, listener: newListener(),
		quiet: make(chan struct{}, 1), clients: map[string]*client{},
	}
	current, err := d.reload()
	if err != nil {
		return err
	}
	d.sup, err = supervisor.Open(supervisor.Options{
		Dir: home.Path("sessions"), Limits: current.limits(), MaskEnv: current.MaskEnv, Audit: d.audit.record, Adopt: true,
		Sharing: supervisor.Sharing{
			Name: locks.name, Runs: locks.runs, ReserveName: d.reserveName,
			Alone: func() bool { return len(locks.otherNames()) == 0 },
		},
	})
	if err != nil {
		return err
	}
	defer d.sup.Close()
	d.repls = repls.New(d.sup, home)
	d.stacks = stack.NewRunner(ctx, d.sup)
	d.news = news.NewDesk(func(info supervisor.Info) api.Status { return sessionStatus(info, info.Status) })
	if err := d.listenAt(locks.folder(locks.name)); err != nil {
		return err
	}
	d.joinPeers()
	server := &http.Server{
		Handler: d.routes(), Protocols: api.Protocols(),
		// A call whose input is stuck must leave room on its connection for others.
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 10_000, MaxReceiveBufferPerStream: 512 << 10, MaxReceiveBufferPerConnection: 4<<20 - 1},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, conn)
		},
	}
	go func() { _ = server.Serve(d.listener) }() // It ends when the listener is closed.
	log.Printf("version %s, pid %d: listening", build.Version, os.Getpid())
	ready()

	d.awaitEnd(ctx, locks.home)
	d.mu.Lock()
	d.leaving = true
	d.mu.Unlock()
	d.sup.Close()
	// Calls that waited on the sessions can now say how they ended.
	closing, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	d.awaitCalls(closing)
	_ = d.listener.Close()
	d.web.close()
	locks.release()
	close(d.left)
	log.Print("stopped")
	return server.Close()
}
