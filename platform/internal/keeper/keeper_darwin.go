package keeper

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/attributes"
	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/platform/internal/trace"
)

// Traces says whether the keeper alone knows which processes are in its tree.
const Traces = true

// descriptorFolder lists this process's descriptors.
const descriptorFolder = "/dev/fd"

// censusFD is the socket on which the owner asks for the tree's members.
const censusFD = 5

// A tree is traced through the process table, because macOS has no subreaper.
type tree struct {
	forks *proc.Watcher

	mu      sync.Mutex
	changed sync.Cond
	tracer  *trace.Tracer // It is nil while the keeper is idle.
	members []trace.Member
}

func (t *tree) prepare() (err error) {
	syscall.CloseOnExec(censusFD)
	t.changed.L = &t.mu
	t.forks, err = proc.NewWatcher()
	if err == nil {
		go t.follow()
		go trace.ServeCensus(os.NewFile(censusFD, "census"), t.answer)
	}
	return err
}

func (t *tree) start(r Request, files []int) (int, attributes.Set, error) {
	pid, differences, err := fork(r, files)
	if err != nil {
		return 0, nil, err
	}
	root := readRoot(pid, r.Job)
	t.mu.Lock()
	t.tracer, t.members = trace.New(trace.Kernel(r.Tag), root.Start), []trace.Member{root}
	t.tracer.Include(root)
	t.mu.Unlock()
	t.forks.Wake()
	return pid, differences, nil
}

// readRoot reads the program, whose pid is its own until this process reaps it.
func readRoot(pid int, job bool) trace.Member {
	session := pid
	if job {
		session = os.Getpid()
	}
	// For a moment in its exit, a process is listed neither as alive nor as a zombie.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(time.Millisecond) {
		if root, found := trace.Root(pid, session); found || time.Now().After(deadline) {
			return root
		}
	}
}

// answer reads the table again and returns the members. If that fails, the last ones stand.
func (t *tree) answer(query trace.Query) []trace.Member {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tracer == nil {
		return nil
	}
	var members []trace.Member
	var err error
	if query.REPL == 0 {
		members, err = t.tracer.Update()
	} else {
		members, err = t.tracer.BeginScope(int(query.REPL), query.Scope)
	}
	if err == nil {
		t.members = members
	}
	if len(t.members) == 0 {
		t.tracer = nil
		t.changed.Broadcast()
	}
	return t.members
}

func (t *tree) update() []trace.Member { return t.answer(trace.Query{}) }

// follow looks again whenever a member forks, calls exec or exits.
func (t *tree) follow() {
	for {
		var ids []proc.ID
		for _, m := range t.update() {
			ids = append(ids, m.ID)
		}
		t.forks.Wait(ids)
		time.Sleep(2 * time.Millisecond) // Without a pause, a build would keep the keeper busy.
	}
}

func (t *tree) empty() bool { return childless(nil) && len(t.update()) == 0 }

// awaitEmpty learns no orphan's status, because launchd reaps them.
func (t *tree) awaitEmpty(func(syscall.WaitStatus)) {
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
