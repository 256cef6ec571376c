package repl

import (
	"bytes"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/supervisor"
)

// maxIdleText bounds what is held of a prompt, and of what follows it.
const maxIdleText = 64 << 10

// idleText is what a REPL prints between commands. The prompt and the echo of
// typing stay out of the log, but whole lines from background jobs belong there.
type idleText struct {
	prompt []byte
	held   []byte
	timer  *time.Timer // until the prompt is taken as drawn
	// abandoned means that what is held is the echo of a line that was given up.
	abandoned bool
	// exact means that the hook marks where the prompt's text begins, so that all
	// else but the echo is known to be output.
	exact, redrawing bool
}

func (t *idleText) addPrompt(data []byte) {
	if len(t.prompt) < maxIdleText {
		t.prompt = append(t.prompt, data...)
	}
}

// promptText is where the prompt's own text begins. What came before was output.
func (t *idleText) promptText(s *supervisor.Session) {
	if bytes.IndexByte(t.prompt, '\n') >= 0 {
		logLines(s, terminal.Clean(t.prompt))
	}
	t.prompt, t.exact = t.prompt[:0], true
}

// beforeTrigger logs a line that a background job has left unfinished.
func (t *idleText) beforeTrigger(s *supervisor.Session) {
	if t.redrawing = false; t.exact {
		t.flushHeld(s)
	}
}

// unfinished reports whether something stands after the prompt.
func (t *idleText) unfinished() bool { return strings.TrimSpace(terminal.Clean(t.held)) != "" }

// add logs each line as it is completed, unless it may be an echo.
func (t *idleText) add(s *supervisor.Session, data []byte, echoing bool) {
	if t.redrawing {
		return
	}
	t.held = append(t.held, data...)
	if len(t.held) > maxIdleText {
		t.flushHeld(s)
	} else if end := bytes.LastIndexByte(t.held, '\n') + 1; end > 0 && !echoing {
		logLines(s, terminal.Clean(t.held[:end]))
		t.held = t.held[end:]
	}
}

func logLines(s *supervisor.Session, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); strings.TrimSpace(line) != "" && line != "^C" {
			s.Print(supervisor.ToLog, []byte(line+"\n"))
		}
	}
}

func (t *idleText) flushHeld(s *supervisor.Session) {
	if len(t.held) > 0 && !t.abandoned {
		logLines(s, terminal.Clean(t.held))
	}
	t.held = nil
}

func (t *idleText) flush(s *supervisor.Session) {
	t.flushHeld(s)
	t.prompt, t.abandoned, t.redrawing = t.prompt[:0], false, false
}

// abandon keeps a half-typed line, and the REPL's answer to its being given up,
// out of the log. Whole lines before it may be a background job's.
func (t *idleText) abandon(s *supervisor.Session) {
	if !t.abandoned {
		t.add(s, nil, false)
	}
	t.abandoned = true
}

// dropTrigger logs what came with the trigger's echo. A line editor may redraw
// the prompt with it, so the whole of that line goes.
func (t *idleText) dropTrigger(s *supervisor.Session, trigger string) {
	if before, after, found := bytes.Cut(t.held, []byte(trigger)); found && t.exact {
		logLines(s, strings.ReplaceAll(terminal.Clean(append(before, after...)), trigger, "")) // the terminal may echo it too
	} else if bytes.Count(t.held, []byte("\n")) > 1 {
		for line := range strings.Lines(terminal.Clean(t.held)) {
			if !strings.Contains(line, trigger) && !strings.Contains(trigger, strings.TrimSpace(line)) {
				logLines(s, line)
			}
		}
	}
	t.held = t.held[:0]
}

// typedText reads a typed command off its echo, which also knows what history
// recall and completion made of the keys.
func (t *idleText) typedText() string {
	prompt := t.prompt[bytes.LastIndexByte(t.prompt, '\n')+1:]
	text := terminal.Clean(append(bytes.Clone(prompt), t.held...))
	t.held, t.abandoned = nil, false
	return strings.TrimSpace(strings.TrimPrefix(text, strings.TrimRight(terminal.Clean(prompt), " ")))
}

// indent lines code up under its first line, unless the prompt is long.
func (t *idleText) indent() string {
	const longPrompt = 12
	width := utf8.RuneCountInString(terminal.Clean(t.prompt[bytes.LastIndexByte(t.prompt, '\n')+1:]))
	if width > longPrompt {
		width = 2
	}
	return strings.Repeat(" ", width)
}

// sameDir sees through links: a hook may report either name.
func sameDir(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
