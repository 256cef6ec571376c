package daemon

import (
	"context"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// promptSignals are those that a REPL at its prompt lives through, so that no end is to come of them.
var promptSignals = []signals.Signal{signals.Interrupt, signals.Suspend, signals.Continue, "STOP", "WINCH"}

// signalAndFollow sends a signal, and returns the wait for what follows it: the end of the
// running command or else of the session, or a new question.
func (h *handle) signalAndFollow(sig signals.Signal, r api.SignalRequest) (wait, error) {
	w, err := newWait(api.Waiting{Wait: r.Wait, FollowScreen: !r.NamesAny(), Condense: true})
	if err != nil {
		return w, err
	}
	if last := h.session.Last(); last.Running() {
		w.Command = last
	}
	before := h.session.Status(w.Command).State
	if before == supervisor.Idle && slices.Contains(promptSignals, sig) {
		w.deadline = time.Now().Add(min(r.Wait, signalEffect))
	}
	w.From = h.log.End()
	printed := h.session.Printed()
	if err := h.sendSignal(sig, r.Root); err != nil {
		return w, err
	}
	if before == supervisor.Input {
		h.awaitReaction(w, printed)
	}
	return w, nil
}

// awaitReaction waits until a program that was reading before the signal has printed or ended.
// Until then, that it still reads is no new question.
func (h *handle) awaitReaction(w wait, printed <-chan struct{}) {
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	go func() {
		select {
		case <-printed:
			cancel()
		case <-ctx.Done():
		}
	}()
	w.IgnoreInput = true
	h.awaitWithin(ctx, w)
	// The output may be only the echo of Ctrl-C, or the first words of a handler that will exit.
	settling, stop := context.WithTimeout(h.ctx, signalEffect)
	defer stop()
	h.awaitWithin(settling, w)
}

// followSignal makes the block that of a signal with a wait, with the output that followed.
func (b *block) followSignal(sig signals.Signal, r api.SignalRequest) error {
	w, err := b.signalAndFollow(sig, r)
	if err != nil {
		b.status = b.session.Info().Status
		return err
	}
	b.command, b.status = w.Command, b.await(w)
	followed := reading.Between(w.From, b.outputEnd(w.Command))
	b.compose = func() (content, error) { return b.excerpt(w, b.status, followed), nil }
	b.draft()
	return nil
}
