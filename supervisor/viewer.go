package supervisor

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// viewerLinger lets a Transient session survive the reload of a page.
	viewerLinger = 5 * time.Second
	// repaintPause is the rest that a viewer takes once it has fallen behind. A
	// repaint holds the session's output up, so a flood must not cause them nonstop.
	repaintPause = 250 * time.Millisecond
	// maxTypedLine bounds the unfinished line that a viewer keeps.
	maxTypedLine = 1 << 20
)

// A Viewer is one person at a session, which stays for as long as they do. One
// goroutine may call Next while another calls Type.
type Viewer struct {
	// OtherSize says that the person's terminal cannot take the session's size, so
	// that repaints had better leave the layout to it.
	OtherSize bool

	session *Session
	release func()

	last   Frame
	resume time.Time // is when the pause after a repaint is over

	line   []byte // holds what was typed since the last Enter, on pipes
	secret bool   // is set while that line is a password
}

// Attach returns a viewer that goes on from a Frame's Position, or that starts
// with a repaint if position is 0. It must be closed.
func (s *Session) Attach(position int64) *Viewer {
	return &Viewer{session: s, release: s.Hold(viewerLinger), last: Frame{Position: position}}
}

// Close releases the viewer's Hold on the session.
func (v *Viewer) Close() { v.release() }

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
	frame, err := v.session.nextFrame(ctx, v.last, v.OtherSize)
	if err != nil {
		return Frame{}, err
	}
	if frame.Repaint && v.last.Position != 0 {
		v.resume = time.Now().Add(repaintPause)
	}
	v.last = Frame{Cols: frame.Cols, Rows: frame.Rows, Position: frame.Position}
	return frame, nil
}

// Type passes on keys as a terminal sends them, without waiting for the program
// to read, and without telling Options.Audit. What is typed as a password is
// concealed from then on, as by SendSecret.
//
// On pipes it does a terminal's part: it edits and sends whole lines, acts on
// Ctrl-C and Ctrl-D, and returns the echo, which is for this viewer alone.
func (v *Viewer) Type(keys []byte) (echo []byte, err error) {
	if v.session.Info().Terminal {
		return nil, withoutWaiting(v.session.Send, keys)
	}
	if len(v.line) == 0 {
		v.secret = v.session.TakesSecret()
	}
	if v.secret {
		return v.typeSecretOnPipes(keys)
	}
	return v.typeOnPipes(keys)
}

// An unsentSecret is what viewers have typed of a password on pipes. They cannot see
// it, so it must be there when they come back or another goes on with it.
type unsentSecret struct {
	mu     sync.Mutex
	line   []byte
	prompt promptPlace
}

func (v *Viewer) typeSecretOnPipes(keys []byte) (echo []byte, err error) {
	unsent, place := &v.session.unsentSecret, v.session.promptPlace()
	unsent.mu.Lock()
	defer unsent.mu.Unlock()
	if unsent.prompt == place {
		v.line = unsent.line
	}
	echo, err = v.typeOnPipes(keys)
	unsent.line, unsent.prompt = nil, place
	if v.secret {
		unsent.line, v.line = v.line, nil
	}
	return echo, err
}

func (v *Viewer) typeOnPipes(keys []byte) (echo []byte, err error) {
	for _, key := range withoutSequences(keys) {
		switch {
		case key == ansi.ETX:
			v.line, v.secret, echo = nil, false, append(echo, "^C"...)
			err = v.press(key)
		case !v.session.TakesInput():
			err = errors.New("the session takes no input: it has neither a terminal nor an open stdin")
		case key == '\r' || key == '\n':
			echo = append(echo, "\r\n"...)
			err = v.sendLine()
			if err == nil {
				err = v.press(key)
			}
		case key == ansi.EOT && len(v.line) > 0:
			err = v.sendLine() // In the middle of a line, Ctrl-D only hands it over.
		case key == ansi.EOT:
			err = v.press(key)
		default:
			if shown := v.edit(key); !v.secret {
				echo = append(echo, shown...)
			}
		}
		if err != nil {
			break
		}
	}
	return echo, err
}

// withoutSequences leaves out escape sequences, such as those of the arrow keys.
func withoutSequences(keys []byte) (plain []byte) {
	for state := ansi.NormalState; len(keys) > 0; {
		token, _, n, next := ansi.DecodeSequence(keys, state, nil)
		state = next
		if !bytes.HasPrefix(token, []byte{ansi.ESC}) {
			plain = append(plain, token...)
		}
		keys = keys[max(n, 1):]
	}
	return plain
}

// edit applies a key to the line, and returns what shows the change.
func (v *Viewer) edit(key byte) (echo []byte) {
	keep := len(v.line)
	switch {
	case key == ansi.DEL || key == ansi.BS:
		_, size := utf8.DecodeLastRune(v.line)
		keep -= size
	case key == ansi.NAK:
		keep = 0
	case key == ansi.ETB:
		keep = bytes.LastIndexAny(bytes.TrimRight(v.line, " \t"), " \t") + 1
	case (key >= ' ' || key == '\t') && len(v.line) < maxTypedLine:
		v.line = append(v.line, key)
		return []byte{key}
	}
	echo = bytes.Repeat([]byte("\b \b"), ansi.StringWidth(string(v.line[keep:])))
	v.line = v.line[:keep]
	return echo
}

// sendLine hands the typed line over to the program.
func (v *Viewer) sendLine() error {
	line, send := v.line, v.session.Send
	if v.secret {
		send = v.session.SendSecret
	}
	v.line, v.secret = nil, false
	if len(line) == 0 {
		return nil
	}
	return withoutWaiting(send, line)
}

func (v *Viewer) press(key byte) error { return withoutWaiting(v.session.Press, []byte{key}) }

// withoutWaiting queues p by way of send, and does not wait for the program to read it.
func withoutWaiting(send func(context.Context, []byte) error, p []byte) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if err := send(ctx, p); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
