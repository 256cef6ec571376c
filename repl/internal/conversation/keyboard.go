package conversation

import (
	"bytes"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	// SettleTime lets typed-ahead input or a late Ctrl-C take effect before the
	// trigger is typed.
	SettleTime = 100 * time.Millisecond
	// typingTime is the pause after which a half-typed line is taken as abandoned.
	typingTime = time.Second
)

// The keys that a viewer's terminal sends when its window gains or loses the focus.
const focusIn, focusOut = "\x1b[I", "\x1b[O"

// A keyboard is what others have typed, as far as the REPL may not have dealt with it.
// When in doubt it takes the line for dirty: that costs a new prompt, whereas a
// trigger on a dirty line would run what stands there.
type keyboard struct {
	line Line
	// lines counts the lines that were ended at the prompt, and not yet taken.
	lines int
	// unfinished means that keys have come since the last Enter or Ctrl-C. No mark
	// clears it, since a prompt can be announced while the keys are still unread.
	unfinished bool
	// ahead means that the latest keys went to a command, which may have read them all.
	ahead bool
	// sincePrompt means that keys have come since the present prompt began.
	sincePrompt bool
	// secret means that some of this input must not be recorded.
	secret bool
	// strayAnswer means that the terminal's answer to a query may land on the line.
	strayAnswer bool
	// unsettled means that something was typed or interrupted since the last trigger.
	unsettled         bool
	typedAt, promptAt time.Time
}

func (k *keyboard) dirty() bool { return k.unfinished || k.lines > 0 }

func (k *keyboard) disturb(now time.Time) { k.unsettled, k.typedAt = true, now }

// typed notes keys that the REPL's prompt will read.
func (k *keyboard) typed(now time.Time, keys []byte, secret bool) {
	k.disturb(now)
	k.ahead, k.sincePrompt = false, true
	k.secret = k.secret || secret
	k.line.Type(keys)
	for _, key := range keys {
		k.unfinished = false
		switch key {
		case '\r', '\n':
			k.lines++
		case '\x03':
			k.lines = 1 // Ctrl-C drops all earlier lines, and brings one new prompt.
		default:
			k.unfinished = true
		}
	}
}

// typedAhead notes keys that a running command may read. What it leaves unread will
// land at the next prompt, where whole lines start commands of their own.
func (k *keyboard) typedAhead(now time.Time, keys []byte) {
	k.disturb(now)
	k.ahead = true
	k.unfinished = !bytes.ContainsAny(keys[len(keys)-1:], "\r\n\x03\x04")
	k.line = Line{edited: k.unfinished}
}

// withoutEarlyEcho takes the lines that came before a prompt was drawn, and removes the
// terminal's echo of what was entered meanwhile. The line editor will echo that again.
func (k *keyboard) withoutEarlyEcho(lines []byte) []byte {
	if k.lines == 0 {
		return lines
	}
	kept := slices.Collect(bytes.Lines(lines))
	for entered := range bytes.Lines(k.line.text) {
		if at := slices.IndexFunc(kept, func(line []byte) bool { return bytes.Equal(line, entered) }); at >= 0 {
			kept = slices.Delete(kept, at, at+1)
		}
	}
	return bytes.Join(kept, nil)
}

// take notes that the REPL has dealt with this many lines.
func (k *keyboard) take(lines int) {
	k.lines = max(0, k.lines-lines)
	k.secret = k.secret && k.dirty()
	if k.lines == 0 {
		k.line.TakeEntered()
	}
}

// seemsConsumed reports whether the line is dirty only with keys that went to a command, and
// that have not shown up at the prompt. Then there is no typist to wait for. The line is
// abandoned all the same, since some keys leave no echo.
func (k *keyboard) seemsConsumed(idle *idleText) bool {
	return k.ahead && k.lines == 0 && !idle.hasEcho()
}

func (k *keyboard) nextStep(now time.Time, idle *idleText) (Step, time.Duration) {
	var wait time.Duration
	if k.dirty() && !k.seemsConsumed(idle) {
		wait = k.typedAt.Add(typingTime).Sub(now)
	} else if k.unsettled {
		wait = SettleTime - min(now.Sub(k.typedAt), now.Sub(k.promptAt))
	}
	switch {
	case wait > 0:
		return AwaitTypist, wait
	case k.dirty():
		return AbandonLine, 0
	case k.strayAnswer:
		return InspectLine, 0
	}
	return Proceed, 0
}

// Typed is the event of anybody but Paddock sending keys, before the REPL gets them.
func (c *Conversation) Typed(now time.Time, keys []byte, secret bool) {
	c.now = now
	if len(keys) == 0 || string(keys) == focusIn || string(keys) == focusOut || c.state == Ended {
		return
	}
	if !c.state.readsLine() && c.state != Between {
		c.keyboard.typedAhead(now, keys)
		return
	}
	c.keyboard.typed(now, keys, secret)
	if c.state != AtPrompt {
		return
	}
	if string(keys) == "\x03" {
		c.log(c.idle.abandon())
	}
	if enter := bytes.IndexAny(keys, "\r\n"); enter >= 0 && c.hook.enterStarts {
		c.beginTyped("", terminal.Clean(keys[:enter]), Echoing)
	}
}

// Unfinished reports whether the REPL has part of a statement: a half-typed line, or lines
// that have brought neither a command nor a new prompt. Keys that were typed ahead of the
// prompt are known only by what the REPL has shown after it.
func (c *Conversation) Unfinished() bool {
	if !c.state.readsLine() {
		return false
	}
	k := &c.keyboard
	return (k.dirty() && k.sincePrompt) || (k.unsettled && c.idle.echo() != "")
}

// Answered is the event of the terminal answering a query of a command, which may
// have ended without reading the answer.
func (c *Conversation) Answered() { c.keyboard.strayAnswer = true }
