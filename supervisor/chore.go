package supervisor

import (
	"context"
	"slices"
	"time"

	"github.com/paddock/paddock/platform"
)

// choreLimit is how long a chore may run.
const choreLimit = 10 * time.Minute

// StartChore runs a program in dir, in the background, for the good of later sessions. It
// is started as RunSide would start it, but outlives the session: only the supervisor's
// Close or ten minutes end it early. Once all that it has started is gone, done is called,
// with context.Canceled if it was Close. Close waits for done.
//
// A supervisor runs one chore at a time. StartChore returns false, and never calls done,
// if another is running or the session is not live.
func (s *Session) StartChore(argv []string, dir string, done func(SideResult, error)) bool {
	sup, l := s.sup, s.lifecycle.currentLife()
	sup.mu.Lock()
	defer sup.mu.Unlock()
	if l == nil || sup.closed || !sup.choreRuns.CompareAndSwap(false, true) {
		return false
	}
	sup.running.Add(1)
	go func() {
		defer sup.running.Done()
		defer sup.choreRuns.Store(false)
		done(s.runChore(l.spec, argv, dir))
	}()
	return true
}

func (s *Session) runChore(spec Spec, argv []string, dir string) (SideResult, error) {
	ctx, cancel := context.WithTimeout(context.Background(), choreLimit)
	defer cancel()
	go func() {
		select {
		case <-s.sup.closing:
			cancel()
		case <-ctx.Done():
		}
	}()
	return s.runTree(ctx, platform.Spec{
		Argv: slices.Concat(spec.Wrapper, argv), Env: spec.Env, Dir: dir, Attributes: spec.Attributes, Tag: s.sideTag(choreSlot),
	})
}
