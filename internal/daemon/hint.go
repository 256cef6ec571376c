package daemon

import "github.com/paddock/paddock/supervisor"

// promptHint says how to teach a prompt, if only a prompt can show the end of c.
func (h *handle) promptHint(c *supervisor.Command) string {
	if target := h.repl(); target != nil && (c.Info().Nested || !target.Hooked()) {
		return target.Hint()
	}
	return ""
}

// hint says what to do next about c, or about the session if c is nil. It is "" unless
// the status and the output leave little doubt.
func (h *handle) hint(c *supervisor.Command, status supervisor.Status) string {
	if c == nil || status.Hidden || (status.State != supervisor.Running && status.State != supervisor.Input) {
		return ""
	}
	return h.promptHint(c)
}
