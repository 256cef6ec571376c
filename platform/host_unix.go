//go:build unix

package platform

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/keeper"
)

const (
	// maxIdleKeepers is how many keepers wait for a next tree. Reusing one saves
	// most of the cost of a short command.
	maxIdleKeepers = 2
	// pingTimeout is how long an idle keeper has to answer before it is replaced.
	// It can be short, because replacing a keeper that was merely slow does no harm.
	pingTimeout = 500 * time.Millisecond
	// reapTimeout bounds the wait for a killed keeper, which lasts for as long as the
	// keeper is frozen or a debugger holds it.
	reapTimeout = 5 * time.Second
	// resumePause, for each keeper, separates two rounds of resuming them all. Every keeper
	// that exits causes a round, so without it the end of n trees would cost n² signals.
	resumePause = 500 * time.Microsecond
)

// A Host starts trees. If this process dies, they end.
type Host struct {
	adopt bool
	// Keepers read the lifeline, and see its end when the writer is closed.
	lifeline, lifelineWriter *os.File
	childChanged             chan os.Signal
	// Tests replace these two.
	startKeeper  func(lifeline *os.File) (*keeperProcess, error)
	startTimeout time.Duration

	// starting is read-locked from before a keeper starts until it is in keepers. So
	// keepers start side by side, and whoever holds the write lock knows every one.
	// It is taken before mu.
	starting sync.RWMutex

	mu      sync.Mutex
	keepers map[int]*keeperProcess // These are all that have not been reaped, by pid.
	idle    []*keeperProcess
	closed  bool
}

// NewHost returns a Host. With adopt, this process takes in the orphans of a
// keeper that is killed, which makes their ending certain. It then treats each
// child that is not a keeper as such an orphan, so it must start no others.
func NewHost(adopt bool) (*Host, error) {
	if adopt {
		if err := adoptOrphans(); err != nil {
			return nil, fmt.Errorf("cannot adopt orphans: %w", err)
		}
	}
	lifeline, lifelineWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	h := &Host{
		adopt: adopt, lifeline: lifeline, lifelineWriter: lifelineWriter, childChanged: make(chan os.Signal, 1),
		startKeeper: startKeeper, startTimeout: startTimeout, keepers: map[int]*keeperProcess{},
	}
	signal.Notify(h.childChanged, syscall.SIGCHLD)
	go h.resumeStoppedKeepers()
	return h, nil
}

// resumeStoppedKeepers keeps busy keepers running until the host closes, because a
// stopped one would report neither a start nor an end. SIGCHLD does not say which
// child has stopped, so all of them are resumed. An idle one is resumed when it is taken.
func (h *Host) resumeStoppedKeepers() {
	for range h.childChanged {
		h.mu.Lock()
		pause := time.Duration(len(h.keepers)) * resumePause
		for _, k := range h.keepers {
			if !slices.Contains(h.idle, k) {
				k.resume()
			}
		}
		h.mu.Unlock()
		time.Sleep(pause)
	}
}

// Close kills the trees that are left, without waiting for them.
func (h *Host) Close() {
	h.starting.Lock() // A keeper that is starting still needs the lifeline.
	h.mu.Lock()
	idle, wasClosed := h.idle, h.closed
	h.idle, h.closed = nil, true
	h.mu.Unlock()
	h.starting.Unlock()
	if wasClosed {
		return
	}
	signal.Stop(h.childChanged)
	close(h.childChanged)
	_ = h.lifelineWriter.Close()
	_ = h.lifeline.Close()
	for _, k := range idle {
		h.discard(k)
	}
}

// A launched program is one that a keeper has started.
type launched struct {
	keeper      *keeperProcess
	pid         int
	differences Attributes // These are the ones that are not as requested.
}

// launch has a keeper start the program. At most one keeper ever gets the whole request,
// so the program cannot start twice. If that keeper does not answer, it is ended with
// whatever it has started.
func (h *Host) launch(request keeper.Request, files []int) (launched, error) {
	for {
		k, reused, err := h.take()
		if err != nil {
			return launched{}, fmt.Errorf("cannot start a keeper: %w", err)
		}
		k.spent = request.Job
		event, differences, err := k.ask(request.Encode(), files, h.startTimeout)
		if err == nil && event.Kind == keeper.Failed {
			h.release(k)
			return launched{}, syscall.Errno(event.Value)
		}
		if err == nil {
			return launched{k, event.Value, differences}, nil
		}
		h.discard(k)
		if reused && errors.Is(err, errNotDelivered) {
			continue
		}
		h.endOrphans(Tag(request.Tag))
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return launched{}, startTimedOut(h.startTimeout)
		}
		return launched{}, fmt.Errorf("its keeper died: %w", err)
	}
}

// take returns an idle keeper that answers, or else a new one.
func (h *Host) take() (k *keeperProcess, reused bool, err error) {
	for idle := h.popIdle(); idle != nil; idle = h.popIdle() {
		idle.resume()
		if idle.answersPing() {
			return idle, true, nil
		}
		go h.discard(idle)
	}
	k, err = h.addKeeper()
	return k, false, err
}

func (h *Host) popIdle() *keeperProcess {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.idle) == 0 {
		return nil
	}
	k := h.idle[len(h.idle)-1]
	h.idle = h.idle[:len(h.idle)-1]
	return k
}

// addKeeper starts a keeper for the caller to use.
func (h *Host) addKeeper() (*keeperProcess, error) {
	h.starting.RLock()
	defer h.starting.RUnlock()
	h.mu.Lock()
	closed := h.closed
	h.mu.Unlock()
	if closed {
		return nil, errHostClosed
	}
	k, err := h.startKeeper(h.lifeline)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	h.keepers[k.pid] = k
	h.mu.Unlock()
	k.resume() // It may have been stopped before resumeStoppedKeepers could know of it.
	return k, nil
}

// release takes back a keeper whose tree is empty.
func (h *Host) release(k *keeperProcess) {
	h.mu.Lock()
	keep := !h.closed && !k.spent && len(h.idle) < maxIdleKeepers
	if keep {
		h.idle = append(h.idle, k)
	}
	h.mu.Unlock()
	if !keep {
		h.discard(k)
	}
}

// discard kills a keeper, and waits until it has gone or reapTimeout has passed.
func (h *Host) discard(k *keeperProcess) {
	k.hangUp()
	_ = k.process.Kill()
	reaped := make(chan struct{})
	go func() {
		defer close(reaped)
		_, _ = k.process.Wait()
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.keepers[k.pid] == k { // A new keeper may have the pid by now.
			delete(h.keepers, k.pid)
		}
	}()
	select {
	case <-reaped:
	case <-time.After(reapTimeout):
	}
}
