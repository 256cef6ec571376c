package daemon

import (
	"fmt"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// earlierCommandHint tells of a command that the client last saw running, if that has since
// failed or left unread output. The reply to the next code would otherwise pass over both.
func (h *handle) earlierCommandHint() string {
	earlier := h.cursor.Subject(h.session)
	if earlier == nil || earlier.Running() || !h.cursor.Follows(earlier) {
		return ""
	}
	status := earlier.Info().Status
	first, lines := h.unreadLines(earlier.Span())
	hint := "the earlier command has ended"
	switch {
	case hasFailed(status) && status.Exit != nil:
		hint = fmt.Sprintf("the earlier command failed (exit %d)", *status.Exit)
	case hasFailed(status):
		hint = fmt.Sprintf("the earlier command failed (%s)", status.State)
	case lines == 0:
		return ""
	}
	if lines > 0 {
		hint += fmt.Sprintf("; for its unread output: read id=%s from=%d lines=%d", h.out.host.qualify(h.session.ID()), first, lines)
	}
	return hint
}

// unreadLines returns the lines of a span from the first that the client has not read, which is
// counted from 1.
func (h *handle) unreadLines(span supervisor.Span) (first, count int64) {
	gaps, from := h.cursor.Unread(logstore.Both)
	for _, gap := range gaps {
		if gap.To.Offset > span.From.Offset {
			from = gap.From
			break
		}
	}
	if from.Offset < span.From.Offset {
		from = span.From
	}
	if from.Offset >= span.To.Offset {
		return 0, 0
	}
	// A match of until can leave no more than the end of its line unread.
	if string(h.log.Slice(from.Offset, from.Offset+1, logstore.Both)) == "\n" {
		from.Offset++
		from.Line++
	}
	count = span.To.Line - from.Line
	if string(h.log.Slice(span.To.Offset-1, span.To.Offset, logstore.Both)) != "\n" {
		count++
	}
	return from.Line + 1, count
}

// beginEval counts a call that waits for its code in a session, until done is called. alone
// means that the client has no other such call.
func (c *client) beginEval(s *supervisor.Session) (alone bool, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	use := c.uses[s]
	if use == nil {
		return true, func() {}
	}
	use.evals++
	return use.evals == 1, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		use.evals--
	}
}
