package daemon

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

func (c *call) read(r api.ReadRequest) (api.Reply, error) {
	w, err := newWait(r.Waiting)
	if err != nil {
		return api.Reply{}, err
	}
	chosen, err := reading.NewSelection(r.From, r.Lines, r.Tail, r.Grep, r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	filter, err := reading.CompilePattern("filter", "", r.Filter)
	if err != nil {
		return api.Reply{}, err
	}
	whole := chosen.From > 0 || chosen.Tail > 0 || chosen.Grep != nil
	switch {
	case r.View != "" && r.View != "text" && r.View != "screen" && r.View != "summary":
		return api.Reply{}, fmt.Errorf("view is text, screen or summary, not %q", r.View)
	case r.View == "screen" && (whole || chosen.Lines > 0 || chosen.Stream != logstore.Both):
		return api.Reply{}, errors.New("view=screen goes with none of from, lines, tail, grep and stream")
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	if chosen.Stream == logstore.Stderr && v.session.Info().Terminal {
		return api.Reply{}, errors.New("a terminal has one stream: leave stream out, or run the command without tty")
	}
	w.Command, w.Stream = v.place.subject(v.session), chosen.Stream
	w.Earlier, w.From = v.place.unread(v.log, chosen.Stream)
	if r.Latest {
		w.Command = v.session.Newest()
	}
	if w.Command == nil && w.Until == nil && w.Port == 0 {
		w.deadline = time.Now() // no command's end is to come
	}
	// What a finished command left may yet print, or listen. Only a client that has
	// been waiting for a REPL's command must hear of its end first.
	if (w.Until != nil || w.Port != 0) && !r.Latest && !w.Command.Running() && v.session.Live() &&
		(!v.session.Info().REPL || !v.place.follows(w.Command)) {
		w.Command = nil
	}
	if r.Latest && w.Command != nil {
		w.From = w.Command.Span().From
		return v.conclude(w)
	}
	status := v.await(w)
	switch {
	case r.Quiet:
		return api.Reply{Status: v.statusAlone(status)}, nil
	case r.View == "screen":
		return v.readScreen(w.Command, status)
	case r.View == "summary":
		span := chosen.Span(v.log)
		e, err := v.source().Summary(c.ctx, span, chosen)
		return v.withExcerpt(w.Command, status, e, span.From), err
	case chosen.Grep != nil:
		span := chosen.Span(v.log)
		e, err := v.source().Matches(c.ctx, span, chosen)
		return v.withExcerpt(w.Command, status, e, span.From), err
	case chosen.From > 0:
		e, page := v.source().Page(chosen.Span(v.log))
		reply := v.withExcerpt(w.Command, status, e, page.From)
		v.place.markRead(page)
		return reply, nil
	case filter != nil:
		growing := v.session.Live()
		e, spans, err := v.source().Filter(c.ctx, v.unreadSpans(w.Command, chosen), filter, growing)
		if err != nil {
			return api.Reply{}, err
		}
		for _, span := range spans {
			v.place.markRead(span)
		}
		return v.withExcerpt(w.Command, status, e, spans[0].From), nil
	}
	spans := []supervisor.Span{chosen.Span(v.log)}
	if !whole {
		spans = v.unreadSpans(w.Command, chosen)
	}
	shown := spans
	for i := 0; w.whole && i < len(spans); i++ {
		if _, err := io.Copy(c, v.log.Reader(spans[i].From, spans[i].To, spans[i].Stream)); err != nil {
			return api.Reply{}, err
		}
	}
	if w.whole && !w.excerpt {
		shown = nil
	}
	reply, err := v.reply(w.Command, status, shown...)
	for _, span := range spans {
		if err == nil {
			v.place.markRead(span)
		}
	}
	return reply, err
}

// statusAlone leaves the client's place as it is.
func (v *view) statusAlone(status supervisor.Status) api.Status {
	told := apiStatus(v.session.Info(), status)
	told.ID = v.session.ID()
	return told
}

// unreadSpans stops at the end of the command that the reply is about, if another
// has begun since.
func (v *view) unreadSpans(c *supervisor.Command, chosen reading.Selection) []supervisor.Span {
	spans, from := v.place.unread(v.log, chosen.Stream)
	end := v.log.End()
	if c != nil && (v.session.Last() != c || c.Info().Status.Guessed) {
		end = v.end(c)
	}
	spans = append(spans, supervisor.Span{From: earlier(from, end), To: end, Stream: chosen.Stream})
	return reading.FirstLines(v.log, spans, chosen.Lines)
}

func (v *view) source() reading.Source {
	return reading.Source{Log: v.log, Budget: v.config.ReplyBytes, Patterns: v.config.matcher}
}

func (v *view) withExcerpt(c *supervisor.Command, status supervisor.Status, e reading.Excerpt, from logstore.Pos) api.Reply {
	reply := api.Reply{Status: v.status(c, status), Output: e.Text, Omissions: e.Omissions}
	reply.Omitted = e.Omitted()
	v.noteLoss(&reply.Status, from)
	return reply
}

func (v *view) readScreen(c *supervisor.Command, status supervisor.Status) (api.Reply, error) {
	lines, col, row, err := v.session.Screen()
	if err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Status: v.status(c, status)}
	reply.Cursor = fmt.Sprintf("%d,%d", row, col)
	e := reading.Screen(lines, v.config.ReplyBytes)
	reply.Output, reply.Omissions, reply.Omitted = e.Text, e.Omissions, e.Omitted()
	return reply, nil
}
