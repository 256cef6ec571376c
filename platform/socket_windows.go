package platform

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// pipeFile holds the name of the pipe. Pipes share one namespace among all users,
// so a name that could be predicted could be taken first.
const pipeFile = "daemon.pipe"

// Listen opens the named pipe that belongs to dir, for this user alone. The
// caller must hold a lock that proves any pipe already recorded there stale.
func Listen(dir string) (net.Listener, error) {
	security, err := ownerOnly("")
	if err != nil {
		return nil, err
	}
	if windows.GetCurrentProcessToken().IsElevated() {
		// Else the user's ordinary processes could run commands as administrator.
		security += "S:(ML;;NWNR;;;HI)"
	}
	name := randomPipeName()
	l, err := winio.ListenPipe(name, &winio.PipeConfig{SecurityDescriptor: security, InputBufferSize: pipeBytes, OutputBufferSize: pipeBytes})
	if err != nil {
		return nil, fmt.Errorf("cannot listen in %s: %w", dir, err)
	}
	if underWine() {
		// Wine connects a client to the instance with which winio reserves the name.
		if conn, err := winio.DialPipe(name, new(time.Second)); err == nil {
			_ = conn.Close()
		}
	}
	if err := os.WriteFile(filepath.Join(dir, pipeFile), []byte(name), 0o600); err != nil {
		_ = l.Close()
		return nil, fmt.Errorf("cannot listen in %s: %w", dir, err)
	}
	return l, nil
}

// Dial connects to the named pipe that belongs to dir, if this user serves it.
func Dial(ctx context.Context, dir string) (net.Conn, error) {
	name, err := os.ReadFile(filepath.Join(dir, pipeFile))
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(string(name), `\\.\pipe\`) { // The file is still being written.
		return nil, fmt.Errorf("%s names no pipe: %w", filepath.Join(dir, pipeFile), os.ErrNotExist)
	}
	conn, err := winio.DialPipeContext(ctx, string(name))
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return nil, fmt.Errorf("%w (a daemon started as administrator serves only such clients)", err)
	} else if err != nil {
		return nil, err
	}
	if err := checkServer(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// checkServer guards against a user who takes the name of a dead daemon's pipe.
func checkServer(conn net.Conn) error {
	user, err := ownUser()
	if err != nil {
		return err
	}
	handle := windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return fmt.Errorf("cannot tell who serves the pipe: %w", err)
	}
	if owner, _, _ := security.Owner(); owner == nil || !owner.Equals(user) {
		return fmt.Errorf("the pipe's other end belongs to another user (%v)", owner)
	}
	return nil
}
