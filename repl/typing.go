package repl

import (
	"bufio"
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/supervisor"
)

// watchTyped follows the lines that somebody enters at the prompt.
func (r *REPL) watchTyped(keys []byte, secret bool) {
	running := r.session.Last().Running()
	r.mu.Lock()
	switch {
	case !running:
		r.line.Type(keys)
	case !secret:
		r.ahead.Type(keys)
	}
	text, exact, entered := r.line.TakeEntered()
	exact = exact && r.ahead.Unfinished() == ""
	r.mu.Unlock()
	if !entered {
		return
	}
	line := r.lastLine()
	if !exact {
		text = r.echoAfterPrompt(line) + terminal.Clean(keys[:bytes.IndexAny(keys, "\r\n")])
	}
	text = cmp.Or(strings.TrimSpace(text), "(typed)")
	if secret {
		text = "[secret]"
	}
	// The old prompt must not pass for the new one.
	r.session.ErasePrompt(line)
	r.watch(text, true)
}

// echoAfterPrompt takes the prompt to be the longest start of the line that is one.
func (r *REPL) echoAfterPrompt(line string) string {
	for end := len(line); end > 0; end-- {
		if prompt, _ := r.match(line[:end]); prompt != "" {
			return line[end:]
		}
	}
	return ""
}

// withoutTypedAhead returns the last line without the keys that were typed while the
// command ran, and that the line editor has since echoed after its prompt.
func (r *REPL) withoutTypedAhead(line string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.TrimSuffix(line, r.ahead.Unfinished())
}

// recordTypedAhead adds to the history the lines that were entered while c ran, and that
// the REPL then read at its prompt. No prompt stood long enough to end c between them.
func (r *REPL) recordTypedAhead(c *supervisor.Command) {
	r.mu.Lock()
	text, exact, _ := r.ahead.TakeEntered()
	r.mu.Unlock()
	if !exact {
		return
	}
	typed := strings.Split(text, "\n")
	for output := bufio.NewScanner(c.Output()); len(typed) > 0 && output.Scan(); {
		i := slices.IndexFunc(typed, func(line string) bool {
			before, echoed := strings.CutSuffix(output.Text(), line)
			prompt, _ := r.match(before)
			return echoed && line != "" && prompt != ""
		})
		if i >= 0 {
			r.session.BeginAtPrompt(typed[i], true, func(string) bool { return true }).FinishAtPrompt(guessedEnd, "")
			typed = typed[i+1:]
		}
	}
}
