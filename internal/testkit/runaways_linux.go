package testkit

import (
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

// The steps that need to know their thread run on the main one.
func init() { runtime.LockOSThread() }

// NewRunaways prepares eleven kinds of child.
func NewRunaways(t testing.TB) Runaways {
	return runawaysOf(t, []runawayKind{
		{"background", "% &", "", "sleep"},
		{"nohup", "nohup % >/dev/null 2>&1 &", "", "sleep"},
		{"setsid", "setsid % &", "", "sleep"},
		{"double-fork", "(setsid % &)", "", "sleep"},
		{"empty-environment", "(env -i setsid % &)", "", "sleep"},
		{"deaf-background", "% &", "deaf", "sleep"},
		{"stopped", "setsid % &", "", "stop"},
		{"fork-chain", "% &", "deaf", "chain"},
		{"child-of-thread", "% &", "from-thread", "sleep"},
		{"main-thread-exited", "setsid % &", "", "exit-thread"},
		{"deaf-foreground", "%", "deaf", "sleep"},
	})
}

func runKernelStep(step string, rest []string) {
	switch step {
	case "from-thread":
		go func() {
			runtime.LockOSThread()
			argv := Helper(rest...)
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			_ = cmd.Run()
		}()
		time.Sleep(helperLife)
	case "exit-thread":
		_, _, _ = syscall.Syscall(syscall.SYS_EXIT, 0, 0, 0)
	case "chain":
		chain()
	default:
		panic("unknown step " + step)
	}
}

// chain becomes a new process in a new session every millisecond, for about a
// minute. After a fork Go's runtime is gone, so it makes raw calls only.
//
//go:norace
//go:nocheckptr
func chain() {
	pause := syscall.Timespec{Nsec: 1e6}
	for range 40_000 {
		if pid, _, errno := syscall.RawSyscall6(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD), 0, 0, 0, 0, 0); pid != 0 || errno != 0 {
			break
		}
		_, _, _ = syscall.RawSyscall6(syscall.SYS_SETSID, 0, 0, 0, 0, 0, 0)
		_, _, _ = syscall.RawSyscall6(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pause)), 0, 0, 0, 0, 0)
	}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
}
