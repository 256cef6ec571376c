package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// A Watcher says when the process table is worth reading again. A kqueue reports
// that a process has forked, but not its child.
type Watcher struct {
	queue   int
	watched map[ID]bool
}

// NewWatcher returns a Watcher that lasts as long as this process. Children do
// not inherit a kqueue.
func NewWatcher() (*Watcher, error) {
	queue, err := unix.Kqueue()
	if err != nil {
		return nil, err
	}
	w := &Watcher{queue: queue}
	return w, w.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD | unix.EV_CLEAR})
}

func (w *Watcher) change(event unix.Kevent_t) error {
	_, err := unix.Kevent(w.queue, []unix.Kevent_t{event}, nil, nil)
	return err
}

// Wake ends the current Wait, or else the next.
func (w *Watcher) Wake() {
	// It cannot fail once the event has been added.
	_ = w.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
}

// Wait returns when one of the processes may have forked, called exec or exited.
func (w *Watcher) Wait(processes []ID) {
	const notes = unix.NOTE_FORK | unix.NOTE_EXEC | unix.NOTE_EXIT
	var timeout *unix.Timespec
	watched, fresh := make(map[ID]bool, len(processes)), false
	for _, p := range processes {
		watched[p], fresh = true, fresh || !w.watched[p]
		// One that is halfway through exiting is listed still, and cannot be watched.
		if w.change(unix.Kevent_t{
			Ident: uint64(p.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: notes,
		}) != nil {
			timeout = new(unix.NsecToTimespec(int64(20 * time.Millisecond)))
		}
	}
	// A new one may have forked between the snapshot and now.
	w.watched = watched
	if !fresh {
		_, _ = unix.Kevent(w.queue, nil, make([]unix.Kevent_t, 64), timeout)
	}
}
