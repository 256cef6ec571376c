package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
	"github.com/paddock/paddock/supervisor"
)

// eofPause spaces out the ends of file, for a program that takes one as a mere key.
const eofPause = 20 * time.Millisecond

// runForeground passes a command's raw bytes both ways, until it ends. If the call
// is cut off, the command is stopped.
func (d *daemon) runForeground(c *call, spec supervisor.Spec, r api.RunRequest) (api.Reply, error) {
	files, err := d.receiveFiles(c, r.Descriptors)
	if err != nil {
		return api.Reply{}, fmt.Errorf("cannot pass on descriptors %v: %w", r.Descriptors, err)
	}
	defer closeFiles(files)
	relay := newRelay()
	defer close(relay.closed)
	spec.Files, spec.Tap, spec.TapAnswers = files, relay.tap, r.RealTerminal
	if r.Job {
		spec.Suspended = relay.suspended
	}
	h, err := d.start(c, spec)
	if spec.Restart == "" {
		closeFiles(files) // A pipe's reader must see its end as soon as the command closes it.
	}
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

// receiveFiles gets the client's open files, which the call's own connection cannot carry.
func (d *daemon) receiveFiles(c *call, numbers []int) (map[int]*os.File, error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	if len(slices.Compact(slices.Sorted(slices.Values(numbers)))) != len(numbers) {
		return nil, errors.New("a number is given twice")
	}
	run, err := d.home.Run()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(run, "files")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	received, err := platform.ReceiveFiles(c.ctx, dir, len(numbers), func() {
		_ = c.out.emit(api.FrameSendFiles, []byte(filepath.Base(dir))) // If the client has gone, c.ctx ends.
	})
	files := map[int]*os.File{}
	for i, file := range received {
		files[numbers[i]] = file
	}
	return files, err
}

// closeFiles may be called more than once.
func closeFiles(files map[int]*os.File) {
	for _, file := range files {
		_ = file.Close()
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
