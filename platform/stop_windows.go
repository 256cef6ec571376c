package platform

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/signals"
)

// Stop ends every process of the tree within grace, and returns when they have gone.
// Unlike End, it lets a parent shut down its workers: Ctrl-C goes to the program first,
// and to the rest when the program has gone or half the grace has passed.
//
// Shells and launchers here do not pass Ctrl-C on, and only wait for their child. So
// the program's line of only children is asked along with it.
func (t *Tree) Stop(grace time.Duration) Result {
	if grace <= 0 || t.hasREPL() {
		return t.End(signals.Stop(grace))
	}
	deadline := time.Now().Add(grace)
	list := t.members()
	earlier := list.pids()
	if line := list.onlyChildren(t.pid); len(line) > 0 && len(line) < len(list) {
		_ = t.resume() // End reports a process that stays.
		line.closeWindows()
		parent := line[len(line)-1]
		if parent.raiseCtrlC() == nil {
			for _, launcher := range line[:len(line)-1] {
				_ = launcher.raiseCtrlC() // End asks it again.
			}
			parent.await(uint32(min((grace / 2).Milliseconds(), windows.INFINITE-1)))
		}
	}
	list.close()
	return t.end(signals.Stop(time.Until(deadline)), earlier)
}

// onlyChildren returns the member pid, its child if it has just one, and so on.
func (list members) onlyChildren(pid int) (line members) {
	next := slices.DeleteFunc(slices.Clone(list), func(m member) bool { return m.pid != pid })
	for len(next) == 1 && len(line) < len(list) {
		parent := next[0]
		line = append(line, parent)
		next = slices.DeleteFunc(slices.Clone(list), func(m member) bool { return m.parent() != parent.pid })
	}
	return line
}

// SignalRoot sends sig to the program alone, and to none of its descendants. INT is
// the Ctrl-C event, and TERM is that and WM_CLOSE.
func (t *Tree) SignalRoot(sig signals.Signal) error {
	if err := sig.Check(); err != nil {
		return err
	}
	list := t.members()
	defer list.close()
	i := slices.IndexFunc(list, func(m member) bool { return m.pid == t.pid })
	if i < 0 {
		return errRootGone
	}
	var err error
	switch sig {
	case signals.Kill:
		err = windows.TerminateProcess(list[i].handle, killedStatus)
	case signals.Suspend:
		err = t.suspend(func(m member) bool { return m.pid == t.pid })
	case signals.Continue:
		err = t.resumeRoot()
	case signals.Terminate:
		list[i : i+1].closeWindows()
		err = list[i].raiseCtrlC()
	default:
		err = list[i].raiseCtrlC()
	}
	if err != nil {
		return fmt.Errorf("cannot signal process %d: %w", t.pid, err)
	}
	return nil
}

func (t *Tree) resumeRoot() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.suspended, func(m member) bool { return m.pid == t.pid })
	if i < 0 {
		return nil
	}
	program := t.suspended[i]
	t.suspended = slices.Delete(t.suspended, i, i+1)
	defer closeHandles(program.handle)
	return program.resume()
}
