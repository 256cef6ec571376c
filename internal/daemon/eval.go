package daemon

import (
	"errors"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/repls"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// evalTries is how often an eval looks for its REPL, if that ends while the code is queued.
const evalTries = 3

func (d *daemon) eval(c *call, r api.EvalRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	wanted := repls.Request{
		Session: r.Session, Preset: r.Preset, New: r.New,
		Cwd: r.Cwd, Env: r.Env, Environment: r.Environment, Keep: r.Keep, Deadline: w.deadline,
	}
	began, restarted := time.Now(), false
	for try := 1; ; try++ {
		target, revived, err := d.repls.Find(c.ctx, c.caller, wanted)
		if err != nil {
			return api.Reply{}, err
		}
		restarted = restarted || revived
		h, err := d.open(c, target.Session())
		if err != nil {
			return api.Reply{}, err
		}
		warning := c.sharedREPLWarning(h.session, began)
		var reply api.Reply
		if r.Open {
			reply, err = h.awaitPrompt(target)
		} else {
			reply, err = h.evaluate(target, repl.Request{Code: r.Code, Title: r.Title, Timeout: c.timeout(r.Timeout), LeaveOpen: r.LeaveOpen}, w)
		}
		// A REPL that ends while the code is queued is revived like one that had ended
		// before, unless somebody stopped it.
		if errors.Is(err, repl.ErrEnded) && try < evalTries && h.session.Info().Status.State != supervisor.Stopped {
			continue
		}
		reply.Restarted = reply.Restarted || restarted
		if err == nil && warning != "" && c.client.noteWarning(h.session, warning) {
			addWarning(&reply.Status, warning)
		}
		if err == nil {
			d.noteLingering(c, h, began, &reply.Status)
		}
		if err == nil && h.firstUse && r.Session != "" && r.Preset == "" {
			_, note := d.namesakeNote(c, r.Session)
			addHint(&reply.Status, note)
		}
		return reply, err
	}
}

// awaitPrompt announces the session, and replies once the REPL is ready for code.
func (h *handle) awaitPrompt(target *repl.REPL) (api.Reply, error) {
	h.out.announce(h.session)
	if err := target.Ready(h.ctx); err != nil {
		return api.Reply{}, err
	}
	return h.reply(nil, h.session.Status(nil), content{})
}

// evaluate queues the code for as long as w lasts, and replies with its output.
func (h *handle) evaluate(target *repl.REPL, request repl.Request, w wait) (api.Reply, error) {
	request.Patience = time.Until(w.deadline)
	used := h.firstUse && len(h.session.History()) > 0
	command, err := target.Eval(h.ctx, request)
	if err != nil {
		return api.Reply{}, err
	}
	w = w.on(command)
	if used {
		h.cursor.SkipTo(w.From) // What others did before is no news to this client.
	} else if h.firstUse {
		h.delivery.ReportTree(h.session.Info().Started) // A restart before the first code has lost nothing.
	}
	alone, done := h.client.beginEval(h.session)
	defer done()
	var hint string
	if alone { // Otherwise the earlier command's own call is about to tell of it.
		hint = h.earlierCommandHint()
	}
	h.cursor.Follow(command)
	defer h.endIfCancelled(w)
	reply, err := h.awaitReply(w)
	addHint(&reply.Status, hint)
	return reply, err
}
