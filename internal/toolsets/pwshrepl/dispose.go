package pwshrepl

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/internal/mcptool"
)

// disposalOf reads autodispose: whether the session is to end after the call, and how long after.
func disposalOf(a mcptool.Arguments) (wanted bool, delay time.Duration, err error) {
	text := cmp.Or(a.Text("autodispose"), "false")
	if text == "true" || text == "false" {
		return text == "true", 0, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds <= config.MaxSeconds {
		return true, time.Duration(seconds * float64(time.Second)), nil
	}
	return false, 0, errors.New("autodispose must be true, false or a number of seconds")
}

// disposeAfter ends a session now, or after a delay unless keep is called first.
func (t *toolset) disposeAfter(ctx context.Context, s *session, delay time.Duration) {
	ctx = context.WithoutCancel(ctx)
	if delay == 0 {
		t.dispose(ctx, s)
		return
	}
	t.keep(s)
	t.mu.Lock()
	defer t.mu.Unlock()
	s.disposal = time.AfterFunc(delay, func() { t.dispose(ctx, s) })
}

// dispose ends a session, unless a script or a background process is still at work in it.
// One that cannot be ended stays in the list, and ends with the client.
func (t *toolset) dispose(ctx context.Context, s *session) {
	if s.lock.Acquire(ctx) != nil {
		return
	}
	defer s.lock.Release()
	if info, err := t.Describe(ctx, s.id); s.id != "" && err == nil && info.Live && !info.AtPrompt {
		return
	}
	for _, job := range s.jobs {
		if t.isRunning(ctx, job) {
			return
		}
	}
	_ = t.kill(ctx, s)
}

// keep cancels the session's pending disposal, if it has one.
func (t *toolset) keep(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s.disposal != nil {
		s.disposal.Stop()
	}
}

// cancelDisposals leaves no timer behind a client that has gone.
func (t *toolset) cancelDisposals() {
	for _, s := range t.sortedSessions() {
		t.keep(s)
	}
}
