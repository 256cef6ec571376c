package repl

import (
	"bytes"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	// settleTime lets typed-ahead input or a late Ctrl-C take effect before the
	// trigger is typed.
	settleTime = 100 * time.Millisecond
	// typingTime is the pause after which a half-typed line is taken as abandoned.
	typingTime = time.Second
)

// keyboard is what others have typed since the last trigger.
type keyboard struct {
	dirty       bool // the prompt's line may hold something
	secret      bool
	lines       int   // entered at the prompt, and not yet taken
	answers     int64 // the terminal's, when the last command began
	unread      bool  // an answer may be on the prompt's line
	unsettled   bool
	typedAt     time.Time
	promptAt    time.Time
	enterStarts bool // the hook cannot announce typed commands
	echoing     bool // such a command has begun, and the echo of its Enter is still to come
}

// delay is how much longer to wait before touching the prompt.
func (k *keyboard) delay() time.Duration {
	if k.dirty {
		return time.Until(k.typedAt.Add(typingTime))
	}
	if k.unsettled {
		return max(time.Until(k.typedAt.Add(settleTime)), time.Until(k.promptAt.Add(settleTime)))
	}
	return 0
}

func (k *keyboard) disturb() { k.unsettled, k.typedAt = true, time.Now() }

// typed is supervisor.Driver.Typed.
func (p *process) typed(data []byte, secret bool) {
	line, _, entered := bytes.Cut(bytes.ReplaceAll(data, []byte("\n"), []byte("\r")), []byte("\r"))
	if !p.hooked() {
		if entered {
			p.repl.watchTyped(terminal.Clean(line), secret)
		}
		return
	}
	if len(data) == 0 || string(data) == "\x1b[I" || string(data) == "\x1b[O" { // a viewer's focus is no typing
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keys.disturb()
	switch p.phase {
	case prompting, waiting, between:
		p.keys.dirty, p.keys.secret = true, p.keys.secret || secret
		p.keys.lines += bytes.Count(data, []byte("\r"))
		if string(data) == "\x03" && p.phase == waiting {
			p.idle.abandon(p.session)
		}
		if entered && p.keys.enterStarts && p.phase == waiting {
			p.lineAccepted(terminal.Clean(line))
			p.keys.echoing = true
		}
	case starting, triggered, running:
		// What the command does not read will land at the next prompt.
		p.keys.dirty = p.keys.lines > 0 || !strings.ContainsRune("\r\n\x03\x04", rune(data[len(data)-1]))
	case gone:
	}
}
