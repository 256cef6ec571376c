package supervisor

import (
	"cmp"
	"fmt"
)

// Warn adds to the Warning of the innermost running command, and reports whether there is
// one. Only a command's first is spelled out, because a loop can repeat it without end.
//
// Deprecated: It exists only for package repl.
func (s *Session) Warn(warning string) bool { return s.history.warnInnermost(s.Conceal(warning)) }

// Note adds a line of Paddock's own to the log and the screen.
//
// Deprecated: It exists only for package repl.
func (s *Session) Note(text string) { s.output.note("%s", text) }

func (h *history) warnInnermost(warning string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.runningLocked()
	if c == nil {
		return false
	}
	c.firstWarning = cmp.Or(c.firstWarning, warning)
	c.warnings++
	c.info.Status.Warning = c.firstWarning
	if c.warnings > 1 {
		c.info.Status.Warning += fmt.Sprintf(" (and %d more)", c.warnings-1)
	}
	return true
}

// joinWarnings leaves out a warning that is empty or repeats the other.
func joinWarnings(first, second string) string {
	if first == "" || second == "" || first == second {
		return cmp.Or(first, second)
	}
	return first + "; " + second
}
