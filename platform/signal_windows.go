package platform

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/platform/internal/keeper"
	"github.com/paddock/paddock/signals"
)

const (
	// terminateGrace is how long the processes have after Signal(Terminate).
	terminateGrace = 2 * time.Second
	// interruptLead is how long a REPL gets to handle Ctrl-C, which it does on threads of its own.
	interruptLead = 150 * time.Millisecond
)

// End ends every process of the tree, and returns when they have gone.
//
// The polite request is Ctrl-C, which is what console programs clean up on, and
// WM_CLOSE for those with windows. Interactive programs survive that, so halfway
// through the wait the terminal is closed; a REPL's is closed at once.
func (t *Tree) End(ladder signals.Ladder) Result { return t.end(ladder, nil) }

func (t *Tree) hasREPL() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.jobsByREPL) > 0
}

// end is End, and counts the earlier processes as ended too.
func (t *Tree) end(ladder signals.Ladder, earlier []int) Result {
	repl := t.hasREPL()
	var steps signals.Ladder
	for _, step := range ladder {
		if step.Signal == signals.Terminate && t.terminal != nil {
			if !repl {
				step.Wait /= 2
				steps = append(steps, step)
			}
			step.Signal = signals.Hangup
		}
		steps = append(steps, step)
	}
	return killTargets{gone: t.empty, earlier: earlier, signal: func(sig signals.Signal) []int {
		list := t.members()
		defer list.close()
		if len(list) == 0 || sig == "" {
			return list.pids()
		}
		if sig == signals.Kill {
			t.mu.RLock()
			defer t.mu.RUnlock()
			t.job.kill()
			return list.pids()
		}
		_ = t.resume()
		if sig != signals.Interrupt {
			list.closeWindows()
		}
		// Neither may hold up the ladder, and both end with the tree.
		if sig == signals.Hangup && t.terminal != nil {
			go t.terminal.close()
		} else {
			go func() { _, _ = t.keeper.order(keeper.RaiseCtrlC, 0) }()
		}
		return list.pids()
	}}.end(steps)
}

// Signal acts on the whole tree. INT is Ctrl-C; TERM is End with two seconds'
// grace, but returns at once; TSTP and CONT suspend and resume every process.
func (t *Tree) Signal(sig signals.Signal) error {
	if err := sig.Check(); err != nil {
		return err
	}
	if sig == signals.Kill {
		return t.kill()
	}
	list := t.members()
	list.close()
	if len(list) == 0 {
		return ErrGone
	}
	switch sig {
	case signals.Suspend:
		return t.suspend(func(member) bool { return true })
	case signals.Continue:
		return t.resume()
	case signals.Terminate:
		go t.End(signals.Stop(terminateGrace))
		return nil
	}
	return t.pressCtrlC()
}

// pressCtrlC types the key if there is a terminal. Unlike the event alone, that
// also ends a pending read, and reaches a program that reads keys as a key.
func (t *Tree) pressCtrlC() error {
	if t.terminal != nil {
		_, err := t.Write([]byte{ctrlC})
		return err
	}
	if _, err := t.keeper.order(keeper.RaiseCtrlC, 0); err != nil {
		return fmt.Errorf("cannot raise Ctrl-C: %w", err)
	}
	return nil
}

// Interrupt is Ctrl-C for the one process pid, a REPL. It presses the key only
// if that hits no other process but the REPL's launchers, or if the REPL is Cygwin's.
func (t *Tree) Interrupt(pid int) error {
	list := t.members()
	defer list.close()
	i := slices.IndexFunc(list, func(m member) bool { return m.pid == pid })
	if i < 0 {
		return ErrGone
	}
	alone := len(list.lineage(list[i], 0)) == len(list)
	// Cygwin ignores the event. It reads the key itself, and signals only its foreground job.
	if alone || list[i].isCygwin() || list[i].raiseCtrlC() != nil {
		if err := t.pressCtrlC(); err != nil {
			return err
		}
	}
	if !alone {
		// A shell must have acted on it before its child ends, or it goes on to the next.
		time.Sleep(interruptLead)
	}
	return nil
}

// raiseCtrlC gives one process the event. Windows has no call for that; it
// raises one by starting a thread at CtrlRoutine in each process of a console,
// and this does the same. The address is the same in all processes of one
// architecture.
func (m member) raiseCtrlC() error {
	if err := win32().ctrlRoutine.Find(); err != nil {
		return err
	}
	if m.handle == 0 || machineOf(m.handle) != machineOf(windows.CurrentProcess()) {
		return errors.ErrUnsupported
	}
	const access = windows.PROCESS_CREATE_THREAD | windows.PROCESS_QUERY_INFORMATION |
		windows.PROCESS_VM_OPERATION | windows.PROCESS_VM_READ | windows.PROCESS_VM_WRITE
	process, err := windows.OpenProcess(access, false, uint32(m.pid))
	if err != nil {
		return err
	}
	defer closeHandles(process)
	thread, _, err := win32().createRemoteThread.Call(uintptr(process), 0, 0, win32().ctrlRoutine.Addr(), windows.CTRL_C_EVENT, 0, 0)
	if thread == 0 {
		return err
	}
	closeHandles(windows.Handle(thread))
	return nil
}

// machineOf gives equal results for processes of one architecture. Only Windows 11
// can tell x64 from ARM64, and only there do the two run side by side.
func machineOf(process windows.Handle) (machine [2]uint16) {
	const processMachineTypeInfo = 9
	var info [4]uint16
	if win32().getProcessInformation.Find() == nil &&
		succeeded(win32().getProcessInformation.Call(uintptr(process), processMachineTypeInfo, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))) {
		return [2]uint16{info[0]}
	}
	_ = windows.IsWow64Process2(process, &machine[0], &machine[1])
	return machine
}

func (m member) resume() error { return ntError(win32().resumeProcess.Call(uintptr(m.handle))) }

// suspend goes round until no chosen process is new. Suspensions are counted, so each
// process gets one.
func (t *Tree) suspend(chosen func(member) bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var errs []error
	seen := t.suspended.pids()
	for fresh := true; fresh; {
		fresh = false
		for _, m := range t.job.members() {
			if slices.Contains(seen, m.pid) || !chosen(m) {
				closeHandles(m.handle)
				continue
			}
			seen, fresh = append(seen, m.pid), true
			if err := ntError(win32().suspendProcess.Call(uintptr(m.handle))); err != nil && !m.await(0) {
				errs = append(errs, fmt.Errorf("cannot suspend process %d: %w", m.pid, err))
				closeHandles(m.handle)
				continue
			}
			t.suspended = append(t.suspended, m)
		}
	}
	return errors.Join(errs...)
}

func (t *Tree) resume() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var errs []error
	for _, m := range t.suspended {
		if err := m.resume(); err != nil && !m.await(0) {
			errs = append(errs, fmt.Errorf("cannot resume process %d: %w", m.pid, err))
		}
	}
	t.suspended.close()
	t.suspended = nil
	return errors.Join(errs...)
}

// closeIfOwned is made once, because Go never frees a callback.
var closeIfOwned = sync.OnceValue(func() uintptr {
	return windows.NewCallback(func(window windows.HWND, pids *[]int) uintptr {
		const wmClose = 0x10
		var pid uint32
		if _, err := windows.GetWindowThreadProcessId(window, &pid); err == nil && slices.Contains(*pids, int(pid)) && windows.IsWindowVisible(window) {
			_, _, _ = win32().postMessage.Call(uintptr(window), wmClose, 0, 0)
		}
		return 1
	})
})

// closeWindows clicks the close button of the processes' windows. Most trees have
// none, and then the desktop is left alone.
func (list members) closeWindows() {
	const userObjects = 1
	if slices.ContainsFunc(list, func(m member) bool {
		return m.handle != 0 && succeeded(win32().getGUIResources.Call(uintptr(m.handle), userObjects))
	}) {
		_ = windows.EnumWindows(closeIfOwned(), unsafe.Pointer(new(list.pids())))
	}
}
