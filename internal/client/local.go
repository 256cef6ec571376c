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
func (l Local) greet(ctx context.Context, greeting api.Greeting) (net.Conn, api.Welcome, error) {
	var welcome api.Welcome
	dir, err := l.Home.Run()
	if err != nil {
		return nil, welcome, err
	}
	conn, err := platform.Dial(ctx, dir)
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
			return nil, welcome, fmt.Errorf("the daemon does not answer (see %s): %w", filepath.Join(dir, api.DaemonLog), ctx.Err())
		}
		return nil, welcome, errors.Join(ErrNoDaemon, err) // It has just gone.
	}
	return rest, welcome, nil
}

// Status describes the daemon without starting one.
func (l Local) Status(ctx context.Context) (api.Welcome, error) { return l.ask(ctx, api.AskStatus) }

// Stop ends every session and the daemon, and returns when they have gone.
func (l Local) Stop(ctx context.Context) (api.Welcome, error) { return l.ask(ctx, api.AskStop) }

func (l Local) ask(ctx context.Context, purpose string) (api.Welcome, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	conn, welcome, err := l.greet(ctx, api.Greeting{Build: l.Build, Purpose: purpose})
	if err != nil {
		return welcome, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, _ = io.Copy(io.Discard, conn) // The daemon closes the connection when it is done.
	return welcome, ctx.Err()
}

// Connect returns a connection that is ready for HTTP/2, and the build of the daemon
// at its other end. Its sessions start with this process's environment and directory.
// Connect starts a daemon if none runs, or if the one that runs is older and idle.
func (l Local) Connect(ctx context.Context) (net.Conn, api.Build, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	dir, err := os.Getwd()
	if err != nil {
		return nil, api.Build{}, fmt.Errorf("cannot tell the current directory (has it been deleted?): %w", err)
	}
	// Of the clients that race, only the holder of this lock starts a daemon.
	var lock *os.File
	defer func() { _ = lock.Close() }()
	started := false
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		greeting := api.Greeting{Build: l.Build, Replace: !started && l.fileIsInPlace(), Env: os.Environ(), Dir: dir, Attributes: platform.OwnAttributes()}
		conn, welcome, err := l.greetForCalls(ctx, greeting)
		switch {
		case conn != nil:
			return conn, welcome.Build, nil
		case err == nil:
			// The daemon is leaving, and another can start once it has gone.
		case !errors.Is(err, ErrNoDaemon):
			return nil, api.Build{}, err
		case lock != nil:
			if err := l.start(ctx); err != nil {
				return nil, api.Build{}, fmt.Errorf("cannot start the daemon: %w", err)
			}
			started = true
			continue
		default:
			lock, err = l.lockStart()
			if err != nil {
				return nil, api.Build{}, fmt.Errorf("cannot use PADDOCK_HOME: %w", err)
			}
			if lock != nil {
				continue // The last holder may have started a daemon since the greeting.
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, api.Build{}, fmt.Errorf("cannot reach the daemon: %w", ctx.Err())
		}
	}
}

// greetForCalls returns a connection that the daemon has admitted. It returns neither
// a connection nor an error if the daemon is leaving.
//
// A daemon of the first release leaves for any other version if it is idle, and
// refuses it if it is busy. Its wire is protocol 1, so it is greeted under its own
// version whenever it is to stay.
func (l Local) greetForCalls(ctx context.Context, greeting api.Greeting) (net.Conn, api.Welcome, error) {
	posesFor := func(daemon api.Welcome) bool { return daemon.IsFirstRelease() && daemon.Speaks() == l.Build.Speaks() }
	if !greeting.Replace {
		status, err := l.Status(ctx)
		if err != nil {
			return nil, status, err
		}
		if posesFor(status) {
			greeting.Version = status.Version
		}
	}
	conn, welcome, err := l.greet(ctx, greeting)
	if err == nil && welcome.Refusal != "" && posesFor(welcome) {
		_ = conn.Close()
		greeting.Version = welcome.Version
		conn, welcome, err = l.greet(ctx, greeting)
	}
	switch {
	case err != nil:
		return nil, welcome, err
	case welcome.Leaving:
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
