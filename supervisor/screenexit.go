package supervisor

import (
	"context"
	"time"

	"github.com/paddock/paddock/platform"
)

// longestLeaving is how long a full-screen program that is at work on its keys gets to leave.
const longestLeaving = 750 * time.Millisecond

// SendToScreen is Send while the session is TakenOver. It waits until the full-screen program has
// left or wants more keys, and reports which.
func (s *Session) SendToScreen(ctx context.Context, p []byte) (left bool, err error) {
	since := s.output.takeover().Since
	patience := longestLeaving
	if s.Reading().Waiting == platform.Busy {
		patience = loopSilence // The OS will not show that it wants more, as with tmux.
	}
	if err := s.Send(ctx, p); err != nil {
		return false, err
	}
	for sent := time.Now(); ; time.Sleep(framePause / 2) {
		waiting := s.Reading().Waiting // This delivers the output with which it may have left.
		if !s.TakenOver() || !s.output.takeover().Since.Equal(since) {
			return true, nil
		}
		if waited := time.Since(sent); waited >= patience || s.wantsKeys(waiting, waited) || ctx.Err() != nil {
			return false, nil
		}
	}
}

// wantsKeys reports whether a full-screen program has dealt with the keys that it got a while ago.
// An event loop listens also while it prepares to leave, so it gets longer.
func (s *Session) wantsKeys(waiting platform.Waiting, waited time.Duration) bool {
	switch waiting {
	case platform.Blocked:
		return waited >= readerSilence
	case platform.Maybe:
		return waited >= loopSilence
	}
	return false
}
