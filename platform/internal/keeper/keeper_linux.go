package keeper

import (
	"errors"
	"os"
	"syscall"

	"github.com/paddock/paddock/platform/internal/proc"
)

// Traces says whether the keeper alone knows which processes are in its tree.
const Traces = false

// A tree needs no state here: the kernel keeps every descendant below a subreaper.
type tree struct{}

func (*tree) prepare() error {
	_ = os.WriteFile("/proc/self/comm", []byte(Name), 0) // Otherwise ps shows "exe".
	return proc.Adopt()
}

// start tags the program before its first instruction, by way of inheritance.
func (*tree) start(r Request, files []int) (int, error) {
	own, _ := proc.Tag(0)
	if proc.SetTag(0, r.Tag) == nil {
		defer func() { _ = proc.SetTag(0, own) }()
	}
	return forkExec(r, files)
}

func (*tree) empty() bool { return childless() }

func (*tree) awaitEmpty() {
	for {
		if _, err := syscall.Wait4(-1, nil, 0, nil); errors.Is(err, syscall.ECHILD) {
			return
		}
	}
}

func (*tree) kill() {
	proc.Walk(syscall.Getpid(), func(p proc.Process) { _ = p.Signal(syscall.SIGKILL) })
}
