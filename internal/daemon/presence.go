package daemon

import (
	"context"
	"errors"
	"log"
	"os"
	"time"
)

const (
	// idleLife is how long the daemon stays without sessions or clients.
	idleLife = 10 * time.Minute
	// homeCheck is how often a daemon without clients makes sure that it can still
	// be reached.
	homeCheck = 30 * time.Second
)

// awaitEnd returns when the daemon should leave: ctx has ended, the home has been
// deleted, or it has been idle for idleLife. It looks at the sessions only while no
// client is connected, so that it costs calls nothing.
func (d *daemon) awaitEnd(ctx context.Context, lock *os.File) {
	idle := time.NewTimer(idleLife)
	for wasIdle := true; ; {
		var changed <-chan struct{}
		var check <-chan time.Time
		alone := d.alone()
		if alone {
			changed, check = d.sup.Changed(), time.After(homeCheck)
		}
		if alone && deleted(lock) {
			log.Print("the home has been deleted, so no client can reach the sessions")
			return
		}
		if !wasIdle {
			idle.Reset(idleLife)
		}
		wasIdle = alone && len(d.sup.Live()) == 0
		if !wasIdle {
			idle.Stop()
		}
		select {
		case <-ctx.Done():
			return
		case <-d.quiet:
			wasIdle = false
		case <-changed:
		case <-check:
		case <-idle.C:
			if d.leaveIf(func() bool { return d.connections == 0 }) {
				return
			}
			wasIdle = false
		}
	}
}

// deleted reports whether the path of an open file no longer leads to it.
func deleted(file *os.File) bool {
	ours, _ := file.Stat()
	there, err := os.Stat(file.Name())
	return errors.Is(err, os.ErrNotExist) || (err == nil && !os.SameFile(ours, there))
}

// alone reports whether no client or page is connected.
func (d *daemon) alone() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.connections == 0
}

// leaveIf begins to leave if no session is live or still to be started, and the
// condition holds. No call starts after that.
func (d *daemon) leaveIf(condition func() bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if condition() && !d.stacks.Busy() && len(d.sup.Live()) == 0 {
		d.leaving, d.leavingIdle = true, true
		d.leave()
	}
	return d.leaving
}

// leaveWhenIdle leaves once no session is live and calls have paused, unless cancel is
// closed first. Clients that are connected go to another daemon at their next call.
func (d *daemon) leaveWhenIdle(cancel <-chan struct{}) {
	for {
		changed := d.sup.Changed()
		var pause <-chan time.Time
		if len(d.sup.Live()) == 0 {
			if d.leaveIf(func() bool { return d.connections == 0 }) {
				return
			}
			pause = time.After(firstCallPatience)
		}
		d.mu.Lock()
		ended, admitted := d.callsEnded, d.lastAdmitted
		d.mu.Unlock()
		select {
		case <-d.ctx.Done():
			return
		case <-cancel:
			return
		case <-changed:
		case <-pause:
			d.leaveIf(func() bool { return d.calls == 0 && d.callsEnded == ended && d.lastAdmitted.Equal(admitted) })
		}
	}
}

// awaitCalls waits until no call is running, or ctx ends.
func (d *daemon) awaitCalls(ctx context.Context) {
	for ctx.Err() == nil {
		d.mu.Lock()
		calls := d.calls
		d.mu.Unlock()
		time.Sleep(2 * time.Millisecond) // The last reply may still be on its way out.
		if calls == 0 {
			return
		}
	}
}

// connectionClosedLocked counts one client's connection or page fewer.
func (d *daemon) connectionClosedLocked() {
	d.connections--
	if d.connections == 0 {
		notify(d.quiet)
	}
}
