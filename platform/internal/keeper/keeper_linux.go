package keeper

import (
	"errors"
	"os"
	"syscall"
	"unsafe"

	"github.com/paddock/paddock/platform/internal/attributes"
	"github.com/paddock/paddock/platform/internal/proc"
)

// Traces says whether the keeper alone knows which processes are in its tree.
const Traces = false

// descriptorFolder lists this process's descriptors.
const descriptorFolder = "/proc/self/fd"

// A tree needs no state here: the kernel keeps every descendant below a subreaper.
type tree struct{}

func (*tree) prepare() error {
	_ = os.WriteFile("/proc/self/comm", []byte(Name), 0) // Otherwise ps shows "exe".
	return proc.Adopt()
}

// start tags the program before its first instruction, by way of inheritance.
func (*tree) start(r Request, files []int) (int, attributes.Set, error) {
	own, _ := proc.Tag(0)
	if proc.SetTag(0, r.Tag) == nil {
		defer func() { _ = proc.SetTag(0, own) }()
	}
	return fork(r, files)
}

func (*tree) empty() bool { return childless(nil) }

func (*tree) awaitEmpty(ended func(syscall.WaitStatus)) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if err == nil {
			ended(status)
		}
	}
}

func (*tree) kill() {
	proc.Walk(syscall.Getpid(), func(p proc.Process) { _ = p.Signal(syscall.SIGKILL) })
}

// OwnBinary returns the path of this program, which still works once an upgrade has replaced its file.
func OwnBinary() (string, error) { return "/proc/self/exe", nil }

// prepareExec returns a function that becomes the program without allocating memory, and
// returns only if that fails.
func prepareExec(r Request) func() syscall.Errno {
	// A Request's strings hold no NUL.
	path, _ := syscall.BytePtrFromString(r.Path)
	argv, _ := syscall.SlicePtrFromStrings(r.Argv)
	env, _ := syscall.SlicePtrFromStrings(r.Env)
	return func() syscall.Errno {
		_, _, errno := syscall.RawSyscall(syscall.SYS_EXECVE,
			uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(&argv[0])), uintptr(unsafe.Pointer(&env[0])))
		return errno
	}
}
