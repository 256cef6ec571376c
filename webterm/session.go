package webterm

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/signals"
	"github.com/paddock/paddock/supervisor"
)

// framesAhead is how many frames a page may have yet to draw. A browser takes in
// whatever it is sent, however far behind the page is, so the page must say.
const framesAhead = 4

// A terminal is a session's open page.
//
// Binary messages are keys one way and frames (appendFrame) the other. Text
// messages are a pageMessage one way, and the other way an object with one key:
// session, history or historyChanges, log, pictures, typing, problem or missing. A client that gives its
// keyboard no name gets echo in place of typing.
type terminal struct {
	*socket
	server  *Server
	session *supervisor.Session
	viewer  *supervisor.Viewer
	undrawn chan struct{} // It holds a value for each frame that the page has yet to draw.
	named   bool          // It is set if the page has named its keyboard, and draws the unsent line itself.
	showing sync.Mutex    // It keeps a line's echo ahead of the program's answer to it.
}

type pageMessage struct {
	Do         string // Do is drawn, resize, lost, interrupt, stop or reset.
	Cols, Rows int
}

func (s *Server) serveTerminal(k *socket, r *http.Request) {
	session, err := s.sup.Find("", r.PathValue("id"))
	if err != nil {
		k.sendUpdate("missing", true)
		k.discardInput()
		return
	}
	position, _ := strconv.ParseInt(r.URL.Query().Get("from"), 10, 64) // Any other text gets a repaint.
	keyboard := r.URL.Query().Get("keyboard")
	t := &terminal{
		socket: k, server: s, session: session, viewer: session.AttachAs(keyboard, position), named: keyboard != "",
		undrawn: make(chan struct{}, framesAhead),
	}
	t.viewer.Redraws, t.viewer.SharesEcho = true, t.named
	defer t.viewer.Close()
	t.viewer.Undelivered = func(err error) { t.report(fmt.Errorf("the end of your earlier input was not sent: %w", err)) }
	k.conn.SetReadLimit(maxPaste)
	t.typeKeys(nil)
	go t.sendFrames()
	updateHistory := historyUpdater(k, session, r)
	go k.keepUpdated(session.Changed, func() {
		m := s.summarize(session)
		s.offerReset(&m, session)
		k.update("session", m)
		updateHistory()
		k.update("log", extentOf(session))
		k.update("pictures", pictureNames(session))
	})
	for {
		kind, data, err := k.conn.ReadMessage()
		if err != nil {
			return
		}
		if kind == websocket.BinaryMessage {
			t.typeKeys(data)
		} else {
			t.report(t.handleMessage(data))
		}
	}
}

func (t *terminal) report(err error) {
	if err != nil && t.ctx.Err() == nil {
		t.sendUpdate("problem", err.Error())
	}
}

func (t *terminal) handleMessage(message []byte) error {
	var o pageMessage
	if err := json.Unmarshal(message, &o); err != nil {
		return fmt.Errorf("cannot read the page's message: %w", err)
	}
	switch o.Do {
	case "drawn":
		select {
		case <-t.undrawn:
		default: // The page drew a frame from before it reconnected.
		}
	case "resize":
		return t.session.Resize(o.Cols, o.Rows)
	case "interrupt":
		return t.session.Signal(signals.Interrupt)
	case "lost":
		t.viewer.KeysLost()
		t.typeKeys(nil)
	case "reset":
		t.viewer.StartOver()
		t.typeKeys(nil)
		fallthrough
	case "stop":
		go func() { t.report(t.server.act(t.session, o.Do)) }() // The page goes on drawing.
	default:
		return fmt.Errorf("there is no action %q", o.Do)
	}
	return nil
}

// sendFrames outlasts the session's end, since a reset or an eval may revive it.
func (t *terminal) sendFrames() {
	for {
		select {
		case t.undrawn <- struct{}{}:
		case <-t.ctx.Done():
			return
		}
		frame, err := t.nextFrame()
		if err != nil {
			t.report(err)
			return
		}
		flowing := !t.session.Info().Terminal
		t.showing.Lock()
		t.write(websocket.BinaryMessage, appendFrame(nil, frame, flowing))
		t.showing.Unlock()
	}
}

func (t *terminal) nextFrame() (supervisor.Frame, error) {
	for {
		changed := t.session.Changed()
		if frame, err := t.viewer.Next(t.ctx); !errors.Is(err, io.EOF) {
			return frame, err
		}
		select {
		case <-changed:
		case <-t.ctx.Done():
			return supervisor.Frame{}, t.ctx.Err()
		}
	}
}

// appendFrame appends a byte of flags (1 for a repaint, 2 if the data suits any
// size), the columns and rows in two bytes each, the position in eight, and the data.
func appendFrame(b []byte, frame supervisor.Frame, flowing bool) []byte {
	var flags byte
	if frame.Repaint {
		flags |= 1
	}
	if flowing {
		flags |= 2
	}
	b = binary.BigEndian.AppendUint16(append(b, flags), uint16(frame.Cols))
	b = binary.BigEndian.AppendUint16(b, uint16(frame.Rows))
	return append(binary.BigEndian.AppendUint64(b, uint64(frame.Position)), frame.Data...)
}
