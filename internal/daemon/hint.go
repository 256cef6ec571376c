package daemon

import "github.com/paddock/paddock/supervisor"

// promptHint says how to teach a prompt, if only a prompt can show the end of c.
func (h *handle) promptHint(c *supervisor.Command) string {
	if target := h.repl(); target != nil && (c.Info().Nested || !target.Hooked()) {
		return target.Hint()
	}
	return ""
}
