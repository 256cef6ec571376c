package supervisor

import (
	"context"
	"time"
)

const (
	// viewerLinger lets a Transient session survive the reload of a page.
	viewerLinger = 5 * time.Second
	// repaintPause is the rest that a viewer takes once it has fallen behind. A
	// repaint holds the session's output up, so a flood must not cause them nonstop.
	repaintPause = 250 * time.Millisecond
)

// A Viewer is one person at a session, which stays for as long as they do. One
// goroutine may call Next while another calls the methods that have to do with keys.
type Viewer struct {
	// OtherSize says that the person's terminal cannot take the session's size, so
	// that repaints had better leave the layout to it.
	OtherSize bool
	// Undelivered, if set, is told from another goroutine when keys that had to wait for
	// the program could not be written after all.
	Undelivered func(error)
	// Redraws says that the person's terminal takes each change of size from the frames'
	// data, as webterm's page does. It then shows the same whenever it attached.
	Redraws bool
	// SharesEcho puts the lines that the person sends on pipes on the session's screen, and not in
	// Typing.Echo. Every viewer then sees them, also after a repaint. They are not logged.
	SharesEcho bool

	session *Session
	release func()

	last   Frame
	resume time.Time // is when the pause after a repaint is over

	keyboard *keyboard
}

// Attach returns a viewer that goes on from a Frame's Position, or that starts
// with a repaint if position is 0. It must be closed.
func (s *Session) Attach(position int64) *Viewer {
	return s.AttachAs("", position)
}

// AttachAs is Attach for a person who may come back, as a page does that reconnects. The
// viewer goes on with the line that the last one of that name was typing, and that one can
// type no more. The name "" is nobody's.
func (s *Session) AttachAs(name string, position int64) *Viewer {
	v := &Viewer{session: s, release: s.Hold(viewerLinger), last: Frame{Position: position}}
	v.keyboard = s.keyboards.take(name, v)
	return v
}

// Close releases the viewer's Hold on the session.
func (v *Viewer) Close() {
	v.session.keyboards.leave(v.keyboard, v)
	v.release()
}

// Next waits for the next frame, and returns io.EOF when the session has ended and
// none follows. A viewer that is new, or too far behind, gets a repaint. Terminal
// queries have been answered, and are left out.
func (v *Viewer) Next(ctx context.Context) (Frame, error) {
	if pause := time.Until(v.resume); pause > 0 {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return Frame{}, ctx.Err()
		}
	}
	frame, err := v.session.nextFrame(ctx, v.last, v.OtherSize, v.Redraws)
	if err != nil {
		return Frame{}, err
	}
	if frame.Repaint && v.last.Position != 0 {
		v.resume = time.Now().Add(repaintPause)
	}
	v.last = Frame{Cols: frame.Cols, Rows: frame.Rows, Position: frame.Position}
	return frame, nil
}
