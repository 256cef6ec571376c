package platform

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// Machine names this machine among those that may share a home.
func Machine() (string, error) { return os.Hostname() }

// BrowserArgv is the command that opens a URL.
func BrowserArgv(url string) []string {
	return []string{systemProgram("rundll32.exe"), "url.dll,FileProtocolHandler", url}
}

// MakePrivateDir creates dir if need be, and leaves it open to its owner alone,
// who must be this user. What is created in it inherits that.
func MakePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := CheckPrivateDir(dir); !errors.Is(err, errNotPrivate) {
		return err
	}
	text, err := ownerOnly("OICI")
	if err != nil {
		return err
	}
	security, err := windows.SecurityDescriptorFromString(text)
	if err != nil {
		return err
	}
	list, _, err := security.DACL()
	if err == nil {
		err = windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
			windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, list, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot make %s private: %w", dir, err)
	}
	return nil
}

var errNotPrivate = errors.New("is open to other users")

// CheckPrivateDir returns an error unless dir is open to this user alone. Like
// root on Unix, the system and its administrators do not count.
func CheckPrivateDir(dir string) error {
	user, err := ownUser()
	if err != nil {
		return err
	}
	trusted := func(sid *windows.SID) bool {
		return sid.Equals(user) || sid.IsWellKnown(windows.WinLocalSystemSid) || sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
			sid.IsWellKnown(windows.WinCreatorOwnerSid) || sid.IsWellKnown(windows.WinCreatorOwnerRightsSid)
	}
	security, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return &os.PathError{Op: "read the permissions of", Path: dir, Err: err}
	}
	if owner, _, _ := security.Owner(); owner == nil || !trusted(owner) {
		return fmt.Errorf("%s belongs to another user (%v)", dir, owner)
	}
	list, _, _ := security.DACL()
	if list == nil {
		return fmt.Errorf("%s %w (it has no access list)", dir, errNotPrivate)
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &entry); err != nil {
			return err
		}
		if sid := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); entry.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && !trusted(sid) {
			return fmt.Errorf("%s %w (%v)", dir, errNotPrivate, sid)
		}
	}
	return nil
}

// TryLock takes the lock at path, or returns nil if another process holds it.
// Closing the file, or dying, releases it.
func TryLock(path string) (*os.File, error) { return tryLock(path, windows.LOCKFILE_EXCLUSIVE_LOCK) }

// TrySharedLock is TryLock for a lock that several may hold, and that keeps out TryLock.
func TrySharedLock(path string) (*os.File, error) { return tryLock(path, 0) }

func tryLock(path string, mode uint32) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// A lock forbids reading its bytes, so it lies far beyond any content.
	if err := windows.LockFileEx(windows.Handle(file.Fd()), mode|windows.LOCKFILE_FAIL_IMMEDIATELY,
		0, 1, 0, &windows.Overlapped{Offset: 1 << 30}); err != nil {
		_ = file.Close()
		if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
			return nil, nil
		}
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return file, nil
}

// Detach starts argv so that it outlives this process, its console, its job and
// a client that kills this process's descendants. The warning, if any, says how
// it may not.
func Detach(argv, env []string, stdout, stderr *os.File) (warning string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	start := func(flags uint32) error {
		cmd := &exec.Cmd{Path: self, Args: append([]string{keeper.DetachName}, argv...), Env: env, Dir: systemProgram("")}
		if stdout != nil {
			cmd.Stdout = stdout
		}
		if stderr != nil {
			cmd.Stderr = stderr
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | flags}
		return cmd.Run()
	}
	err = start(windows.CREATE_BREAKAWAY_FROM_JOB)
	exit, ran := errors.AsType[*exec.ExitError](err)
	if !ran && errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		warning = "this program runs in a job that it may not leave, so the daemon and its sessions may end with the client; " +
			"to avoid that, start the daemon from a terminal first (paddock ls)"
		err = start(0)
		exit, ran = errors.AsType[*exec.ExitError](err)
	}
	if ran {
		return "", fmt.Errorf("cannot start %s: %w", argv[0], syscall.Errno(exit.ExitCode()))
	}
	return warning, err
}

// Seclude makes cmd start without this process's terminal, so that it gets no
// Ctrl-C from there and cannot ask questions on it.
func Seclude(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
