package webterm

import (
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

const (
	// earlierRows is how many lines from before it was opened a stack's log begins with, and
	// batchRows the most that it gets at once afterwards. The services share them.
	earlierRows = 300
	batchRows   = 1000
)

// A stackLog is a stack's open combined log.
//
// It sends objects with one key: stack, missing, problem, earlier (once) or rows. The page
// answers each batch of rows with any message, and gets no other until then. So one that is
// behind is given the end of what it has missed, and nothing piles up.
type stackLog struct {
	*socket
	logs reading.Combined
	// sessions are the stack's, as last seen.
	sessions atomic.Pointer[[]*supervisor.Session]
	// wake holds a value when there may be something to send.
	wake    chan struct{}
	undrawn atomic.Bool
	begun   bool
	problem string // It is the last one that was sent.
}

func (s *Server) serveStackLog(k *socket, r *http.Request) {
	l := &stackLog{socket: k, wake: make(chan struct{}, 1)}
	go k.keepUpdated(s.sup.Changed, func() {
		stacks := s.stacks()
		i := slices.IndexFunc(stacks, func(g *group) bool { return g.Key == r.PathValue("key") })
		k.update("missing", i < 0)
		if i >= 0 {
			k.update("stack", stacks[i])
			l.sessions.Store(&stacks[i].sessions)
			l.nudge()
		}
	})
	go k.keepUpdated(func() <-chan struct{} { return l.wake }, l.sendRows)
	for {
		if _, _, err := k.conn.NextReader(); err != nil {
			return
		}
		l.undrawn.Store(false)
		l.nudge()
	}
}

func (l *stackLog) nudge() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// watch nudges whenever a session prints, ends or starts again.
func (l *stackLog) watch(session *supervisor.Session) {
	for l.ctx.Err() == nil {
		printed, changed := session.Printed(), session.Changed()
		l.nudge()
		select {
		case <-printed:
		case <-changed:
		case <-l.ctx.Done():
		}
	}
}

func (l *stackLog) sendRows() {
	sessions := l.sessions.Load()
	if sessions == nil || l.undrawn.Load() {
		return
	}
	failures := l.add(*sessions)
	kind, room := "rows", batchRows
	if !l.begun {
		kind, room = "earlier", earlierRows
	}
	rows, err := l.logs.Merged(room)
	if len(rows) > 0 || !l.begun {
		l.undrawn.Store(true)
		l.sendUpdate(kind, append([]reading.NamedRow{}, rows...))
	}
	l.begun = true
	if err := errors.Join(failures, err); err != nil && err.Error() != l.problem {
		l.problem = err.Error()
		l.sendUpdate("problem", l.problem)
	}
}

// add begins to follow those sessions that are new.
func (l *stackLog) add(sessions []*supervisor.Session) (failures error) {
	for _, session := range sessions {
		added, err := l.logs.Add(session)
		if added {
			go l.watch(session)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
