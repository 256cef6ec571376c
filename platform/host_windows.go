package platform

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// A Host starts trees. If this process dies, they end.
type Host struct {
	// Tests replace these.
	startTimeout time.Duration
	newTreeJob   func() (job, error)

	mu  sync.RWMutex
	job job // It holds every keeper and tree, and is 0 once the host is closed.
}

// NewHost returns a Host. Its argument matters on Linux only: here no process
// can be orphaned out of its job.
func NewHost(bool) (*Host, error) {
	j, err := newFatalJob()
	if err != nil {
		return nil, err
	}
	return &Host{job: j, startTimeout: startTimeout, newTreeJob: newJob}, nil
}

// Close kills the trees that are left, without waiting for them.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.job != 0 {
		h.job.kill()
		h.job.close()
		h.job = 0
	}
}

// Sweep has nothing to do here: Windows ends a Host's job when its owner dies.
func Sweep(...Tag) Result { return Result{} }

const (
	// orderTimeout bounds an order. A console stops answering while nobody reads
	// its output.
	orderTimeout = 5 * time.Second
	// resumeInterval is how often a silent keeper is resumed, in case it was suspended.
	// Windows does not announce a suspension.
	resumeInterval = 250 * time.Millisecond
)

type keeperProcess struct {
	process member
	control *os.File

	mu      sync.Mutex
	overdue int // This many answers were given up on, and may yet come.
}

// startKeeper starts a keeper on the pseudoconsole, or else on a console without
// a window, with std as its stdin, stdout and stderr.
func (h *Host) startKeeper(console windows.Handle, std [3]windows.Handle) (*keeperProcess, error) {
	const attributeJobList = 0x2000d
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	attributes, err := windows.NewProcThreadAttributeList(3)
	if err != nil {
		return nil, err
	}
	defer attributes.Delete()
	control, theirs, err := pipe(windows.PIPE_ACCESS_DUPLEX)
	if err != nil {
		return nil, err
	}
	// No console's host may start while the handles can be inherited. Other keepers may,
	// because each inherits only the handles in its own list.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	defer closeHandles(theirs)
	h.mu.RLock()
	defer h.mu.RUnlock()

	flags, inherited := uint32(windows.EXTENDED_STARTUPINFO_PRESENT|windows.CREATE_UNICODE_ENVIRONMENT), []windows.Handle{theirs}
	if console != 0 {
		// This attribute's value is the handle itself, not its address.
		err = attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *(*unsafe.Pointer)(unsafe.Pointer(&console)), unsafe.Sizeof(console))
	} else {
		flags, inherited = flags|windows.CREATE_NO_WINDOW, append(inherited, std[:]...)
	}
	for _, handle := range inherited {
		err = errors.Join(err, windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT))
		defer func() { _ = windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, 0) }()
	}
	err = errors.Join(err,
		attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, unsafe.Pointer(&inherited[0]), uintptr(len(inherited))*unsafe.Sizeof(theirs)),
		attributes.Update(attributeJobList, unsafe.Pointer(&h.job), unsafe.Sizeof(h.job)))
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	startup.Cb, startup.Flags = sizeOf(&startup), windows.STARTF_USESTDHANDLES
	startup.StdInput, startup.StdOutput, startup.StdErr = std[0], std[1], std[2]
	var created windows.ProcessInformation
	if h.job == 0 {
		err = errHostClosed
	} else if err == nil {
		err = windows.CreateProcess(windows.StringToUTF16Ptr(binary), windows.StringToUTF16Ptr(keeper.Name+" "+strconv.Itoa(int(theirs))),
			nil, nil, true, flags, nil, windows.StringToUTF16Ptr(systemProgram("")), &startup.StartupInfo, &created)
	}
	if err != nil {
		_ = control.Close()
		return nil, err
	}
	closeHandles(created.Thread)
	return &keeperProcess{process: member{pid: int(created.ProcessId), handle: created.Process}, control: control}, nil
}

// order has the keeper act on its console.
func (k *keeperProcess) order(kind keeper.Kind, value int) (int, error) {
	return k.ask(keeper.Event{Kind: kind, Value: value}.Encode(), orderTimeout)
}

var errNoKeeper = errors.New("its keeper does not answer")

// ask sends a message and returns the value of its answer. If the time runs out,
// the error is also os.ErrDeadlineExceeded.
func (k *keeperProcess) ask(message []byte, timeout time.Duration) (int, error) {
	deadline := time.Now().Add(timeout)
	k.mu.Lock()
	defer k.mu.Unlock()
	stopResuming := k.keepResuming()
	defer stopResuming()
	_ = k.control.SetDeadline(deadline)
	if _, err := k.control.Write(message); err != nil {
		return 0, fmt.Errorf("%w: %w", errNoKeeper, err)
	}
	var data [keeper.EventSize]byte
	k.overdue++
	for ; k.overdue > 0; k.overdue-- {
		if _, err := io.ReadFull(k.control, data[:]); err != nil {
			return 0, fmt.Errorf("%w: %w", errNoKeeper, err)
		}
	}
	event := keeper.DecodeEvent(data)
	if event.Kind == keeper.Failed {
		return 0, syscall.Errno(event.Value)
	}
	return event.Value, nil
}

// keepResuming resumes the keeper at every resumeInterval, until stop has returned.
func (k *keeperProcess) keepResuming() (stop func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(resumeInterval, func() {
		defer close(stopped)
		for {
			_ = k.process.resume()
			select {
			case <-done:
				return
			case <-time.After(resumeInterval):
			}
		}
	})
	return func() {
		close(done)
		if !timer.Stop() {
			<-stopped
		}
	}
}

// abandon ends a keeper whose start has failed, and the program if the keeper
// has created it. That program has not run, because only the owner resumes it.
func (h *Host) abandon(k *keeperProcess) {
	k.process.kill()
	keeperBorn, _ := k.process.times()
	h.mu.RLock()
	list := h.job.members()
	h.mu.RUnlock()
	defer list.close()
	for _, m := range list {
		// An older process may be the child of an earlier holder of the keeper's pid.
		if born, _ := m.times(); m.parent() == k.process.pid && born >= keeperBorn {
			m.kill()
		}
	}
}

func (k *keeperProcess) close() {
	_ = k.control.Close()
	_ = windows.TerminateProcess(k.process.handle, 0)
	k.mu.Lock() // An ask that is under way still uses the handle.
	defer k.mu.Unlock()
	closeHandles(k.process.handle)
	k.process.handle = 0
}
