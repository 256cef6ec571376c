package daemon

import (
	"errors"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// stop replies with what the tree printed while it was being ended.
func (d *daemon) stop(c *call, r api.StopRequest) (api.Reply, error) {
	if r.Grace < 0 {
		return api.Reply{}, errors.New("grace_s cannot be negative")
	}
	if r.NamesAny() {
		return d.acrossDaemons(c, r.Several, func(c *call, p part) (api.Reply, error) {
			r := r
			r.Several = p.Several
			return carryOutPart(c, p, "stop", r, d.stopHere)
		})
	}
	h, err := d.find(c, r.Target)
	if asUnstarted(err) != nil {
		if blocks, _ := d.cancelStarts(c, []string{r.ID}); len(blocks) > 0 {
			return blocks[0], nil
		}
		h, err = d.find(c, r.Target) // It has just started.
	}
	if err != nil {
		return api.Reply{}, err
	}
	before := h.log.End()
	status := h.session.Stop(graceOf(r, h.session))
	return h.reply(h.session.Last(), status, h.lastWords(before, status))
}

// stopHere stops this daemon's part of several sessions, dependants first.
func (d *daemon) stopHere(c *call, r api.StopRequest) (api.Reply, error) {
	unstarted, others := d.cancelStarts(c, r.IDs)
	r.IDs = others
	if r.Services {
		d.stacks.CancelPending(c.caller.Workspace)
	}
	handles, _, err := d.openSeveral(c, r.Several, nil)
	if err != nil {
		return api.Reply{}, err
	}
	var sessions []*supervisor.Session
	var before []supervisor.Pos
	for _, h := range handles {
		sessions, before = append(sessions, h.session), append(before, h.log.End())
	}
	statuses := d.sup.StopAll(sessions, func(s *supervisor.Session) time.Duration { return graceOf(r, s) })
	var blocks []*block
	for i, h := range handles {
		b := &block{handle: h, command: h.session.Last(), status: statuses[i]}
		b.compose = func() (content, error) { return h.lastWords(before[i], statuses[i]), nil }
		b.draft()
		blocks = append(blocks, b)
	}
	troubleFirst(r.Several, blocks)
	reply, err := c.blocksReply(c.leaveRoomFor(r.Several, unstarted), handles, blocks)
	if len(unstarted) > 0 {
		reply.Blocks, reply.Hint = append(reply.Blocks, unstarted...), ""
	}
	return reply, err
}

func graceOf(r api.StopRequest, s *supervisor.Session) time.Duration {
	if r.OwnGrace {
		return s.Grace()
	}
	return r.Grace
}

// lastWords returns what a stopped session has printed since a position.
func (h *handle) lastWords(before supervisor.Pos, status supervisor.Status) content {
	span := reading.Between(before, h.log.End())
	if h.session.Info().REPL {
		span.From = span.To // A shell's "exit" tells the client nothing.
	}
	return h.excerpt(wait{}, status, span)
}
