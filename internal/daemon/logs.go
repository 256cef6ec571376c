package daemon

import (
	"context"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// logs streams a part of the log without a bound, and leaves the cursor as it is.
func (d *daemon) logs(c *call, r api.LogsRequest) (api.Reply, error) {
	selection, err := reading.NewSelection(r.From, r.Lines, r.Tail, r.Grep, r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	span := selection.Span(h.log)
	switch {
	case r.OnlyNew:
		span.From = span.To
	case selection.Grep != nil && selection.Tail > 0:
		span.From = reading.LastMatches(h.ctx, h.log, span, selection)
	}
	reply := api.Reply{Status: api.Status{ID: h.session.ID()}}
	h.noteLoss(&reply.Status, span.From)

	follower := h.follower(span.From)
	follower.Selection, follower.Timestamps, follower.JSON = selection, r.Timestamps, r.JSON
	follower.Call = h.ctx
	if r.Follow && selection.Lines == 0 {
		h.followToEnd(follower)
		span.To = h.log.End()
	}
	err = follower.CopyTo(span.To)
	reply.Dropped = max(reply.Dropped, follower.Missed())
	reply.State = string(h.session.Info().Status.State)
	return reply, err
}

// followToEnd follows the log until the session or the call ends.
func (h *handle) followToEnd(follower *reading.Follower) {
	live, ended := context.WithCancel(h.ctx)
	defer ended()
	go func() {
		defer ended()
		h.session.Wait(live, supervisor.Wait{IgnoreInput: true})
	}()
	follower.Follow(live, nil)
}
