package platform

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/signals"

	"github.com/paddock/paddock/platform/internal/attributes"
	"github.com/paddock/paddock/platform/internal/keeper"
)

// A Tree is a program and all that descends from it. Its methods may be called
// from any goroutine but the one in Spec.Output, which may only Write.
type Tree struct {
	stdio
	pid          int
	status       int
	endedBy      signals.Signal
	outlived     bool
	orphanStatus int // It stays 0, because Windows has no orphans to adopt.
	shortfall    string
	exited       chan struct{}
	empty        chan struct{} // It is closed when no process is left.
	gone         chan struct{}

	mu         sync.RWMutex
	job        job // It is 0 once the tree is empty.
	suspended  members
	jobsByREPL map[int]*jobChain // They are keyed by the REPL's pid.
}

// Start starts a program as a new tree.
func (h *Host) Start(spec Spec) (*Tree, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	path, err := LookPath(spec.Argv[0], spec.Env, spec.Dir)
	if err != nil {
		return nil, err
	}
	if len(spec.Files) > 0 {
		return nil, errNoDescriptors
	}
	request, err := newRequest(path, spec)
	if err != nil {
		return nil, err
	}
	t := &Tree{exited: make(chan struct{}), empty: make(chan struct{}), gone: make(chan struct{}), jobsByREPL: map[int]*jobChain{}}
	var root member
	t.job, err = h.newTreeJob()
	if err == nil {
		err = t.open(h, spec)
	}
	if err == nil {
		root, err = t.launch(h, request, spec.Attributes.known())
	}
	if err != nil {
		t.job.close()
		t.close()
		return nil, explainExec(path, err)
	}
	t.pid = root.pid
	go t.follow(root)
	if spec.MemoryBytes > 0 {
		go t.watchMemory(spec.MemoryBytes, spec.OverMemory)
	}
	return t, nil
}

// launch has the keeper create the program, which is then in the host's job, and
// adds it to the tree's and gives it its attributes before its first instruction.
func (t *Tree) launch(h *Host, request keeper.Request, want Attributes) (root member, err error) {
	root.pid, err = t.keeper.ask(request.Encode(), h.startTimeout)
	if errors.Is(err, errNoKeeper) {
		h.abandon(t.keeper)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return root, startTimedOut(h.startTimeout)
	}
	if err != nil {
		return root, err
	}
	root.handle, err = windows.OpenProcess(memberAccess, false, uint32(root.pid))
	if err != nil {
		h.abandon(t.keeper)
		return root, fmt.Errorf("%w (OpenProcess: %w)", errOutsideJob, err)
	}
	if t.terminal != nil {
		t.terminal.started.Store(true)
	}
	if err := t.job.add(root.handle); err != nil {
		root.kill()
		closeHandles(root.handle)
		return root, fmt.Errorf("%w (%w)", errOutsideJob, err)
	}
	if len(want) > 0 {
		var differences Attributes
		differences, err = attributes.Give(root.pid, want)
		t.shortfall = describeShortfall(want, differences)
	}
	if err == nil {
		err = root.resume()
	}
	if err != nil {
		root.kill()
		closeHandles(root.handle)
	}
	return root, err
}

var errOutsideJob = errors.New("Windows refuses to put it in a job object") //nolint:staticcheck // Windows is a name.

func explainExec(path string, err error) error {
	if errors.Is(err, errOutsideJob) {
		return fmt.Errorf("%s was not run, because %w, and without one Paddock could not end all that it starts; "+
			"if it is from the Microsoft Store, install it from its makers' installer or archive instead, and put that first on PATH", path, err)
	}
	for _, refusal := range []error{
		windows.ERROR_BAD_EXE_FORMAT, windows.ERROR_BAD_FORMAT, windows.ERROR_EXE_MACHINE_TYPE_MISMATCH,
		windows.ERROR_ACCESS_DENIED, windows.ERROR_ELEVATION_REQUIRED,
	} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("%s is %w: %w", path, ErrNotExecutable, err)
		}
	}
	return err
}

// follow waits on process handles. A job's own notifications are documented as
// not guaranteed.
func (t *Tree) follow(root member) {
	root.await(windows.INFINITE)
	var code uint32
	_ = windows.GetExitCodeProcess(root.handle, &code) // It cannot fail with this handle.
	closeHandles(root.handle)
	t.status = int(int32(code))
	if windows.NTStatus(code) == windows.STATUS_CONTROL_C_EXIT {
		t.status, t.endedBy = 128+2, signals.Interrupt
	}
	list := t.job.members()
	t.outlived = len(list) > 0
	if t.outlived {
		// The reading goroutine may be held up by a slow consumer, which must not
		// delay the news that the tree is empty.
		go func() {
			t.Sync()
			close(t.exited)
		}()
	}
	for ; len(list) > 0; list = t.job.members() {
		for _, m := range list {
			if !m.await(windows.INFINITE) {
				time.Sleep(50 * time.Millisecond) // The process cannot be opened, so it is polled.
			}
		}
		list.close()
	}
	t.release()
	t.announceEmpty()
}

func (t *Tree) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job.kill() // This ends any process that was still being created.
	t.job.close()
	t.suspended.close()
	for _, n := range t.jobsByREPL {
		n.close()
	}
	t.job, t.suspended, t.jobsByREPL = 0, nil, nil
}

// members opens the tree's processes. The caller closes them.
func (t *Tree) members() members {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.job.members()
}
