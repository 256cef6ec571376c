package pwshrepl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/mcptool"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/toolsets/adapter"
)

// A health is what list_sessions knows of a session, in the words of PowerShell's own states.
type health struct {
	name, runspace, invocation string
	failures                   int
}

func (h health) ok() bool { return h.runspace == "Opened" }

func (t *toolset) sortedSessions() []*session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.sessions), func(a, b *session) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)), cmp.Compare(a.name, b.name))
	})
}

func (t *toolset) list(ctx context.Context, a mcptool.Arguments) (string, error) {
	sessions := t.sortedSessions()
	var kept []health
	for _, s := range sessions {
		found, gone, err := t.review(ctx, s, a)
		if err != nil {
			return "", err
		}
		if !gone {
			kept = append(kept, found)
		}
	}
	killed, text := len(sessions)-len(kept), listing(kept, a.Flag("getSessionHealth"))
	switch {
	case a.Flag("killAllSessions"):
		return fmt.Sprintf("Killed %d session(s)", killed), nil
	case a.Flag("killUnhealthy"):
		return fmt.Sprintf("Killed %d unhealthy session(s)\n\n%s", killed, cmp.Or(text, "No remaining sessions")), nil
	}
	return cmp.Or(text, "No active sessions"), nil
}

// listing gives the sessions' names, or in detail their health. It is "" for none.
func listing(sessions []health, detailed bool) string {
	var lines []string
	unhealthy := 0
	for _, h := range sessions {
		details := fmt.Sprintf("%s\n    Runspace: %s\n    Invocation: %s\n    Errors: %d", h.name, h.runspace, h.invocation, h.failures)
		switch {
		case !detailed:
			lines = append(lines, h.name)
		case h.ok():
			lines = append(lines, "[OK] "+details)
		default:
			unhealthy++
			lines = append(lines, "[UNHEALTHY] "+details+"\n    Recoverable: True") // Its next call starts it again.
		}
	}
	text := strings.Join(lines, "\n")
	if detailed && text != "" {
		text = fmt.Sprintf("Sessions: %d (%d healthy, %d unhealthy)\n\n%s", len(sessions), len(sessions)-unhealthy, unhealthy, text)
	}
	return strings.TrimSuffix(mcptool.FirstLines(text+"\n", maxText), "\n")
}

// review examines a session, and ends it if the arguments ask for that.
func (t *toolset) review(ctx context.Context, s *session, a mcptool.Arguments) (h health, gone bool, err error) {
	if err := s.lock.Acquire(ctx); err != nil {
		return h, false, err
	}
	defer s.lock.Release()
	h = health{name: render.OneLine(s.name, adapter.MaxLabel), runspace: "Opened", invocation: "NotStarted"}
	if s.id != "" {
		info, err := t.Describe(ctx, s.id)
		if err != nil && !adapter.IsKind(err, api.NoSession) {
			return h, false, err
		}
		switch {
		case !info.Live:
			h.runspace, h.invocation = "Closed", "Failed"
		case info.AtPrompt:
			h.invocation = "Completed"
		default:
			h.invocation = "Running"
		}
		for _, command := range info.History {
			if command.State != api.Running && adapter.Failed(command.Status) {
				h.failures++
			}
		}
	}
	gone = a.Flag("killAllSessions") || (a.Flag("killUnhealthy") && !h.ok())
	if gone {
		err = t.kill(ctx, s)
	}
	return h, gone, err
}
