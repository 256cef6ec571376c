package agentrepl

import (
	"context"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
)

// Calls for one session run in the order of their arrival, and those for different sessions
// run side by side. Which session a call means depends on the create, switch and destroy before
// it. So all calls first pass through one queue, which each leaves as it joins its session's.

// A sessionCall is a tool's call, with the session that it is for.
type sessionCall = func(context.Context, *session, mcptool.Arguments) (string, error)

// A queue gives turns in the order in which they were asked for.
type queue struct {
	mu sync.Mutex
	// last closes when all turns so far are over. It is nil before the first.
	last chan struct{}
}

// join returns a channel that closes when it is the caller's turn. The caller must
// call leave, whether it has had its turn or given up.
func (q *queue) join() (turn <-chan struct{}, leave func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead, done := q.last, make(chan struct{})
	if ahead == nil {
		ahead = make(chan struct{})
		close(ahead)
	}
	q.last = done
	return ahead, func() {
		go func() {
			<-ahead // A call that gives up must not let those behind it overtake.
			close(done)
		}()
	}
}

func await(ctx context.Context, turn <-chan struct{}) error {
	select {
	case <-turn:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// admitted makes a call wait until those before it have replied or joined their sessions' queues.
func admitted(call mcptool.Call) mcptool.Call {
	return mcptool.InOrder(mcptool.Unadmitted, api.Forever, call)
}

// inTurn makes a call wait for the earlier ones of its session.
func (t *toolset) inTurn(call sessionCall) sessionCall {
	return func(ctx context.Context, s *session, a mcptool.Arguments) (string, error) {
		leave, err := t.takeTurn(ctx, s)
		defer leave()
		if err != nil {
			return "", err
		}
		return call(ctx, s, a)
	}
}

// takeTurn waits for the session's earlier calls. The caller must call leave, even after an error.
func (t *toolset) takeTurn(ctx context.Context, s *session) (leave func(), err error) {
	turn, leave := s.calls.join()
	mcptool.Admit(ctx)
	return leave, await(ctx, turn)
}

// withSession gives a call the session that its arguments mean.
func (t *toolset) withSession(call sessionCall) mcptool.Call {
	return func(ctx context.Context, a mcptool.Arguments) (string, error) {
		s, err := t.sessions.find(a.Text("session"))
		if err != nil {
			return "", err
		}
		return call(ctx, s, a)
	}
}
