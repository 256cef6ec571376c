package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/platform"
)

// connectPatience bounds the daemon's start, which may have to wait for its
// predecessor to end its sessions.
const connectPatience = 30 * time.Second

// A Local is the daemon of a home on this machine.
type Local struct {
	Home config.Home
	// Build describes this program.
	Build api.Build
	// File is this program's file as it was when the program started. A client replaces
	// an older daemon only while that file is in place, because only then would the
	// daemon that it starts be of its own build. If File is nil, it replaces none.
	File fs.FileInfo
	// Warn, if set, is told of a daemon that may not outlive its client.
	Warn func(string)
	// NoWeb makes the client refuse to ask for a URL, which would open a port.
	NoWeb bool
}

// ErrNoDaemon is the error of Status when no daemon runs.
var ErrNoDaemon = errors.New("no daemon is running")

// greet opens a connection and exchanges the first lines. Its error is ErrNoDaemon
// if none listens.
func (l Local) greet(ctx context.Context, dir string, greeting api.Greeting) (net.Conn, api.Welcome, error) {
	var welcome api.Welcome
	conn, err := platform.Dial(ctx, dir)
	if errors.Is(err, syscall.EPERM) {
		return nil, welcome, fmt.Errorf("a sandbox forbids connecting to the daemon (%w): allow it Unix sockets, or run Paddock outside it, as an MCP server does", err)
	}
	if err != nil {
		return nil, welcome, errors.Join(ErrNoDaemon, err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var rest net.Conn
	err = api.WriteLine(conn, greeting)
	if err == nil {
		rest, err = api.ReadLine(conn, &welcome)
	}
	if err != nil {
		_ = conn.Close()
		if ctx.Err() != nil {
			return nil, welcome, fmt.Errorf("the daemon does not answer (see %s): %w", l.daemonLog(), ctx.Err())
		}
		return nil, welcome, errors.Join(ErrNoDaemon, err) // It has just gone.
	}
	if own := greeting.Confinement; own != nil && welcome.PIDNamespace != 0 && welcome.PIDNamespace != own.Namespaces["pid"] {
		welcome.PID = platform.ViewPeer(conn).PID // The daemon's own number means another process here.
	}
	return rest, welcome, nil
}

// newGreeting describes this process.
func (l Local) newGreeting(purpose string) api.Greeting {
	return api.Greeting{
		Build: l.Build, Purpose: purpose, Attributes: platform.OwnAttributes(),
		Confinement: new(api.Confinement(platform.OwnConfinement())), IfConfined: api.Decline,
	}
}

// daemonLog is the path of the log that all daemons of the home write to.
func (l Local) daemonLog() string {
	dir, _ := l.Home.Run() // No daemon is greeted or started if this fails.
	return filepath.Join(dir, api.DaemonLog)
}

// ask greets the daemon at dir for a purpose other than calls, and waits until that is done.
func (l Local) ask(ctx context.Context, dir, purpose string) (api.Welcome, error) {
	timed, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	conn, welcome, err := l.greet(timed, dir, l.newGreeting(purpose))
	if err != nil {
		return welcome, err
	}
	defer conn.Close()
	if purpose != api.AskStop { // A stop lasts as long as its services' shutdowns, one after another.
		ctx = timed
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, _ = io.Copy(io.Discard, conn) // The daemon closes the connection when it is done.
	return welcome, ctx.Err()
}

// Connect returns a connection that is ready for HTTP/2, and the build of the daemon
// at its other end. Its sessions start with this process's environment and directory.
// Connect starts a daemon if none runs, if the one that runs is older and idle, or if all
// are more confined than this process.
func (l Local) Connect(ctx context.Context) (net.Conn, api.Build, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	run, err := l.Home.Run()
	if err != nil {
		return nil, api.Build{}, err
	}
	greeting := l.newGreeting("")
	greeting.Env = os.Environ()
	greeting.Dir, err = os.Getwd()
	if err != nil {
		return nil, api.Build{}, fmt.Errorf("cannot tell the current directory (has it been deleted?): %w", err)
	}
	// Of the clients that race, only the holder of this lock starts a daemon.
	var lock *os.File
	defer func() { _ = lock.Close() }()
	started := false
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		greeting.Replace = !started && l.fileIsInPlace()
		found, err := l.search(ctx, run, greeting)
		beside, full := found.declined > 0, found.declined >= daemonLimit(platform.Confinement(*greeting.Confinement))
		switch {
		case err != nil || found.conn != nil:
			return found.conn, found.build, err
		case found.leaving:
			// Another can start once it has gone.
		case lock == nil && l.Home.IsFormer():
			// Its daemon has gone or is going, and the next belongs in the new home.
			l.Home, err = config.FindHome()
			if err == nil {
				run, err = l.Home.Run()
			}
			if err != nil {
				return nil, api.Build{}, err
			}
		case lock == nil:
			lock, err = l.lockStart()
			switch {
			case err != nil && beside:
				greeting.IfConfined = api.ServeAnyway
			case err != nil:
				return nil, api.Build{}, fmt.Errorf("cannot use PADDOCK_HOME: %w", err)
			case lock != nil:
				continue // The last holder may have started a daemon since the greeting.
			}
		case full && greeting.IfConfined == api.Decline:
			greeting.IfConfined = api.MakeRoom
		case full || (beside && started):
			// A confined daemon is better than none, and its replies say what differs.
			greeting.IfConfined = api.ServeAnyway
		default:
			if err := l.start(ctx, beside); err != nil && !beside {
				return nil, api.Build{}, fmt.Errorf("cannot start the daemon: %w", err)
			} else if err != nil && l.Warn != nil {
				l.Warn(fmt.Sprintf("using a daemon that is more confined than this caller, because another cannot start: %v", err))
			}
			started, greeting.IfConfined = true, api.Decline
			continue
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, api.Build{}, fmt.Errorf("cannot reach the daemon: %w", ctx.Err())
		}
	}
}

// greetForCalls returns a connection that the daemon has admitted. It returns neither
// a connection nor an error if the daemon is leaving or declines.
//
// A daemon of the first release leaves for any other version if it is idle, and
// refuses it if it is busy. Its wire is protocol 1, so it is greeted under its own
// version whenever it is to stay.
func (l Local) greetForCalls(ctx context.Context, dir string, greeting api.Greeting) (net.Conn, api.Welcome, error) {
	posesFor := func(daemon api.Welcome) bool { return daemon.IsFirstRelease() && daemon.Speaks() == l.Build.Speaks() }
	if !greeting.Replace {
		status, err := l.ask(ctx, dir, api.AskStatus)
		if err != nil {
			return nil, status, err
		}
		if posesFor(status) {
			greeting.Version = status.Version
		}
	}
	conn, welcome, err := l.greet(ctx, dir, greeting)
	if err == nil && welcome.Refusal != "" && posesFor(welcome) {
		_ = conn.Close()
		greeting.Version = welcome.Version
		conn, welcome, err = l.greet(ctx, dir, greeting)
	}
	switch {
	case err != nil:
		return nil, welcome, err
	case welcome.Leaving || welcome.Declined:
		_ = conn.Close()
		return nil, welcome, nil
	case welcome.Refusal != "":
		_ = conn.Close()
		return nil, welcome, errors.New(welcome.Refusal)
	}
	return conn, welcome, nil
}

// fileIsInPlace reports whether this program's file is still the one that it started from.
func (l Local) fileIsInPlace() bool {
	now := ProgramFile()
	return l.File != nil && now != nil && now.Size() == l.File.Size() && now.ModTime().Equal(l.File.ModTime())
}

// ProgramFile describes the file that a daemon would be started from now. It returns
// nil if that file has gone.
func ProgramFile() fs.FileInfo {
	path, err := os.Executable()
	if err != nil {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}
