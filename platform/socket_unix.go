//go:build unix

package platform

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "daemon.sock"
	// maxSocketPath is the shortest sun_path, macOS's, less its NUL.
	maxSocketPath = 103
)

// Listen opens the socket that belongs to dir, for this user alone. The caller
// must hold a lock that proves any socket already there stale.
func Listen(dir string) (net.Listener, error) {
	var l *net.UnixListener
	err := withSocketPath(dir, func(path string) (err error) {
		_ = os.Remove(path)
		l, err = net.ListenUnix("unix", &net.UnixAddr{Name: path})
		if err != nil {
			return err
		}
		// By the time we close, the path may be another daemon's.
		l.SetUnlinkOnClose(false)
		return os.Chmod(path, 0o600)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot listen in %s: %w", dir, err)
	}
	return ownerListener{l}, nil
}

// Dial connects to the socket that belongs to dir, if this user serves it.
func Dial(ctx context.Context, dir string) (conn net.Conn, err error) {
	err = withSocketPath(dir, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := checkPeer(conn.(*net.UnixConn)); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// withSocketPath reaches a socket whose path is too long through a link.
func withSocketPath(dir string, use func(path string) error) error {
	if path := filepath.Join(dir, socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "paddock") // TMPDIR may be long too.
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	link := filepath.Join(short, "home")
	if err := os.Symlink(dir, link); err != nil {
		return err
	}
	return use(filepath.Join(link, socketName))
}

type ownerListener struct{ *net.UnixListener }

func (l ownerListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if checkPeer(conn) == nil {
			return conn, nil
		}
		_ = conn.Close()
	}
}

func checkPeer(conn *net.UnixConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	var peerErr error
	if err := errors.Join(raw.Control(func(fd uintptr) { uid, peerErr = peerUser(int(fd)) }), peerErr); err != nil {
		return err
	}
	if uid != os.Geteuid() {
		return fmt.Errorf("the socket's other end belongs to another user (uid %d)", uid)
	}
	return nil
}
