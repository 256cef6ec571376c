package daemon

import (
	"context"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// No OS announces a new listener, so a port is looked at, at growing intervals.
const (
	firstPortPoll   = 2 * time.Millisecond
	slowestPortPoll = 100 * time.Millisecond
)

// A reader is one session of a read that waits on several, or for a port.
type reader struct {
	*handle
	wait wait
	// oldEnd is a command whose end is no reason to stop waiting, or nil.
	oldEnd *supervisor.Command
	// status is the outcome of the wait.
	status supervisor.Status
}

// endedCommand returns the command whose end the reader's status tells, or nil.
func (r *reader) endedCommand() *supervisor.Command {
	switch {
	case r.status.State == supervisor.Running || r.status.State == supervisor.Input:
		return nil
	case r.wait.Command != nil:
		return r.wait.Command
	case !r.session.Live():
		return r.session.Last()
	}
	return nil
}

// hasUntoldEnd reports whether the status is an end that no reply about the session has told.
func (r *reader) hasUntoldEnd() bool {
	ended := r.endedCommand()
	return ended != nil && !r.cursor.KnowsEnd(ended)
}

// endsWait reports whether the status is a match, a question or an end that is new to the client.
func (r *reader) endsWait() bool {
	asks := r.status.State == supervisor.Input && !r.wait.hasCondition() && !r.wait.IgnoreInput
	return r.status.Matched || asks || (r.hasUntoldEnd() && r.endedCommand() != r.oldEnd)
}

// A groupWait waits on several sessions at once.
type groupWait struct {
	readers []*reader
	// all goes on until the wait of every reader is over, and not only the first.
	all bool
	// port is nil unless one is awaited.
	port *portWatch
	// changed and newcomers, unless nil, tell when more sessions may have started, and which.
	changed   func() <-chan struct{}
	newcomers func() []*reader
	// late tells of pending services, at once after giveUpLate. admit returns the readers that
	// an outcome adds, and whether it is one that ends a wait.
	late       lateStarts
	giveUpLate func()
	admit      func(lateStart) (readers []*reader, endsWait bool)
}

func (d *daemon) newGroupWait(w wait, readers ...*reader) *groupWait {
	g := &groupWait{readers: readers}
	if w.Port != 0 {
		g.port = &portWatch{port: w.Port, sup: d.sup, acceptsOutsider: !w.OwnPort}
	}
	return g
}

// await returns when every reader has its status.
func (g *groupWait) await(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finished, waiting := make(chan *reader), 0
	start := func(readers []*reader) {
		waiting += len(readers)
		for _, r := range readers {
			go r.awaitAndReport(ctx, finished)
		}
	}
	var listener *reader
	var poll <-chan time.Time
	pause := firstPortPoll
	lookAtPort := func() {
		listener = g.port.openedFor(g.readers)
		if listener != nil {
			cancel()
			return
		}
		poll, pause = time.After(pause), min(pause*3/2, slowestPortPoll)
	}
	var changed <-chan struct{}
	lookForNewcomers := func() {
		changed = g.changed()
		more := g.newcomers()
		g.readers = append(g.readers, more...)
		start(more)
	}

	start(g.readers)
	if g.newcomers != nil {
		lookForNewcomers()
	}
	if g.port != nil {
		lookAtPort()
	}
	late := g.late
	if late.count > 0 {
		defer context.AfterFunc(ctx, g.giveUpLate)()
	}
	for waiting+late.count > 0 {
		select {
		case outcome := <-late.outcomes:
			late.count--
			more, endsWait := g.admit(outcome)
			g.readers = append(g.readers, more...)
			start(more)
			if endsWait && !g.all {
				cancel()
			}
		case r := <-finished:
			waiting--
			if r.endsWait() && !g.all {
				cancel()
			}
		case <-poll:
			lookAtPort()
		case <-changed:
			lookForNewcomers()
		}
	}
	if listener != nil {
		listener.status.Matched = true
	}
}

// awaitAndReport leaves any port to the groupWait.
func (r *reader) awaitAndReport(ctx context.Context, finished chan<- *reader) {
	w := r.wait
	w.IgnoreInput, w.Port = w.IgnoreInput || w.Port != 0, 0
	r.status = r.awaitWithin(ctx, w)
	finished <- r
}
