package daemon

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// eofPause spaces out the ends of file, for a program that takes one as a mere key.
const eofPause = 20 * time.Millisecond

// runForeground passes a command's raw bytes both ways, until it ends. If the call
// is cut off, the command is stopped.
func (d *daemon) runForeground(c *call, spec supervisor.Spec, realTerminal bool) (api.Reply, error) {
	relay := newRelay()
	defer close(relay.closed)
	spec.Tap, spec.TapAnswers = relay.tap, realTerminal
	h, err := d.start(c, spec)
	if err != nil {
		return api.Reply{}, err
	}
	s, command := h.session, h.session.Last()
	c.out.announce(s)
	go forwardInput(c.ctx, s, c.input)
	ended := make(chan supervisor.Status, 1)
	go func() { ended <- s.Wait(c.ctx, supervisor.Wait{Command: command, IgnoreInput: true}) }()
	for {
		select {
		case <-relay.ready:
			relay.flush(c.out, s)
		case status := <-ended:
			relay.flush(c.out, s)
			if c.ctx.Err() != nil {
				go s.Stop(supervisor.DefaultGrace)
			}
			return h.reply(command, status, content{})
		}
	}
}

// forwardInput gives the session the frames that follow the request. It ignores the
// session's errors, which mean only that the program does not want its input.
func forwardInput(ctx context.Context, s *supervisor.Session, frames io.Reader) {
	for {
		kind, data, err := api.ReadFrame(frames)
		if err != nil {
			return
		}
		switch kind {
		case api.FrameInput:
			_ = s.Send(ctx, data)
		case api.FrameEOF:
			endInput(ctx, s)
		case api.FrameSize:
			var size api.Size
			if err := json.Unmarshal(data, &size); err == nil {
				_ = s.Resize(size.Cols, size.Rows)
			}
		}
	}
}

// endInput gives an end of file to every reader from now on, as a file would. A
// terminal's lasts for only one read, and a pipe's until the program is restarted.
func endInput(ctx context.Context, s *supervisor.Session) {
	_ = s.SendEOF(ctx)
	for ctx.Err() == nil && s.Wait(ctx, supervisor.Wait{}).State == supervisor.Input {
		_ = s.SendEOF(ctx)
		time.Sleep(eofPause)
	}
}
