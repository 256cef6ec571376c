package daemon

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// readSeveral is read for a list or "*".
func (d *daemon) readSeveral(c *call, r api.ReadRequest, w wait, q query) (api.Reply, error) {
	switch {
	case r.Latest || (r.Whole && !r.Quiet):
		return api.Reply{}, errors.New("the whole output, or the latest command's, is read from one session at a time")
	case r.All && w.Port != 0:
		return api.Reply{}, errors.New("only one session can listen on a port: wait for the first, not for all")
	}
	parts, err := d.divide(c, r.Several)
	if err != nil {
		return api.Reply{}, err
	}
	readPart := func(c *call, p part, r api.ReadRequest) (api.Reply, error) {
		r.Several = p.Several
		return carryOutPart(c, p, "read", r, d.readHere(q))
	}
	if len(parts) > 1 && r.Wait > 0 && !r.All {
		awaitFirstPart(c, parts, r, readPart)
		r.Wait = 0
	}
	return inParts(c, parts, func(c *call, p part) (api.Reply, error) { return readPart(c, p, r) })
}

// awaitFirstPart waits until a session of any daemon ends the wait. It leaves everything
// unread, so that a read without a wait then finds the same reason, or the same error.
func awaitFirstPart(c *call, parts []part, r api.ReadRequest, readPart func(*call, part, api.ReadRequest) (api.Reply, error)) {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	r.Quiet = true
	_, _ = inParts(c.withContext(ctx), parts, func(c *call, p part) (api.Reply, error) {
		reply, err := readPart(c, p, r)
		if err != nil || reply.ID != "" || (reply.Name != "" && reply.State != api.Pending) {
			cancel()
		}
		return reply, err
	})
}

// readHere returns the operation that reads this daemon's part of a call.
func (d *daemon) readHere(q query) func(*call, api.ReadRequest) (api.Reply, error) {
	return func(c *call, r api.ReadRequest) (api.Reply, error) {
		readers, unstarted, err := d.awaitSeveral(c, r, q)
		if err != nil {
			return api.Reply{}, err
		}
		slices.SortStableFunc(readers, func(a, b *reader) int { return cmp.Compare(a.rank(), b.rank()) })
		var handles []*handle
		var blocks []*block
		for _, reader := range readers {
			handles = append(handles, reader.handle)
			if b := reader.block(q, r.Quiet); b != nil {
				blocks = append(blocks, b)
			}
		}
		decided := len(readers) > 0 && readers[0].endsWait() // Once delivered, an end is known.
		reply, err := c.blocksReply(c.leaveRoomFor(r.Several, unstarted), handles, blocks)
		reply.Blocks = append(reply.Blocks, unstarted...)
		if len(unstarted) > 0 && (len(readers) == 0 || unstarted[0].State != api.Pending) {
			reply.Status = api.Status{Name: unstarted[0].Name, State: unstarted[0].State}
		} else if len(unstarted) > 0 {
			reply.State = api.Running
		}
		if err == nil && decided {
			first := reply.Blocks[0]
			reply.Status = api.Status{ID: first.ID, Name: first.Name, State: first.State, Exit: first.Exit, Signal: first.Signal, Matched: first.Matched}
		}
		return reply, err
	}
}

// awaitSeveral waits on the sessions that a request names. "*" takes in the services that
// start meanwhile. It also returns a block for each named service that has still not started,
// with the pending ones last.
func (d *daemon) awaitSeveral(c *call, r api.ReadRequest, q query) (readers []*reader, unstarted []api.Reply, err error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := d.chooseToRead(c, r.Several, r.Wait > 0)
	if err != nil {
		return nil, nil, err
	}
	known := map[*supervisor.Session]bool{}
	newReader := func(h *handle) *reader {
		known[h.session] = true
		return &reader{handle: h, wait: h.readWait(w, q.selection.Stream, false)}
	}
	group := d.newGroupWait(w)
	group.all = r.All
	for i, h := range chosen.handles {
		reader := newReader(h)
		if c.endWasNews(h) || (i >= chosen.named && h.hadEndedWell()) {
			reader.oldEnd = h.session.Last()
		}
		group.readers = append(group.readers, reader)
	}
	if r.Services && r.Wait > 0 {
		isNew := func(s *supervisor.Session) bool { return s.Info().Started.After(w.Began) }
		group.changed = d.sup.Changed
		group.newcomers = func() (readers []*reader) {
			for _, s := range d.services(c, isNew) {
				if known[s] {
					continue
				}
				if h, err := d.open(c, s); err == nil { // One that has no log has nothing to read.
					readers = append(readers, newReader(h))
				}
			}
			return readers
		}
	}
	if len(chosen.pending) > 0 {
		ctx, cancel := context.WithDeadline(c.ctx, w.deadline)
		defer cancel()
		group.late, group.giveUpLate = d.awaitStarts(ctx, c, chosen.pending), cancel
		group.admit = func(start lateStart) ([]*reader, bool) {
			if known[start.session] {
				return nil, false
			}
			h, err := d.openLateStart(c, start)
			switch {
			case err == nil:
				return []*reader{newReader(h)}, false
			case !slices.Contains(r.IDs, start.name):
				return nil, false // News tells of a service that "*" has waited for in vain.
			}
			unstarted = append(unstarted, c.failureBlock(start.name, err))
			return nil, !isPending(err)
		}
	}
	group.await(c.ctx)
	sortUnstarted(unstarted)
	return group.readers, unstarted, nil
}

// hadEndedWell reports whether a service has succeeded or was stopped, and the client never
// saw it run. Nobody who waits on "*" is waiting for that.
func (h *handle) hadEndedWell() bool {
	return !h.session.Live() && !h.cursor.Follows(h.session.Last()) && !hasFailed(h.session.Info().Status)
}

func hasFailed(status supervisor.Status) bool {
	switch status.State {
	case supervisor.Timeout, supervisor.Limit, supervisor.Lost:
		return true
	case supervisor.Stopped:
		return false
	default:
		return status.Exit != nil && *status.Exit != 0
	}
}

// rank orders the blocks: matches, failures, what else ends a wait, and then the rest.
func (r *reader) rank() int {
	ends := r.endsWait()
	return slices.Index([]bool{r.status.Matched, ends && hasFailed(r.status), ends, true}, true)
}

// block returns the reader's drafted block, or nil if it has nothing to say. A quiet read
// is for statuses, so there each has one.
func (r *reader) block(q query, quiet bool) *block {
	b := &block{handle: r.handle, command: r.wait.Command, status: r.status}
	if quiet {
		if r.oldEnd != nil && !r.endsWait() {
			return nil
		}
		return b
	}
	b.compose = func() (content, error) {
		if err := checkStream(r.session, q.selection.Stream); err != nil {
			return content{}, err
		}
		return r.answer(q, r.wait, r.status)
	}
	b.draft()
	hasText := b.body.Text != "" || len(b.body.Omissions) > 0
	newWarning := b.status.Warning != "" && (r.session.Live() || b.status.Warning != r.status.Warning)
	if hasText || newWarning || r.status.Matched || r.status.State == supervisor.Input || r.hasUntoldEnd() {
		return b
	}
	return nil
}

// noteNewsTold notes that the call's reply brings the client's news up to now.
func (c *call) noteNewsTold() {
	if c.header.Get(api.NewsHeader) == "" || c.ctx.Err() != nil {
		return
	}
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	c.client.newsTold = time.Now()
}

// endWasNews reports whether a service that the client was using ended before its last reply,
// which then said so.
func (c *call) endWasNews(h *handle) bool {
	info := h.session.Info()
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	return info.Service && !h.firstUse && !info.Ended.IsZero() && info.Ended.Before(c.client.newsTold)
}
