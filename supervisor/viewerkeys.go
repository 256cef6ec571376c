package supervisor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// writePatience is how long a viewer waits to learn whether its keys could be written.
	writePatience = 250 * time.Millisecond
	// atomicWrite is the most that every pipe takes whole or not at all: POSIX's least PIPE_BUF.
	atomicWrite = 512
	// pastePiece is the least number of bytes at once that is taken for one piece of a
	// longer paste. No terminal hands a paste over in smaller ones.
	pastePiece = 512

	// cancelKeys are Ctrl-C and Ctrl-U, which give a line up.
	cancelKeys = "\x03\x15"
	// lineEndKeys are those after which no line is unfinished.
	lineEndKeys = "\r\n\x04" + cancelKeys
)

var (
	errKeysLost     = errors.New("keys were lost while the connection was down")
	errRestarted    = errors.New("the program was restarted in the middle of the line")
	errViewerIsOver = errors.New("a newer connection has taken over this line")
)

// Typing is how a viewer's input stands.
type Typing struct {
	// Echo is for the viewer to add to its screen, in place of the last Unsent. It has the
	// lines that were just sent on pipes, and says so of one that could not be.
	Echo string
	// Unsent is the line that is being typed on pipes, unless that is a password.
	Unsent string
	// Broken, if set, is why a part of the line was not sent. The rest is then refused, up
	// to and with its Enter. Ctrl-C and Ctrl-U end the line too, and are passed on.
	Broken error
}

// Edit passes on keys as a terminal sends them, without waiting for the program to read, and
// without telling Options.Audit. What is typed as a password is concealed from then on, as by
// SendSecret. Without keys, it only tells how things stand.
//
// On pipes it does a terminal's part: it edits and sends whole lines, and acts on Ctrl-C and
// Ctrl-D. After an error none of the remaining keys is sent.
func (v *Viewer) Edit(keys []byte) (typing Typing, err error) {
	k := v.keyboard
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.owner != v {
		return typing, errViewerIsOver
	}
	if len(keys) > 0 {
		typing.Echo, err = v.editLocked(keys)
	}
	typing.Unsent, typing.Broken = printable(k.line), k.broken
	return typing, err
}

// Type is Edit for a viewer that only appends the echo to its screen, which rubs out what is
// deleted. Such a viewer loses sight of the unsent line at a repaint, and where it wraps.
func (v *Viewer) Type(keys []byte) (echo []byte, err error) {
	before, _ := v.Edit(nil) // The next call has the same error.
	after, err := v.Edit(keys)
	return []byte(after.echoAfter(before.Unsent)), err
}

// echoAfter returns what turns the earlier Unsent, at the end of a screen, into t's Echo and Unsent.
func (t Typing) echoAfter(unsent string) string {
	shown, kept := t.Echo+t.Unsent, 0
	for kept < min(len(shown), len(unsent)) && shown[kept] == unsent[kept] {
		kept++
	}
	for kept < len(unsent) && !utf8.RuneStart(unsent[kept]) {
		kept--
	}
	return strings.Repeat("\b \b", ansi.StringWidth(unsent[kept:])) + shown[kept:]
}

// KeysLost says that keys in the middle of a line may never have reached Edit.
func (v *Viewer) KeysLost() {
	v.keyboard.mu.Lock()
	defer v.keyboard.mu.Unlock()
	v.keyboard.broken = errKeysLost
}

// StartOver says that the person has restarted the program themselves, so that their next
// key is not the rest of a line that the old one got.
func (v *Viewer) StartOver() {
	v.keyboard.mu.Lock()
	defer v.keyboard.mu.Unlock()
	v.keyboard.broken, v.keyboard.begunIn = nil, nil
	v.forgetSecret()
}

func (v *Viewer) editLocked(keys []byte) (echo string, err error) {
	k, plain := v.keyboard, withoutSequences(keys)
	onTerminal := v.session.Info().Terminal
	if k.begunIn != nil && k.begunIn != v.session.latestRun.Load() {
		k.broken = cmp.Or(k.broken, errRestarted)
	}
	cancels := len(keys) < pastePiece && len(plain) > 0 && strings.IndexByte(cancelKeys, plain[0]) >= 0
	switch {
	case k.broken != nil && !cancels:
		err = k.broken
		v.closePaste(keys)
	case onTerminal:
		err = v.typeOnTerminal(keys, plain)
	default:
		echo, err = v.typeOnPipes(plain)
	}
	if err == nil {
		k.broken = nil
		return echo, nil
	}
	if len(plain) == 0 {
		return echo, err // An arrow key or a report of the mouse begins no line.
	}
	k.broken, k.begunIn = err, nil
	if endsLine(plain) && len(keys) < pastePiece {
		k.broken = nil
	}
	if !onTerminal {
		echo += v.giveUpLine(err, endsLine(plain))
	}
	return echo, err
}

func (v *Viewer) typeOnTerminal(keys, plain []byte) error {
	run := v.session.latestRun.Load()
	if err := v.write(inputItem{data: keys}, false); err != nil {
		return err
	}
	switch {
	case endsLine(plain), v.session.FullScreen(): // A full-screen program's keys make no lines.
		v.keyboard.begunIn = nil
	case len(plain) > 0:
		v.keyboard.begunIn = run
	}
	return nil
}

// closePaste passes on the end of a bracketed paste whose start was sent before the line
// broke. The program would otherwise take all later keys for pasted text.
func (v *Viewer) closePaste(refused []byte) {
	end := []byte(ansi.BracketedPasteEnd)
	if bytes.Contains(refused, end) && !bytes.Contains(refused, []byte(ansi.BracketedPasteStart)) && v.session.output.modes().BracketedPaste {
		_ = v.write(inputItem{data: end}, false) // The caller is reporting an error already.
	}
}

// write queues item, and waits a moment for the result, unless earlier input is waiting too.
func (v *Viewer) write(item inputItem, secret bool) error {
	patience := writePatience
	if r := v.session.lifecycle.currentRun(); r != nil && !r.input.empty() {
		patience = 0
	}
	done, err := v.session.queueInput(item, secret)
	if err != nil {
		return err
	}
	select {
	case err := <-done:
		if err != nil && len(item.data) > atomicWrite {
			return fmt.Errorf("%w, though the program may have read the start of this", err)
		}
		return err
	case <-time.After(patience):
	}
	if report := v.Undelivered; report != nil {
		go func() {
			if err := <-done; err != nil {
				report(err)
			}
		}()
	}
	return nil
}

func endsLine(plain []byte) bool {
	return len(plain) > 0 && strings.IndexByte(lineEndKeys, plain[len(plain)-1]) >= 0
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
