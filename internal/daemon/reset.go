package daemon

import (
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/supervisor"
)

// firstMoments is how long a reset watches a command, so that one which fails at once
// is not reported as running.
const firstMoments = 250 * time.Millisecond

func (h *handle) reset(caller repls.Caller, r api.ManageRequest, w wait) (api.Reply, error) {
	target, err := h.repls.Reset(h.ctx, caller, h.session, r.Env, w.deadline)
	if err != nil {
		return api.Reply{}, err
	}
	if target != nil {
		return h.awaitRestart(target)
	}
	w = w.on(h.session.Last())
	if !w.hasCondition() {
		w.deadline = time.Now().Add(firstMoments)
	}
	status := h.await(w)
	exitedAgain := status.Restarts > 0 || h.session.Phase() == supervisor.PhaseBackingOff
	var body content
	if status.State != supervisor.Running || exitedAgain {
		body = h.excerpt(w, status, reading.Between(w.From, h.log.End()))
		body.read = nil // Whether a later until sees the output must not depend on how soon it came.
	}
	reply, err := h.reply(w.Command, status, body)
	reply.Restarted = true
	if exitedAgain && h.session.Live() {
		addWarning(&reply.Status, "it has exited again, and its restart policy is retrying")
	}
	return reply, err
}
