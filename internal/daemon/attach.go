package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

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
	size    api.Size // belongs to forwardInput once that has begun
}

// showNext waits for the next frame and sends it. It returns io.EOF when the
// session has ended.
func (a *attachment) showNext(ctx context.Context) error {
	frame, err := a.viewer.Next(ctx)
	if err != nil {
		return err
	}
	if frame.Repaint {
		return a.out.emit(api.FrameRepaint, frame.Data)
	}
	return a.out.emit(api.FrameStdout, frame.Data)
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
			if err := json.Unmarshal(data, &a.size); err == nil {
				a.fit()
			}
		case api.FrameInput:
			a.fit() // Of several viewers, the one who types decides the size.
			a.typeKeys(data)
		}
	}
}

// typeKeys rings the bell if the session does not take the keys.
func (a *attachment) typeKeys(keys []byte) {
	echo, err := a.viewer.Type(keys)
	if err != nil {
		echo = append(echo, '\a')
	}
	if len(echo) > 0 {
		_ = a.out.emit(api.FrameStdout, echo) // If the client has gone, the call ends too.
	}
}
