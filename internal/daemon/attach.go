package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/supervisor"
)

// attach shows a session on a person's terminal, until it ends or they leave.
func (d *daemon) attach(c *call, r api.AttachRequest) (api.Reply, error) {
	h, err := d.find(c, r.Target)
	if err != nil {
		return api.Reply{}, err
	}
	s := h.session
	if !s.Live() {
		info := s.Info()
		return api.Reply{}, problem.Errorf("session %s has ended (%s): paddock logs shows its output", problem.Session(cmp.Or(info.Name, info.ID)), info.Status.State)
	}
	a := &attachment{session: s, viewer: s.Attach(0), out: c.out, size: r.Size}
	defer a.viewer.Close()
	defer a.finish()
	a.viewer.SharesEcho = true
	a.viewer.Undelivered = a.reportUndelivered
	if !r.ReadOnly {
		a.fit()
	}
	a.viewer.OtherSize = !a.fits()
	c.out.announce(s)

	// Input is read only after the first repaint, so that no echo comes before that.
	err = a.showNext(c.ctx)
	if err == nil && !r.ReadOnly {
		go a.forwardInput(c.input)
	}
	for err == nil {
		err = a.showNext(c.ctx)
	}
	if !errors.Is(err, io.EOF) {
		return api.Reply{}, err
	}
	return h.statusReply(s.Info().Status), nil
}

// An attachment is a person's terminal on a session.
type attachment struct {
	session *supervisor.Session
	viewer  *supervisor.Viewer
	out     *responder

	// showing keeps a line's echo ahead of the program's answer to it, and guards the rest.
	showing  sync.Mutex
	size     api.Size // is changed only by forwardInput
	unsent   string   // is the line that is being typed on pipes, as it was last drawn
	broken   bool     // is set while the rest of a line is held back, which the person has been told
	finished bool
}

// showNext waits for the next frame and sends it. It returns io.EOF when the
// session has ended.
func (a *attachment) showNext(ctx context.Context) error {
	frame, err := a.viewer.Next(ctx)
	if err != nil {
		return err
	}
	a.showing.Lock()
	defer a.showing.Unlock()
	if frame.Repaint {
		return a.showLocked(api.FrameRepaint, frame.Data, a.unsent)
	}
	return a.showLocked(api.FrameStdout, frame.Data, a.unsent)
}

func (a *attachment) fits() bool {
	cols, rows := a.session.Size()
	return a.size == api.Size{Cols: cols, Rows: rows}
}

// fit gives the session this terminal's size. It fails harmlessly on pipes, and
// for a terminal that does not know its size.
func (a *attachment) fit() {
	if !a.fits() {
		_ = a.session.Resize(a.size.Cols, a.size.Rows)
	}
}

// forwardInput passes on the person's keys and changes of size, until the call ends.
func (a *attachment) forwardInput(frames io.Reader) {
	for {
		kind, data, err := api.ReadFrame(frames)
		if err != nil {
			return
		}
		switch kind {
		case api.FrameSize:
			a.showing.Lock()
			err := json.Unmarshal(data, &a.size)
			a.showing.Unlock()
			if err == nil {
				a.fit()
			}
		case api.FrameInput:
			a.fit() // Of several viewers, the one who types decides the size.
			a.typeKeys(data)
		}
	}
}
