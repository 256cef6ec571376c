// Package daemon serves package api: it owns the supervisor, and gives each
// operation its meaning, a file each.
//
// A connection is greeted (listener.go) and then carries calls (call.go). A call finds
// its session, or gets its REPL from package repls, and opens a handle on it
// (handle.go). It acts, waits (wait.go), and replies (reply.go) with a status and
// the part of the log that package reading selects. Its responder writes the frames
// (responder.go). Between calls, a client keeps its cursors and holds (client.go).
//
// Locks are taken in this order: daemon.mu, client.mu, a reading.Cursor's, and then
// those of package supervisor. None of them is held while a call waits.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// lockPatience is how long a predecessor may take to leave.
const lockPatience = 20 * time.Second

// A daemon is the state that all calls share. Each operation is one of its methods.
type daemon struct {
	home     config.Home
	build    api.Build
	started  time.Time
	sup      *supervisor.Supervisor
	repls    *repls.Registry
	settings settings
	audit    auditLog
	web      web
	// leave ends the daemon, and left is closed when its sessions have gone.
	leave context.CancelFunc
	left  chan struct{}

	// mu guards who is here (presence.go).
	mu          sync.Mutex
	leaving     bool
	connections int
	calls       int
	quiet       chan struct{} // gets a value when the last connection closes
	clients     map[string]*client
	// lastAdmitted is when the latest client was admitted for calls.
	lastAdmitted time.Time
}

// Serve runs the daemon until ctx ends, it is stopped, or it has been idle for
// long. It calls ready once it listens. The process must start no children.
func Serve(ctx context.Context, home config.Home, build api.Build, ready func()) error {
	dir, err := home.Run()
	if err != nil {
		return err
	}
	if err := errors.Join(platform.MakePrivateDir(string(home)), platform.MakePrivateDir(dir)); err != nil {
		return err
	}
	lock, err := takeLock(ctx, filepath.Join(dir, "daemon.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()

	ctx, leave := context.WithCancel(ctx)
	defer leave()
	d := &daemon{
		home: home, build: build, started: time.Now(), leave: leave, left: make(chan struct{}),
		quiet: make(chan struct{}, 1), clients: map[string]*client{},
	}
	current, err := d.reload()
	if err != nil {
		return err
	}
	d.sup, err = supervisor.Open(supervisor.Options{
		Dir: home.Path("sessions"), Limits: current.limits(), MaskEnv: current.MaskEnv, Audit: d.audit.record, Adopt: true,
	})
	if err != nil {
		return err
	}
	defer d.sup.Close()
	d.repls = repls.New(d.sup, home)
	socket, err := platform.Listen(dir)
	if err != nil {
		return err
	}
	listener := d.listen(socket)
	server := &http.Server{
		Handler: d.routes(), Protocols: api.Protocols(),
		// A call whose input is stuck must leave room on its connection for others.
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 10_000, MaxReceiveBufferPerStream: 512 << 10, MaxReceiveBufferPerConnection: 4<<20 - 1},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, conn)
		},
	}
	go func() { _ = server.Serve(listener) }() // It ends when the listener is closed.
	log.Printf("version %s, pid %d: listening", build.Version, os.Getpid())
	ready()

	d.awaitEnd(ctx, lock)
	d.mu.Lock()
	d.leaving = true
	d.mu.Unlock()
	d.sup.Close()
	// Calls that waited on the sessions can now say how they ended.
	closing, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	d.awaitCalls(closing)
	_ = listener.Close()
	d.web.close()
	_ = lock.Close()
	close(d.left)
	log.Print("stopped")
	return server.Close()
}

// takeLock waits for the lock that only one daemon of a home can hold.
func takeLock(ctx context.Context, path string) (*os.File, error) {
	for deadline := time.Now().Add(lockPatience); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if lock, err := platform.TryLock(path); lock != nil || err != nil {
			return lock, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another daemon holds %s: end it with paddock daemon stop, or by the pid in %s beside it", path, api.DaemonLog)
		}
	}
	return nil, ctx.Err()
}
