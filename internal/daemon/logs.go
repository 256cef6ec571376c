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
	selection, err = selection.Refined(r.Context, r.Offset)
	if err != nil {
		return api.Reply{}, err
	}
	if r.NamesAny() {
		return d.logsOfSeveral(c, r, selection)
	}
	h, err := d.find(c, r.Target)
	follows := r.Follow && selection.Lines == 0
	startsLate := follows && isPending(err)
	if startsLate {
		h, err = d.findOnceStarted(c.ctx, c, r.ID)
	}
	if err != nil {
		return api.Reply{}, err
	}
	if err := h.checkLogs(selection); err != nil {
		return api.Reply{}, err
	}
	follower, end, status := h.beginLogs(r, selection)
	if startsLate {
		follower.From = h.session.Last().Span().From
	}
	if follows {
		h.followToEnd(h.ctx, follower)
		end = h.log.End()
	}
	err = follower.CopyTo(end)
	status.Dropped = max(status.Dropped, follower.Missed())
	status.State = string(h.session.Info().Status.State)
	return api.Reply{Status: status}, err
}

// checkLogs returns an error if the session lacks the selected stream or place. A terminal's
// stderr is not refused but empty, as scripts expect.
func (h *handle) checkLogs(selection reading.Selection) error {
	if err := checkUnmerged(h.session, selection.Stream); err != nil {
		return err
	}
	return selection.CheckOffset(h.log)
}

// beginLogs returns a Follower at the first of the selected lines, where those end for now,
// and a status that says what the log has lost of them.
func (h *handle) beginLogs(r api.LogsRequest, selection reading.Selection) (*reading.Follower, supervisor.Pos, api.Status) {
	span := selection.Span(h.log)
	switch {
	case r.OnlyNew:
		span.From = span.To
	case selection.Grep != nil && selection.Tail > 0:
		span.From = reading.LastMatches(h.ctx, h.log, span, selection)
	}
	status := api.Status{ID: h.session.ID()}
	h.noteLoss(&status, span.From)
	if err := h.checkLogs(selection); err != nil {
		addWarning(&status, err.Error()) // It is one of several logs, and the others may have what is selected.
	}

	follower := h.follower(span.From)
	follower.Selection, follower.Timestamps, follower.JSON = selection, r.Timestamps, r.JSON
	follower.Call = h.ctx
	return follower, span.To, status
}

// followToEnd follows the log until the session or ctx ends.
func (h *handle) followToEnd(ctx context.Context, follower *reading.Follower) {
	live, ended := context.WithCancel(ctx)
	defer ended()
	go func() {
		defer ended()
		h.session.Wait(live, supervisor.Wait{IgnoreInput: true})
	}()
	follower.Follow(live, nil)
}
