package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// A query is what a read asks to see, checked before it waits.
type query struct {
	view       string
	selection  reading.Selection
	filter     *regexp.Regexp
	scrollback int
}

func newQuery(r api.ReadRequest) (query, error) {
	selection, err := reading.NewSelection(r.From, r.Lines, r.Tail, r.Grep, r.Stream)
	if err != nil {
		return query{}, err
	}
	selection, err = selection.Refined(r.Context, r.Offset)
	if err != nil {
		return query{}, err
	}
	filter, err := reading.CompilePattern("filter", "", r.Filter)
	if err != nil {
		return query{}, err
	}
	if err := checkView(r.View); err != nil {
		return query{}, err
	}
	q := query{view: cmp.Or(r.View, textView), selection: selection, filter: filter, scrollback: r.Scrollback}
	selectsLines := selection.IgnoresCursor() || selection.Lines > 0
	switch {
	case q.view == screenView && (selectsLines || selection.Stream != logstore.Both):
		return query{}, errors.New("view=screen goes with none of from, lines, tail, grep and stream")
	case q.view == summaryView && (r.Context > 0 || r.Offset > 0):
		return query{}, errors.New("view=summary goes with neither context nor offset")
	case filter != nil && (selectsLines || q.view != textView || r.Latest || r.Whole):
		return query{}, errors.New("filter applies to unread lines, and of the other ways to select only stream goes with it")
	}
	return q, nil
}

func (d *daemon) read(c *call, r api.ReadRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	w.OwnPort = r.OwnPort
	q, err := newQuery(r)
	if err != nil {
		return api.Reply{}, err
	}
	if r.NamesAny() {
		return d.readSeveral(c, r, w, q)
	}
	h, err := d.find(c, r.Target)
	if isPending(err) {
		ctx, cancel := context.WithDeadline(c.ctx, w.deadline)
		defer cancel()
		h, err = d.findOnceStarted(ctx, c, r.ID)
	}
	if isPending(err) {
		return asUnstarted(err).reply(r.ID), nil
	}
	if err != nil {
		return api.Reply{}, err
	}
	if err := checkStream(h.session, q.selection.Stream); err != nil {
		return api.Reply{}, err
	}
	w = h.readWait(w, q.selection.Stream, r.Latest)
	if r.Latest && w.Command != nil {
		return h.awaitReply(w.on(w.Command))
	}
	if !r.Quiet && !q.selectsText() {
		w.view = r.View
		w = h.watchScreen(w)
	}
	status := d.awaitRead(h, w)
	if r.Quiet {
		return h.statusReply(status), nil
	}
	body, err := h.answer(q, w, status)
	if err != nil {
		return api.Reply{}, err
	}
	return h.readReply(w.Command, status, body)
}

// selectsText reports whether the query names a part of the log, which no screen can stand for.
func (q query) selectsText() bool {
	return q.selection.IgnoresCursor() || q.selection.Lines > 0 || q.selection.Stream != logstore.Both || q.filter != nil
}

// checkStream refuses a stream that the session does not have.
func checkStream(s *supervisor.Session, stream logstore.Stream) error {
	if stream == logstore.Stderr && s.Info().Terminal {
		return errors.New("a terminal has one stream: leave stream out, or run the command without tty")
	}
	return checkUnmerged(s, stream)
}

// checkUnmerged refuses the stderr of a session that has merged it into its stdout.
func checkUnmerged(s *supervisor.Session, stream logstore.Stream) error {
	if stream == logstore.Stderr && s.Info().Merged {
		return errors.New("the command's stderr was merged into its stdout: leave stream out")
	}
	return nil
}

// awaitRead is h.await, except that a port must have been opened for the session.
func (d *daemon) awaitRead(h *handle, w wait) supervisor.Status {
	if w.Port == 0 {
		return h.await(w)
	}
	only := &reader{handle: h, wait: w}
	d.newGroupWait(w, only).await(h.ctx)
	return only.status
}

// readReply is reply for a read. The end of the session then counts as told, even if the
// client was following no command.
func (h *handle) readReply(c *supervisor.Command, status supervisor.Status, body content) (api.Reply, error) {
	reply, err := h.reply(c, status, body)
	ended := status.State != supervisor.Running && status.State != supervisor.Input && !h.session.Live()
	if c == nil && ended {
		h.delivery.ReportEnd(h.session.Last())
	}
	return reply, err
}

// readWait completes the wait of a read, which has no command of its own: it is for
// the one that the client would mean, and a pattern is tried on what is unread.
func (h *handle) readWait(w wait, stream logstore.Stream, latest bool) wait {
	w.Stream = stream
	w.Earlier, w.From = h.cursor.Unread(stream)
	if latest {
		w.Command = h.session.Newest()
	} else {
		w.Command = h.cursor.Subject(h.session)
	}
	if last := h.session.Last(); h.isProgram(w.Command) && h.isProgram(last) {
		w.Command = last // A reset may have replaced the program that the client was following.
	}
	if w.Command == nil && !w.hasCondition() {
		w.deadline = time.Now() // No command's end is to come.
	}
	// What a finished command left running may yet print, or listen. Only a client
	// that has been waiting for a REPL's command must hear of its end first.
	if w.hasCondition() && !latest && !w.Command.Running() && h.session.Live() {
		if !h.session.Info().REPL || !h.cursor.Follows(w.Command) {
			w.Command = nil
		}
	}
	return w
}

// isProgram reports whether c is a start of the session's own program, and not code in it.
func (h *handle) isProgram(c *supervisor.Command) bool {
	return c != nil && !c.Info().Nested && !h.session.Info().REPL
}

// answer returns what a query gets of the session, once the wait is over. A summary and
// the matches of a grep leave the cursor where it is.
func (h *handle) answer(q query, w wait, status supervisor.Status) (content, error) {
	switch {
	case q.scrollback > 0:
		return h.screenWithScrollback(q.scrollback)
	case q.view == screenView:
		return h.screen(w)
	case w.Screen.Snapshot() != nil:
		return h.textAndScreen(w, status, h.unread(w.Command, logstore.Both)...), nil
	case q.view == summaryView:
		return h.selectedSummary(q.selection, status)
	case q.selection.Grep != nil:
		span := q.selection.Span(h.log)
		matches, err := h.source.Matches(h.ctx, span, q.selection)
		return h.explained(h.findings(matches, span), q.selection), err
	case q.selection.From > 0:
		if err := q.selection.CheckOffset(h.log); err != nil {
			return content{}, err
		}
		page, span := h.source.Page(q.selection.Span(h.log))
		return h.explained(content{Excerpt: page, from: &span.From, read: []supervisor.Span{span}}, q.selection), nil
	case q.selection.Tail > 0:
		w.condense = false // The caller has asked for these very lines.
		return h.spanContent(w, status, q.selection.Span(h.log))
	case q.filter != nil:
		growing := h.session.Live()
		unread := h.unread(w.Command, q.selection.Stream)
		matches, read, err := h.source.Filter(h.ctx, unread, q.filter, growing)
		return content{Excerpt: matches, from: &unread[0].From, read: read}, err
	}
	w.condense = w.condense && q.selection.Lines == 0
	return h.spanContent(w, status, reading.FirstLines(h.log, h.unread(w.Command, q.selection.Stream), q.selection.Lines)...)
}

// explained gives a body that has no text a hint that says why.
func (h *handle) explained(body content, chosen reading.Selection) content {
	if body.Text == "" && len(body.Omissions) == 0 {
		body.hint = chosen.WhyEmpty(h.log)
	}
	return body
}

// findings is the content for what a search of the span has found. An error of an earlier
// run would pass for a present one, so the hint says where the latest run begins.
func (h *handle) findings(found reading.Excerpt, span supervisor.Span) content {
	body := content{Excerpt: found, from: &span.From, searched: []supervisor.Span{span}}
	if start := h.session.TreeStart(); found.Text != "" && span.From.Line < start.Line && !h.session.Info().REPL {
		body.hint = fmt.Sprintf("the latest run begins at line %d", start.Line+1)
	}
	return body
}

// unread returns at least one span, which may be empty. The last stops at the end of
// c, the command that the reply is about, if a prompt or another command has followed.
func (h *handle) unread(c *supervisor.Command, stream logstore.Stream) []supervisor.Span {
	gaps, from := h.cursor.Unread(stream)
	end := h.log.End()
	if c != nil && (h.session.Last() != c || c.Info().Status.Guessed) {
		end = h.outputEnd(c)
	}
	rest := reading.Between(from, end)
	rest.Stream = stream
	return append(gaps, rest)
}

// spanContent returns an excerpt of the spans, or streams them whole if w asks for that.
func (h *handle) spanContent(w wait, status supervisor.Status, spans ...supervisor.Span) (content, error) {
	if !w.whole {
		return h.excerpt(w, status, spans...), nil
	}
	for _, span := range spans {
		if _, err := io.Copy(h.logWriter(), h.log.Reader(span.From, span.To, span.Stream)); err != nil {
			return content{}, err
		}
	}
	if w.excerpt {
		return h.excerpt(w, status, spans...), nil
	}
	return content{read: spans}, nil
}
