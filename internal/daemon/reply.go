package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

// A wait is a request's api.Waiting, checked before anything is started.
type wait struct {
	supervisor.Wait
	deadline time.Time

	whole, excerpt, endOnCancel bool
	firstFrames                 int
}

func newWait(w api.Waiting) (wait, error) {
	checked := wait{supervisor.Wait{Port: w.UntilPort, IgnoreInput: w.IgnoreInput}, time.Now().Add(w.Wait), w.Whole, w.Excerpt, w.EndOnCancel, w.FirstFrames}
	if w.UntilPort < 0 || w.UntilPort > 65535 {
		return checked, fmt.Errorf("until_port must be from 1 to 65535, not %d", w.UntilPort)
	}
	var err error
	checked.Until, err = reading.CompilePattern("until", "(?m)", w.Until)
	return checked, err
}

func (v *view) await(w wait) supervisor.Status {
	v.firstFrames = w.firstFrames
	ctx, cancel := context.WithDeadline(v.ctx, w.deadline)
	defer cancel()
	return v.session.Wait(ctx, w.Wait)
}

// end is where the output of a reply about c ends. A REPL's later output is
// another command's.
func (v *view) end(c *supervisor.Command) logstore.Pos {
	if c != nil && (v.session.Info().REPL || c.Info().Nested) {
		return c.Span().To
	}
	return v.log.End()
}

// conclude waits, and replies with the output from w.From on.
func (v *view) conclude(w wait) (api.Reply, error) {
	if w.whole {
		return v.concludeWhole(w)
	}
	status := v.await(w)
	end := v.end(w.Command)
	from := w.From
	if w.Echo != "" || w.Command == nil || from != w.Command.Span().From {
		from = v.session.SkipEcho(from, w.Echo)
	}
	reply, err := v.reply(w.Command, status, supervisor.Span{From: earlier(from, end), To: end})
	if err == nil {
		v.place.markRead(supervisor.Span{From: earlier(w.From, end), To: end})
	}
	return reply, err
}

// reply gives a status and as much of the spans as a reply may hold. A cancelled
// call gets none, and so leaves all of it unread.
func (v *view) reply(c *supervisor.Command, status supervisor.Status, spans ...supervisor.Span) (api.Reply, error) {
	if err := v.ctx.Err(); err != nil {
		return api.Reply{}, err
	}
	reply := api.Reply{Status: v.status(c, status)}
	how := reading.Shortening{Frames: traces.Limit{First: v.firstFrames}}
	if r := v.knownREPL(v.session); r != nil && r.Preset() != nil && status.Exit != nil && *status.Exit != 0 {
		how.Traces = traces.Compile(r.Preset().Frame, r.Preset().FrameDetail)
	}
	e := v.source().Excerpt(spans, how)
	reply.Output, reply.Omissions, reply.Omitted = e.Text, e.Omissions, e.Omitted()
	if e.Omits(api.OmittedFrames) {
		reply.Hint = fmt.Sprintf("read from %d for the whole trace", spans[0].From.Line+1)
	}
	v.session.Sync()
	if len(spans) > 0 {
		v.noteLoss(&reply.Status, spans[0].From)
	}
	return reply, nil
}

// noteLoss says so if text from here on is gone from the log.
func (v *view) noteLoss(status *api.Status, from logstore.Pos) {
	stats := v.log.Stats()
	if from.Offset <= stats.Dropped || stats.Lost > 0 {
		status.Dropped = max(stats.Dropped, stats.Lost)
	}
	if stats.Err != nil {
		status.Warning = fmt.Sprintf("the log could not be written or read whole: %v", stats.Err)
	}
}

// status is what the client is told of c, or of the session if c is nil.
func (v *view) status(c *supervisor.Command, status supervisor.Status) api.Status {
	info := v.session.Info()
	told := apiStatus(info, status)
	told.ID = info.ID
	over := status.State != supervisor.Running && status.State != supervisor.Input
	v.place.told(c, over)
	if info.REPL && v.place.restarted(info.Started) {
		told.Restarted = true
	}
	if r := v.knownREPL(v.session); r != nil && !over && !status.Hidden && c != nil && (c.Info().Nested || !r.Hooked()) {
		told.Hint = r.Hint()
	}
	if c != nil && over && status.Guessed {
		// The prompt that ended it is nobody's news.
		if span := c.Span(); v.log.End().Line == span.To.Line && v.session.Last() == latestAfter(c) {
			v.place.markRead(supervisor.Span{From: span.To, To: v.log.End()})
		}
	}
	return told
}

// latestAfter is the command that is the session's latest once c has ended.
func latestAfter(c *supervisor.Command) *supervisor.Command {
	if c.Outer().Running() {
		return c.Outer()
	}
	return c
}

func apiStatus(info supervisor.Info, s supervisor.Status) api.Status {
	status := api.Status{
		State: string(s.State), Exit: s.Exit, Guessed: s.Guessed, Hidden: s.Hidden, Matched: s.Matched,
		Killed: s.Killed, Survivors: s.Survivors, Left: s.Left,
		Restarted: s.Restarted, Restarts: s.Restarts, GaveUp: s.GaveUp, Cwd: s.Dir, Warning: s.Warning,
	}
	if s.State == supervisor.Limit {
		status.MemoryMB = info.MemoryBytes >> 20
	}
	return status
}
