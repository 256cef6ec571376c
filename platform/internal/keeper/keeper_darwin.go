package keeper

import (
	"errors"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/attributes"
	"github.com/paddock/paddock/platform/internal/proc"
)

// Traces says whether the keeper alone knows which processes are in its tree.
const Traces = true

// descriptorFolder lists this process's descriptors.
const descriptorFolder = "/dev/fd"

// A tree is traced through the process table, because macOS has no subreaper.
type tree struct {
	forks *proc.Watcher

	mu      sync.Mutex
	changed sync.Cond
	tracer  *proc.Tracer // It is nil while the keeper is idle.
	members []proc.Process
}

func (t *tree) prepare() (err error) {
	syscall.CloseOnExec(censusFD)
	t.changed.L = &t.mu
	t.forks, err = proc.NewWatcher()
	if err == nil {
		go t.trace()
		go t.answerCensus()
	}
	return err
}

func (t *tree) start(r Request, files []int) (int, attributes.Set, error) {
	pid, differences, err := fork(r, files)
	if err != nil {
		return 0, nil, err
	}
	root, ok := proc.Read(pid) // It is our child, so the pid is its own until we reap it.
	if !ok {
		root.ID = proc.ID{PID: pid}
	}
	t.mu.Lock()
	t.tracer = proc.NewTracer(root.ID, func(pid int) bool { return proc.Tagged(pid, r.Tag) })
	t.mu.Unlock()
	t.forks.Wake()
	return pid, differences, nil
}

// update takes a new snapshot. If that fails, the last one stands.
func (t *tree) update() []proc.Process {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer == nil {
		return nil
	}
	if table, err := proc.Table(); err == nil {
		// The keeper shares its session with a Job, but is no member.
		table = slices.DeleteFunc(table, func(p proc.Process) bool { return p.PID == os.Getpid() })
		t.members = t.tracer.Update(table)
		if len(t.members) == 0 {
			t.tracer = nil
			t.changed.Broadcast()
		}
	}
	return t.members
}

// trace looks again whenever a member forks or exits.
func (t *tree) trace() {
	for {
		t.forks.Wait(t.update())
		time.Sleep(2 * time.Millisecond) // Without a pause, a build would keep the keeper busy.
	}
}

func (t *tree) answerCensus() {
	census := os.NewFile(censusFD, "census")
	for {
		if _, err := census.Read(make([]byte, 1)); err != nil {
			return
		}
		_, _ = census.Write(encodeCensus(t.update()))
	}
}

func (t *tree) empty() bool { return childless() && len(t.update()) == 0 }

func (t *tree) awaitEmpty() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.tracer != nil {
		t.changed.Wait()
	}
}

func (t *tree) kill() {
	for _, p := range t.update() {
		_ = p.Signal(syscall.SIGKILL)
	}
}

// OwnBinary returns the path of this program.
func OwnBinary() (string, error) { return os.Executable() }

// prepareExec returns a function that becomes the program, and returns only if that fails.
func prepareExec(r Request) func() syscall.Errno {
	return func() syscall.Errno {
		errno, _ := errors.AsType[syscall.Errno](syscall.Exec(r.Path, r.Argv, r.Env))
		return errno
	}
}
