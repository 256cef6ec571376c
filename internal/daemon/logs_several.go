package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

// maxUnfinished is how much of a line is held back for its newline. A longer one is broken.
const maxUnfinished = 1 << 20

// logsOfSeveral is logs for a list or "*". The reply has a block for each log that lacks something.
func (d *daemon) logsOfSeveral(c *call, r api.LogsRequest, selection reading.Selection) (api.Reply, error) {
	return d.acrossDaemons(c, r.Several, func(c *call, p part) (api.Reply, error) {
		r := r
		r.Several = p.Several
		return carryOutPart(c, p, "logs", r, func(c *call, r api.LogsRequest) (api.Reply, error) {
			return d.logsHere(c, r, selection)
		})
	})
}

// logsHere streams this daemon's part of the logs.
func (d *daemon) logsHere(c *call, r api.LogsRequest, selection reading.Selection) (api.Reply, error) {
	began := time.Now()
	follows := r.Follow && selection.Lines == 0
	chosen, err := d.chooseToRead(c, r.Several, follows)
	if err != nil {
		return api.Reply{}, err
	}
	set := logSet{request: r, selection: selection, bySession: map[*supervisor.Session]*namedLog{}}
	for _, h := range chosen.handles {
		set.add(h)
	}
	var unstarted []api.Reply
	admit := func(start lateStart) {
		if err := d.addLateStart(c, &set, start); err != nil {
			unstarted = append(unstarted, c.failureBlock(start.name, err))
		}
	}
	if follows {
		set.follow(c.ctx, d.sup, d.awaitStarts(c.ctx, c, chosen.pending), admit, func() {
			if r.Services {
				d.addNewServices(c, &set, began)
			}
		})
	} else {
		for _, name := range chosen.pending {
			s, err := d.lookUp(c, name)
			admit(lateStart{name, s, err})
		}
	}
	reply := api.Reply{Status: overallStatus(chosen.handles), Blocks: unstarted}
	if len(chosen.pending) > 0 {
		reply.Hint = "" // It would say that there is no service.
	}
	for _, l := range set.logs {
		if follows {
			l.end = l.log.End()
		}
		err = errors.Join(err, l.copyTo(l.end))
		l.status.Dropped = max(l.status.Dropped, l.follower.Missed())
		if l.status.Dropped > 0 || l.status.Warning != "" {
			reply.Blocks = append(reply.Blocks, api.Reply{Status: l.status})
		}
	}
	return reply, err
}

// addNewServices adds the services that have started since a time, each from its latest start.
func (d *daemon) addNewServices(c *call, set *logSet, since time.Time) {
	for _, s := range d.services(c, func(s *supervisor.Session) bool { return s.Info().Started.After(since) }) {
		// One that is still starting has no command yet, or its former one.
		last := s.Last()
		if set.bySession[s] != nil || last == nil || last.Info().Started.Before(since) {
			continue
		}
		if h, err := d.open(c, s); err == nil { // One that has no log has nothing to print.
			set.add(h).follower.From = last.Span().From
		}
	}
}

// addLateStart adds a service that was pending, from its start, or says why it cannot.
func (d *daemon) addLateStart(c *call, set *logSet, start lateStart) error {
	if set.bySession[start.session] != nil {
		return nil
	}
	h, err := d.openLateStart(c, start)
	if err != nil {
		return err
	}
	set.add(h).follower.From = h.session.Last().Span().From
	return nil
}

// A logSet is the logs that one call streams.
type logSet struct {
	request   api.LogsRequest
	selection reading.Selection
	logs      []*namedLog
	bySession map[*supervisor.Session]*namedLog
}

// add announces a session to the client.
func (set *logSet) add(h *handle) *namedLog {
	info := h.session.Info()
	l := &namedLog{handle: h, lines: api.Lines{ID: h.out.host.qualify(info.ID), Name: info.Name}}
	l.follower, l.end, l.status = h.beginLogs(set.request, set.selection)
	l.follower.Out, l.status.Name = l, info.Name
	_ = l.send(nil) // The call's context ends if the client has gone.
	set.logs, set.bySession[h.session] = append(set.logs, l), l
	return l
}

// follow streams the logs until ctx ends or no session is live or pending. One that has ended
// and is started again meanwhile goes on. admit is called with each late start, and addMore
// whenever sessions may have started.
func (set *logSet) follow(ctx context.Context, sup *supervisor.Supervisor, late lateStarts, admit func(lateStart), addMore func()) {
	var group sync.WaitGroup
	defer group.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for following := 0; ; {
		changed := sup.Changed()
		addMore()
		live := late.count > 0
		for i, l := range set.logs {
			if i >= following {
				group.Go(func() { l.follow(ctx) })
			}
			live = live || l.session.Live()
		}
		following = len(set.logs)
		if ctx.Err() != nil || !live {
			return
		}
		select {
		case <-changed:
		case start := <-late.outcomes:
			late.count--
			admit(start)
		case <-ctx.Done():
		}
	}
}

// A namedLog streams one session's log in whole lines, so that they never mix with another's.
type namedLog struct {
	*handle
	follower *reading.Follower
	end      supervisor.Pos // is where the selected lines end
	status   api.Status
	lines    api.Lines // has no Text
	// unfinished is the text since the last newline.
	unfinished []byte
}

// follow streams the log over all the lives of its session, until ctx ends or a write fails.
func (l *namedLog) follow(ctx context.Context) {
	for ctx.Err() == nil {
		changed := l.session.Changed()
		l.followToEnd(ctx, l.follower)
		if !l.session.Live() && l.copyTo(l.log.End()) != nil {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// copyTo streams the log up to a position, with the last line even if it is unfinished.
func (l *namedLog) copyTo(end supervisor.Pos) error {
	if err := l.follower.CopyTo(end); err != nil || len(l.unfinished) == 0 {
		return err
	}
	_, err := l.Write([]byte("\n"))
	return err
}

// Write sends the lines that text finishes.
func (l *namedLog) Write(text []byte) (int, error) {
	l.unfinished = append(l.unfinished, text...)
	end := bytes.LastIndexByte(l.unfinished, '\n') + 1
	if end == 0 && len(l.unfinished) > maxUnfinished && !l.follower.JSON {
		l.unfinished = append(l.unfinished, '\n')
		end = len(l.unfinished)
	}
	if end == 0 {
		return len(text), nil
	}
	l.session.Sync()
	err := l.send(l.unfinished[:end])
	l.unfinished = bytes.Clone(l.unfinished[end:])
	return len(text), err
}

func (l *namedLog) send(text []byte) error {
	lines := l.lines
	lines.Text = text
	data, _ := json.Marshal(lines) // Plain data cannot fail.
	return l.out.emit(api.FrameLines, data)
}
