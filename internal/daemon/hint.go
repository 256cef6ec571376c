package daemon

import (
	"fmt"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

// Each hint names arguments that the tools and the commands share.
const (
	answerHint     = "answer with send"
	secretHint     = "answer with send and secret"
	choiceHint     = "choose with send and keys: Up, Down, Space, Enter"
	incompleteHint = "the code is incomplete: send the rest"
)

// hint says what to do next about c, or about the session if c is nil. It is "" unless
// the status and the output leave little doubt.
func (h *handle) hint(c *supervisor.Command, status supervisor.Status) string {
	if !h.session.Info().Terminal {
		if hint := h.terminalHint(status); hint != "" {
			return hint
		}
	}
	next, held := h.inputHint(c, status), h.heldLinesHint(c)
	if next != "" && held != "" {
		return next + "; " + held
	}
	return next + held
}

// addHint puts a hint, unless it is "", after those that the status has.
func addHint(status *api.Status, hint string) {
	if status.Hint != "" && hint != "" {
		status.Hint += "; "
	}
	status.Hint += hint
}

// inputHint says how to give the input that is awaited.
func (h *handle) inputHint(c *supervisor.Command, status supervisor.Status) string {
	if status.State == supervisor.Running && h.endsAtPrompt(c) {
		return h.repl().Hint() // The OS may not say that the program waits behind its prompt.
	}
	if status.State != supervisor.Input {
		return ""
	}
	if status.Hidden {
		return secretHint
	}
	target := h.repl()
	if target == nil {
		target = repl.Attach(h.session)
	}
	if known, continuation := target.AtKnownPrompt(); known {
		if continuation && h.endsAtPrompt(c) {
			return incompleteHint
		}
		return ""
	}
	switch h.session.Awaits() {
	case supervisor.AwaitsAnswer:
		return answerHint
	case supervisor.AwaitsSecret:
		return secretHint
	case supervisor.AwaitsChoice:
		return choiceHint
	case supervisor.AwaitsCode:
		// Whoever has already used send at this prompt need not be told each time.
		if h.session.Info().Terminal && (h.endsAtPrompt(c) || (c != nil && h.session.LastInput().Before(c.Info().Started))) {
			return target.Hint()
		}
	case supervisor.AwaitsUnknown:
	}
	return ""
}

// endsAtPrompt reports whether only a prompt can show the end of c.
func (h *handle) endsAtPrompt(c *supervisor.Command) bool {
	target := h.repl()
	return c != nil && target != nil && (c.Info().Nested || (h.session.Info().REPL && !target.Hooked()))
}

// heldLinesHint says what becomes of the lines of c's code that have not been typed.
func (h *handle) heldLinesHint(c *supervisor.Command) string {
	target := h.repl()
	if c == nil || target == nil {
		return ""
	}
	held := target.HeldLines(c)
	lines := fmt.Sprintf("%d lines", held)
	switch held {
	case 0:
		return ""
	case 1:
		lines = "1 line"
	}
	if c.Running() {
		return lines + " of the code held back, to be typed when the prompt returns"
	}
	return lines + " of the code held back, and now dropped"
}
