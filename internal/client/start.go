package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
)

// lockStart takes the lock for starting a daemon. It returns nil if another client has it.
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

// maxDaemonLog is the size beyond which a start sets the daemon's log aside.
const maxDaemonLog = 1 << 20

// start runs this program's file as a daemon, and returns once that listens. With beside,
// it does not wait for the daemons that run to leave.
func (l Local) start(ctx context.Context, beside bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if ProgramFile() == nil {
		return fmt.Errorf("this program's file %s has been removed: start the program again, or start a daemon with paddock ls", self)
	}
	path := l.daemonLog()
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
	argv := []string{self, "daemon", "serve"}
	if beside {
		argv = append(argv, "--beside")
	}
	warning, err := platform.Detach(argv, platform.MergeEnv(os.Environ(), "PADDOCK_HOME="+string(l.Home)), theirs, log)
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
		switch text := strings.TrimSpace(string(data)); text {
		case api.DaemonReady:
			return ctx.Err()
		case "":
			return fmt.Errorf("it ended at once: see %s", path)
		default:
			return errors.New(text)
		}
	case <-ctx.Done():
		return fmt.Errorf("%w: see %s", ctx.Err(), path)
	}
}
