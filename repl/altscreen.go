package repl

import (
	"strings"
	"unicode/utf8"

	"github.com/paddock/paddock/platform"
)

// reclaimScreen reports whether a prompt stands on the alternate screen, where the log does not
// see it. If the REPL itself waits behind it, a program has ended without leaving that screen,
// and the REPL gets the main screen back.
func (r *REPL) reclaimScreen() (atPrompt bool) {
	s := r.session
	if !s.FullScreen() || !s.Info().REPL {
		return false
	}
	lines, col, row, err := s.Screen()
	if err != nil {
		return false
	}
	line := lines[row-1]
	line += strings.Repeat(" ", max(0, col-1-utf8.RuneCountInString(line)))
	prompt, _ := r.match(line)
	if prompt == "" {
		return false
	}
	if input, tree := s.Reading(), s.Tree(); tree != nil && input.Waiting == platform.Blocked && input.PID == tree.PID() {
		s.ReclaimScreen(prompt)
	}
	return true
}
