package platform

import (
	"errors"
	"fmt"

	"github.com/paddock/paddock/signals"
)

// PID is the program's process id.
func (t *Tree) PID() int { return t.pid }

// Shortfall says in a sentence which of Spec.Attributes the program could not be given,
// and what it has instead. It is "" if it has them all.
func (t *Tree) Shortfall() string { return t.shortfall }

// Wait waits until the program has ended and all that it printed has been
// delivered, and returns its status: 128+N for signal N. Other processes may
// remain.
func (t *Tree) Wait() int {
	<-t.exited
	return t.status
}

// EndedBy waits as Wait does, and returns the signal that ended the program, or "" if it
// exited, with whatever status. Windows records only an end by Ctrl-C.
func (t *Tree) EndedBy() signals.Signal {
	<-t.exited
	return t.endedBy
}

// Outlived waits as Wait does, and reports whether other processes remained when the
// program ended, however briefly. On Linux an orphan that had already failed counts too.
func (t *Tree) Outlived() bool {
	<-t.exited
	return t.outlived
}

// OrphanStatus waits until the tree has gone, and returns the status of the latest process
// that failed after its parent had ended. It is 0 if none did, and on any OS but Linux.
func (t *Tree) OrphanStatus() int {
	<-t.gone
	return t.orphanStatus
}

// Gone is closed when no process is left and all output has been delivered.
func (t *Tree) Gone() <-chan struct{} { return t.gone }

func (t *Tree) kill() error {
	if result := t.End(nil); len(result.Survivors) > 0 {
		return fmt.Errorf("cannot kill processes %v", result.Survivors)
	}
	return nil
}

// announceEmpty announces that no process is left, once the last output is delivered.
// If other processes remained after the program, its own end is announced elsewhere, and comes first.
func (t *Tree) announceEmpty() {
	close(t.empty)
	// Reading to the end of file could wait for ever: a descriptor may have been
	// passed to a process outside the tree, such as an ssh master.
	t.Sync()
	if t.outlived {
		<-t.exited
	}
	t.close()
	close(t.gone)
	if !t.outlived {
		close(t.exited)
	}
}

// errRootGone is the error of SignalRoot after the program's end.
var errRootGone = errors.New("the program has ended: leave root out to signal the processes that it left")
