package daemon

import (
	"cmp"
	"fmt"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// content is what a reply has besides its status. The zero value is nothing.
type content struct {
	reading.Excerpt
	// from is where in the log the text was taken from. It is nil for a screen.
	from *logstore.Pos
	// read is what counts as read once the reply has arrived.
	read []supervisor.Span
	// searched is what a search or a summary has gone through without reading it.
	searched []supervisor.Span
	// cursor is the ROW,COLUMN of a screen's cursor. It is "" unless the text ends in a screen.
	cursor string
	// isSummary means that the text is a digest of the log.
	isSummary bool
	// hint is the reply's, unless it has another.
	hint string
}

// reply tells the status of c, or of the session if c is nil, gives the content,
// and moves the client's cursor on. A cancelled call gets no reply, and so leaves
// everything unread.
func (h *handle) reply(c *supervisor.Command, status supervisor.Status, body content) (api.Reply, error) {
	if err := h.ctx.Err(); err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Status: h.reportStatus(c, status), Output: body.Text, Omissions: body.Omissions}
	if body.isSummary {
		reply.View = summaryView
	}
	if body.cursor != "" {
		reply.View, reply.Cursor = screenView, body.cursor
		reply.Hint = "" // Advice that rests on the log's last line does not fit a screen.
	}
	reply.Omitted, reply.Hint = body.Omitted(), cmp.Or(reply.Hint, body.hint)
	if body.from != nil {
		if reply.Hint == "" && body.Omits(api.OmittedFrames) {
			reply.Hint = fmt.Sprintf("read from %d for the whole trace", body.from.Line+1)
		}
		h.noteLoss(&reply.Status, *body.from)
	}
	h.noteShortfall(&reply.Status)
	h.findPictures(&reply.Status, body)
	h.delivery.MarkRead(body.read...)
	return reply, nil
}

// noteLoss says in the status if text from a position on is gone from the log.
func (h *handle) noteLoss(status *api.Status, from logstore.Pos) {
	h.session.Sync() // A write that fails now belongs in this reply.
	stats := h.log.Stats()
	if from.Offset <= stats.Dropped || stats.Lost > 0 {
		status.Dropped = max(stats.Dropped, stats.Lost)
	}
	if stats.Err != nil {
		status.Warning = fmt.Sprintf("the log could not be written or read whole: %v", stats.Err)
	}
}

// noteShortfall warns if a start that the call has caused or seen lacks some of its
// caller's attributes.
func (h *handle) noteShortfall(status *api.Status) {
	shortfall := cmp.Or(h.session.TakeShortfall(), h.shortfall)
	if shortfall != "" && status.Warning != "" {
		status.Warning += "; "
	}
	status.Warning += shortfall
}

// statusReply gives a status alone, and leaves the client's cursor as it is.
func (h *handle) statusReply(status supervisor.Status) api.Reply {
	return api.Reply{Status: sessionStatus(h.session.Info(), status)}
}

// reportStatus returns the status of c, or of the session if c is nil, and notes in
// the cursor that the client knows it.
func (h *handle) reportStatus(c *supervisor.Command, status supervisor.Status) api.Status {
	info := h.session.Info()
	told := sessionStatus(info, status)
	if info.REPL && h.delivery.ReportTree(info.Started) {
		told.Restarted = true
	}
	told.Hint = h.hint(c, status)
	switch {
	case c == nil:
	case status.State == supervisor.Running || status.State == supervisor.Input:
		h.cursor.Follow(c)
	default:
		h.delivery.ReportEnd(c)
		if status.Guessed {
			h.skipPrompt(c)
		}
	}
	return told
}

// skipPrompt counts the prompt that showed the end of c as read, if nothing has
// followed it.
func (h *handle) skipPrompt(c *supervisor.Command) {
	latest := c
	if c.Outer().Running() {
		latest = c.Outer()
	}
	prompt := supervisor.Span{From: c.Span().To, To: h.log.End()}
	if prompt.To.Line == prompt.From.Line && h.session.Last() == latest {
		h.delivery.MarkRead(prompt)
	}
}

// sessionStatus is commandStatus with the session's id.
func sessionStatus(info supervisor.Info, s supervisor.Status) api.Status {
	status := commandStatus(info, s)
	status.ID = info.ID
	return status
}

// commandStatus translates the status of the session that info describes, or of
// one of its commands.
func commandStatus(info supervisor.Info, s supervisor.Status) api.Status {
	status := api.Status{
		State: string(s.State), Exit: s.Exit, Signal: string(s.Signal), Guessed: s.Guessed, Hidden: s.Hidden, Matched: s.Matched,
		Killed: s.Killed, Survivors: s.Survivors, Left: s.Left,
		Restarted: s.Restarted, Restarts: s.Restarts, GaveUp: s.GaveUp, Cwd: s.Dir, Warning: s.Warning,
	}
	if s.State == supervisor.Limit {
		status.MemoryMB = info.MemoryBytes >> 20
	}
	return status
}
