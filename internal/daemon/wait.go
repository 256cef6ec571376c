package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// A wait is a request's api.Waiting, checked before anything is started. The
// operation fills in the command, and where its output begins.
type wait struct {
	supervisor.Wait
	deadline time.Time
	// These mean what they do in api.Waiting.
	whole, excerpt, endOnCancel bool
	frames                      traces.Limit
	view                        string
	followScreen, condense      bool
}

func newWait(asked api.Waiting) (wait, error) {
	if asked.UntilPort < 0 || asked.UntilPort > 65535 {
		return wait{}, fmt.Errorf("until_port must be from 1 to 65535, not %d", asked.UntilPort)
	}
	until, err := reading.CompilePattern("until", "(?m)", asked.Until)
	if err != nil {
		return wait{}, err
	}
	if err := checkView(asked.ReplyView); err != nil {
		return wait{}, err
	}
	showsText := asked.ReplyView == "" || asked.ReplyView == textView
	return wait{
		Wait:     supervisor.Wait{Until: until, Port: asked.UntilPort, IgnoreInput: asked.IgnoreInput, Began: time.Now()},
		deadline: time.Now().Add(asked.Wait),
		whole:    asked.Whole && showsText, excerpt: asked.Excerpt, endOnCancel: asked.EndOnCancel,
		frames: traces.Limit{First: asked.FirstFrames},
		view:   asked.ReplyView, followScreen: asked.FollowScreen, condense: asked.Condense,
	}, nil
}

// hasCondition reports whether the wait is for a pattern or a port.
func (w wait) hasCondition() bool { return w.Until != nil || w.Port != 0 }

// on returns the wait for a command and all of its output.
func (w wait) on(c *supervisor.Command) wait {
	w.Command, w.From = c, c.Span().From
	return w
}

// await waits as w says, and returns the status then.
func (h *handle) await(w wait) supervisor.Status { return h.awaitWithin(h.ctx, w) }

// awaitWithin is await for a wait that may end before its call does.
func (h *handle) awaitWithin(ctx context.Context, w wait) supervisor.Status {
	ctx, cancel := context.WithDeadline(ctx, w.deadline)
	defer cancel()
	return h.session.Wait(ctx, w.Wait)
}

// awaitReply waits, and replies with the output from w.From on.
func (h *handle) awaitReply(w wait) (api.Reply, error) {
	w = h.watchScreen(w)
	if w.whole {
		return h.streamReply(w)
	}
	status := h.await(w)
	end := h.outputEnd(w.Command)
	shownFrom := w.From
	if w.Echo != "" || w.Command == nil || w.From != w.Command.Span().From {
		shownFrom = h.session.SkipEcho(w.From, w.Echo)
	}
	body, err := h.viewOf(w, status, reading.Between(shownFrom, end))
	if err != nil {
		return api.Reply{}, err
	}
	body.read = append([]supervisor.Span{reading.Between(w.From, shownFrom)}, body.read...) // That is the echo.
	return h.reply(w.Command, status, body)
}

// streamReply is awaitReply for a client that takes all the output, as it comes.
func (h *handle) streamReply(w wait) (api.Reply, error) {
	h.out.announce(h.session)
	follower := h.follower(w.From)
	follower.Echo = w.Echo
	var status supervisor.Status
	waiting, done := context.WithCancel(context.Background())
	go func() {
		defer done()
		status = h.await(w)
	}()
	follower.Follow(waiting, w.Command)
	<-waiting.Done()
	end := h.outputEnd(w.Command)
	if err := follower.CopyTo(end); err != nil {
		return api.Reply{}, err
	}
	var body content
	if frame := w.Screen.Snapshot(); frame != nil {
		body = h.snapshotContent(frame)
	} else if w.excerpt {
		body = h.excerpt(w, status, reading.Between(h.session.SkipEcho(w.From, w.Echo), end))
	}
	body.read = []supervisor.Span{reading.Between(w.From, end)}
	reply, err := h.reply(w.Command, status, body)
	reply.Dropped = follower.Missed()
	return reply, err
}

// endIfCancelled ends the awaited code if the call has been cancelled and asks for that.
func (h *handle) endIfCancelled(w wait) {
	if !w.endOnCancel || w.Command == nil || h.ctx.Err() == nil {
		return
	}
	if target := h.repl(); target != nil {
		target.Cancel(w.Command)
	}
}
