package daemon

import (
	"context"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// A relay takes output from the tree to the call, and holds the tree up while the
// call is behind. Once the processes have gone, it takes what is left at once, so
// that a stalled reader cannot keep a session from ending.
type relay struct {
	ready  chan struct{} // has a value when there are frames to flush
	room   chan struct{} // has a value after a flush
	closed chan struct{} // is closed when the call has ended

	mu     sync.Mutex
	frames []frame
}

type frame struct {
	kind api.FrameKind
	data []byte
}

// relayFrames is how many frames a relay takes before it holds the tree up.
const relayFrames = 4

func newRelay() *relay {
	return &relay{ready: make(chan struct{}, 1), room: make(chan struct{}, 1), closed: make(chan struct{})}
}

// notify leaves a value in a channel of capacity 1, unless one is there.
func notify(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// tap is a supervisor.Spec.Tap.
func (r *relay) tap(ctx context.Context, stream platform.Stream, p []byte) error {
	kind := api.FrameStdout
	if stream == platform.Stderr {
		kind = api.FrameStderr
	}
	for {
		select {
		case <-r.closed:
			return nil // Processes that the command left go on printing to the log.
		default:
		}
		r.mu.Lock()
		fits := len(r.frames) < relayFrames || ctx.Err() != nil
		if fits {
			r.frames = append(r.frames, frame{kind, append([]byte(nil), p...)})
		}
		r.mu.Unlock()
		if fits {
			notify(r.ready)
			return nil
		}
		select {
		case <-r.room:
		case <-r.closed:
		case <-ctx.Done():
		}
	}
}

// suspended is a supervisor.Spec.Suspended.
func (r *relay) suspended() {
	select {
	case <-r.closed:
		return
	default:
	}
	r.mu.Lock()
	r.frames = append(r.frames, frame{kind: api.FrameSuspended})
	r.mu.Unlock()
	notify(r.ready)
}

// flush sends the frames that have gathered.
func (r *relay) flush(out *responder, s *supervisor.Session) {
	r.mu.Lock()
	frames := r.frames
	r.frames = nil
	r.mu.Unlock()
	notify(r.room)
	s.Sync() // What the caller has seen must outlive the daemon.
	for _, f := range frames {
		_ = out.emit(f.kind, f.data) // If the client has gone, the call ends too.
	}
}
