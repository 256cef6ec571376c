package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/supervisor"
)

const (
	streamBuffer = 64 << 10
	// questionDelay is how long a follower waits on an unfinished line before it
	// looks whether that is a question.
	questionDelay = 300 * time.Millisecond
)

func (c *call) logs(r api.LogsRequest) (api.Reply, error) {
	chosen, err := reading.NewSelection(r.From, r.Lines, r.Tail, r.Grep, r.Stream)
	if err != nil {
		return api.Reply{}, err
	}
	v, err := c.find(r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	span := chosen.Span(v.log)
	if chosen.Grep != nil && chosen.Tail > 0 {
		span.From = reading.LastMatches(v.log, span, chosen)
	}
	if r.OnlyNew {
		span.From = span.To
	}
	p := &printer{view: v, chosen: chosen, timestamps: r.Timestamps, json: r.JSON, at: span.From}
	reply := api.Reply{}
	v.noteLoss(&reply.Status, span.From)
	if r.Follow && chosen.Lines == 0 {
		ended, cancel := context.WithCancel(c.ctx)
		go func() {
			defer cancel()
			v.session.Wait(c.ctx, supervisor.Wait{IgnoreInput: true})
		}()
		p.follow(ended, nil)
		span.To = v.log.End()
	}
	err = p.print(span.To)
	reply.Dropped = max(reply.Dropped, p.missed)
	reply.ID, reply.State = v.session.ID(), string(v.session.Info().Status.State)
	return reply, err
}

// concludeWhole is conclude for a client that takes all the output, as it comes.
func (v *view) concludeWhole(w wait) (api.Reply, error) {
	_ = v.emit(api.FrameStarted, []byte(v.session.ID())) // a client that has gone fails the next write too
	p := &printer{view: v, at: w.From, echo: w.Echo}
	var status supervisor.Status
	waiting, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		status = v.await(w)
	}()
	p.follow(waiting, w.Command)
	<-waiting.Done()
	end := v.end(w.Command)
	if err := p.print(end); err != nil {
		return api.Reply{}, err
	}
	v.place.markRead(supervisor.Span{From: earlier(w.From, end), To: end})
	var spans []supervisor.Span
	if w.excerpt {
		spans = append(spans, supervisor.Span{From: earlier(v.session.SkipEcho(w.From, w.Echo), end), To: end})
	}
	reply, err := v.reply(w.Command, status, spans...)
	reply.Dropped = p.missed
	return reply, err
}

// A printer streams the log to a client.
type printer struct {
	*view
	chosen           reading.Selection
	timestamps, json bool
	echo             string
	at               logstore.Pos
	count            int64
	missed           int64 // bytes that were dropped before it got to them
	err              error
}

// follow prints each line when it is finished, since a progress bar may redraw an
// unfinished one many times, until ctx ends.
func (p *printer) follow(ctx context.Context, c *supervisor.Command) {
	for p.err == nil {
		printed := p.session.Printed()
		end := p.end(c)
		finished := earlier(end, p.log.LinePos(end.Line+1))
		if p.print(finished) != nil {
			return
		}
		var quiet <-chan time.Time
		if p.at.Offset < end.Offset && c == nil && !p.byLine() {
			quiet = time.After(questionDelay)
		}
		select {
		case <-ctx.Done():
			return
		case <-printed:
			continue
		case <-quiet:
		}
		if p.session.Status(nil).State == supervisor.Input && p.print(p.log.End()) != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-printed:
		}
	}
}

func (p *printer) byLine() bool { return p.chosen.Grep != nil || p.timestamps || p.json }

func (p *printer) print(to logstore.Pos) error {
	from := p.session.SkipEcho(p.at, p.echo)
	if p.err != nil || from.Offset >= to.Offset {
		return p.err
	}
	if p.echo == "" {
		p.missed += max(0, from.Offset-p.at.Offset)
	}
	p.at, p.echo = to, ""
	out := bufio.NewWriterSize(p.call, streamBuffer)
	if p.byLine() {
		p.printLines(out, from, to)
	} else if _, p.err = io.Copy(out, p.log.Reader(from, to, p.chosen.Stream)); p.err != nil {
		return p.err
	}
	p.err = out.Flush()
	return p.err
}

func (p *printer) printLines(out *bufio.Writer, from, to logstore.Pos) {
	lines := p.log.Lines(from, to, p.chosen.Stream)
	if p.chosen.Grep != nil {
		lines = p.log.Grep(p.chosen.Grep, from, to, p.chosen.Stream)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for line := range lines {
		if p.count++; p.chosen.Lines > 0 && p.count > p.chosen.Lines {
			return
		}
		// The writer keeps its first error, for Flush.
		if p.json {
			_ = encoder.Encode(map[string]any{"line": line.Number, "time": line.Time, "text": string(line.Text)})
			continue
		}
		if p.timestamps {
			_, _ = out.WriteString(line.Time.Format("2006-01-02T15:04:05.000Z07:00 "))
		}
		if line.Cut > 0 {
			_, _ = io.Copy(out, p.log.Reader(line.Start, line.End, p.chosen.Stream))
		} else if _, err := out.Write(line.Text); err != nil || out.WriteByte('\n') != nil {
			return
		}
	}
}
