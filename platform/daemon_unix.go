//go:build unix

package platform

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// DefaultHome is where Paddock keeps its files unless PADDOCK_HOME says otherwise.
func DefaultHome() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".paddock"), err
}

// FormerHomes yields the default homes of earlier releases that exist. It returns nil on
// an OS whose default has never changed, such as this one.
func FormerHomes() iter.Seq[string] { return nil }

// MakePrivateDir creates dir if need be, and leaves it open to its owner alone,
// who must be this user.
func MakePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := CheckPrivateDir(dir); !errors.Is(err, errNotPrivate) {
		return err
	}
	return os.Chmod(dir, 0o700)
}

var errNotPrivate = errors.New("is open to other users")

// CheckPrivateDir returns an error unless dir is open to this user alone.
func CheckPrivateDir(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user (uid %d)", dir, owner)
	}
	if info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s %w (mode %o)", dir, errNotPrivate, info.Mode().Perm())
	}
	return nil
}

// TryLock takes the lock at path, or returns nil if another process holds it.
// Closing the file, or dying, releases it.
func TryLock(path string) (*os.File, error) { return tryLock(path, syscall.LOCK_EX) }

// TrySharedLock is TryLock for a lock that several may hold, and that keeps out TryLock.
func TrySharedLock(path string) (*os.File, error) { return tryLock(path, syscall.LOCK_SH) }

func tryLock(path string, mode int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return file, nil
}

// Detach starts argv so that it outlives this process, its process group and a
// client that kills this process's descendants. The warning, if any, says how
// it may not.
func Detach(argv, env []string, stdout, stderr *os.File) (warning string, err error) {
	// A descriptor that we inherited would keep our caller waiting on its pipe.
	if dir, err := os.Open("/dev/fd"); err == nil {
		// On macOS, ReadDir would stat each entry and stop at the first kqueue.
		names, _ := dir.Readdirnames(0)
		for _, name := range names {
			if fd, _ := strconv.Atoi(name); fd > 2 {
				syscall.CloseOnExec(fd)
			}
		}
		_ = dir.Close()
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", `"$@" &`, "sh"}, argv...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", env, stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return "", cmd.Run()
}

// Seclude makes cmd start without this process's terminal, so that it gets no
// Ctrl-C from there and cannot ask questions on it.
func Seclude(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
