package conversation

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/terminal"
)

// maxIdleText bounds what is held of a prompt, and of what follows it.
const maxIdleText = 64 << 10

// idleText is what a REPL prints between commands. The prompt and the echo of
// typing stay out of the log, but whole lines from background jobs belong there.
// The methods return such lines, as clean text, when they have found some.
type idleText struct {
	prompt []byte
	held   []byte // what has followed the prompt, and is not logged yet
	input  []byte // what the hook has said of the line that was typed, still escaped
	// exact means that the hook marks where the prompt's text begins, so that all
	// else but the echo is known to be output.
	exact bool
	// drawn means that the hook has marked the end of this prompt.
	drawn bool
	// undrawn is what is still to come of a prompt whose text the hook has given.
	undrawn string
	// redrawing means that the line editor is painting the prompt again.
	redrawing bool
	// abandoned means that what is held is the echo of a line that was given up.
	abandoned bool
}

func (t *idleText) addPrompt(data []byte) {
	if len(t.prompt) < maxIdleText {
		t.prompt = append(t.prompt, data...)
	}
}

// beginPromptText notes that the prompt's own text begins. What came before it was output.
func (t *idleText) beginPromptText() (lines []byte) {
	if bytes.IndexByte(t.prompt, '\n') >= 0 {
		lines = outputLines(terminal.Clean(t.prompt))
	}
	t.prompt, t.exact = t.prompt[:0], true
	return lines
}

// findPromptEnd follows the drawing of a prompt whose text is known. The line editor may
// put colours and moves of the cursor between its characters.
func (t *idleText) findPromptEnd(data []byte) (end int, found bool) {
	for t.undrawn != "" {
		at := bytes.IndexByte(data[end:], t.undrawn[0])
		if at < 0 {
			return 0, false
		}
		end += at + 1
		t.undrawn = t.undrawn[1:]
	}
	return end, end > 0
}

// add takes what follows the prompt. Each line is output once it is complete, unless
// it may be an echo.
func (t *idleText) add(data []byte, mayBeEcho bool) (lines []byte) {
	if t.redrawing {
		return nil
	}
	t.held = append(t.held, data...)
	if len(t.held) > maxIdleText {
		return t.takeHeld()
	}
	// The search forwards is far quicker, which counts while a long line trickles in.
	if !mayBeEcho && bytes.IndexByte(t.held, '\n') >= 0 {
		end := bytes.LastIndexByte(t.held, '\n') + 1
		lines = outputLines(terminal.Clean(t.held[:end]))
		t.held = t.held[end:]
	}
	return lines
}

// outputLines leaves out the blank lines and the echo of Ctrl-C, and ends the last line.
func outputLines(text string) (lines []byte) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" && line != "^C" {
			lines = append(append(lines, line...), '\n')
		}
	}
	return lines
}

func (t *idleText) takeHeld() (lines []byte) {
	if !t.abandoned {
		lines = outputLines(terminal.Clean(t.held))
	}
	t.held = nil
	return lines
}

// flush ends this prompt.
func (t *idleText) flush() (lines []byte) {
	lines = t.takeHeld()
	*t = idleText{prompt: t.prompt[:0], exact: t.exact}
	return lines
}

// abandon keeps a half-typed line, and the REPL's answer to its being given up,
// out of the log. Whole lines before it may be a background job's.
func (t *idleText) abandon() (lines []byte) {
	if !t.abandoned {
		lines = t.add(nil, false)
	}
	t.abandoned = true
	return lines
}

// beforeTrigger gives up waiting for the end of a line that a background job began.
func (t *idleText) beforeTrigger() (lines []byte) {
	t.redrawing = false
	if t.exact {
		return t.takeHeld()
	}
	return nil
}

// dropTrigger separates output from the trigger's echo. A line editor may redraw
// the prompt with the echo, so unless the prompt is marked, that whole line goes.
func (t *idleText) dropTrigger(trigger string) (lines []byte) {
	held := t.held
	t.held = t.held[:0]
	if before, after, found := bytes.Cut(held, []byte(trigger)); found && t.exact {
		// The terminal may have echoed the trigger as well as the line editor.
		return outputLines(strings.ReplaceAll(terminal.Clean(append(before, after...)), trigger, ""))
	}
	if bytes.Count(held, []byte("\n")) <= 1 {
		return nil
	}
	if output, found := cutScatteredEcho(terminal.Clean(held), trigger); found && t.exact {
		return outputLines(output)
	}
	for line := range strings.Lines(terminal.Clean(held)) {
		if !strings.Contains(line, trigger) && !strings.Contains(trigger, strings.TrimSpace(line)) {
			lines = append(lines, outputLines(line)...)
		}
	}
	return lines
}

// cutScatteredEcho removes an echo that a background job's lines have split, as happens when
// a line editor echoes key by key. Each piece then begins a line. Found is false unless all
// of the echo is there.
func cutScatteredEcho(text, echo string) (output string, found bool) {
	done, rest := "", "\n"+text
	for size := len(echo); size > 0; {
		before, after, cut := strings.Cut(rest, "\n"+echo[:size])
		if !cut {
			size--
			continue
		}
		done, rest, echo = done+before+"\n", after, echo[size:]
		size = len(echo)
	}
	return done + rest, echo == ""
}

// hasEcho reports whether something stands after the prompt.
func (t *idleText) hasEcho() bool { return strings.TrimSpace(terminal.Clean(t.held)) != "" }

// takeEcho reads a typed command off its echo, which also shows what history recall
// and completion made of the keys.
func (t *idleText) takeEcho() string {
	echo := t.echo()
	t.held, t.abandoned = nil, false
	return echo
}

// echo returns what stands after the prompt, which may have been painted again.
func (t *idleText) echo() string {
	prompt := t.lastPromptLine()
	text := terminal.Clean(append(bytes.Clone(prompt), t.held...))
	return strings.TrimSpace(strings.TrimPrefix(text, strings.TrimRight(terminal.Clean(prompt), " ")))
}

func (t *idleText) lastPromptLine() []byte { return t.prompt[bytes.LastIndexByte(t.prompt, '\n')+1:] }

// indent lines code up under its first line, unless the prompt is long.
func (t *idleText) indent() string {
	const longPrompt, usualIndent = 12, 2
	width := utf8.RuneCountInString(terminal.Clean(t.lastPromptLine()))
	if width > longPrompt {
		width = usualIndent
	}
	return strings.Repeat(" ", width)
}
