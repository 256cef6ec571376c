package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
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
	Home    config.Home
	Version string
	// Warn, if set, is told of a daemon that may not outlive its client.
	Warn func(string)
	// NoWeb makes the client refuse to ask for a URL, which would open a port.
	NoWeb bool
}

// ErrNoDaemon is the error of Status when no daemon runs.
var ErrNoDaemon = errors.New("no daemon is running")

// greet opens a connection, if a daemon listens.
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
	greeting.Version = l.Version
	var rest net.Conn
	if err = api.WriteLine(conn, greeting); err == nil {
		rest, err = api.ReadLine(conn, &welcome)
	}
	if err != nil {
		_ = conn.Close()
		if ctx.Err() != nil {
			return nil, welcome, fmt.Errorf("the daemon does not answer (see %s): %w", filepath.Join(dir, api.DaemonLog), ctx.Err())
		}
		return nil, welcome, errors.Join(ErrNoDaemon, err) // it has just gone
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
	conn, welcome, err := l.greet(ctx, api.Greeting{Purpose: purpose})
	if err != nil {
		return welcome, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, _ = io.Copy(io.Discard, conn) // it closes when it is done
	return welcome, ctx.Err()
}

// Connect returns a connection that is ready for HTTP/2, and whose sessions start
// with this process's environment and directory. It starts a daemon if need be.
func (l Local) Connect(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the current directory (has it been deleted?): %w", err)
	}
	// Of the clients that race, only the holder of this lock starts a daemon.
	var lock *os.File
	defer func() { _ = lock.Close() }()
	started := false
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		conn, welcome, err := l.greet(ctx, api.Greeting{Env: os.Environ(), Dir: dir})
		if err == nil && !welcome.Leaving && welcome.Refusal == "" {
			return conn, nil
		} else if err == nil {
			_ = conn.Close()
		}
		switch {
		case welcome.Refusal != "":
			return nil, errors.New(welcome.Refusal)
		case err == nil && started && welcome.Version != l.Version:
			return nil, fmt.Errorf("this is Paddock %s, and its file has since been replaced by %s: start this program again", l.Version, welcome.Version)
		case err != nil && !errors.Is(err, ErrNoDaemon):
			return nil, err
		case err != nil && lock != nil:
			if err := l.start(ctx); err != nil {
				return nil, fmt.Errorf("cannot start the daemon: %w", err)
			}
			started = true
			continue
		case err != nil:
			if lock, err = l.lockStart(); err != nil {
				return nil, fmt.Errorf("cannot use PADDOCK_HOME: %w", err)
			} else if lock != nil {
				continue // the last holder may have started one since we looked
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("cannot reach the daemon: %w", ctx.Err())
		}
	}
}

func (l Local) lockStart() (*os.File, error) {
	dir, err := l.Home.Run()
	if err == nil {
		err = platform.MakePrivateDir(string(l.Home))
	}
	if err == nil {
		err = platform.MakePrivateDir(dir)
	}
	if err != nil {
		return nil, err
	}
	return platform.TryLock(filepath.Join(dir, "start.lock"))
}

const maxDaemonLog = 1 << 20

func (l Local) start(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, _ := l.Home.Run() // lockStart has checked
	path := filepath.Join(dir, api.DaemonLog)
	if info, err := os.Stat(path); err == nil && info.Size() > maxDaemonLog {
		_ = os.Rename(path, path+".old")
	}
	log, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	ours, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ours.Close()
	warning, err := platform.Detach([]string{self, "daemon", "serve"}, platform.MergeEnv(os.Environ(), "PADDOCK_HOME="+string(l.Home)), theirs, log)
	_ = theirs.Close()
	if err != nil {
		return err
	}
	if warning != "" && l.Warn != nil {
		l.Warn(warning)
	}
	said := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(ours)
		said <- data
	}()
	select {
	case data := <-said:
		if text := strings.TrimSpace(string(data)); text == "" {
			return fmt.Errorf("it ended at once: see %s", path)
		} else if text != api.DaemonReady {
			return errors.New(text)
		}
		return ctx.Err()
	case <-ctx.Done():
		return fmt.Errorf("%w: see %s", ctx.Err(), path)
	}
}
