package daemon

import (
	"fmt"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

// noteLingering adds a hint if the call, which began then, has started a private REPL while an
// earlier client's one of that preset still runs. An agent whose client was restarted would
// otherwise take its variables for lost.
func (d *daemon) noteLingering(c *call, h *handle, began time.Time, status *api.Status) {
	if !h.firstUse {
		return
	}
	own := h.session.Info()
	if own.Owner != c.caller.ID || own.Created.Before(began) {
		return
	}
	earlier := d.lingeringLike(own)
	if earlier == nil {
		return
	}
	addHint(status, fmt.Sprintf("this REPL is new; an earlier client's %s REPL still has its variables: eval with session=%s",
		own.Preset, c.out.host.qualify(earlier.ID())))
}

// lingeringLike returns the latest private REPL of the same preset and workspace that no
// connected agent uses, or nil.
func (d *daemon) lingeringLike(own supervisor.Info) *supervisor.Session {
	others := slices.DeleteFunc(d.sup.Live(), func(s *supervisor.Session) bool {
		info := s.Info()
		alike := info.Owner != "" && info.Preset == own.Preset && info.Workspace == own.Workspace
		return !alike || s.Phase() == supervisor.PhaseStopping || d.hasConnectedAgent(s)
	})
	if len(others) == 0 {
		return nil
	}
	return slices.MaxFunc(others, func(a, b *supervisor.Session) int { return a.Info().Created.Compare(b.Info().Created) })
}

// hasConnectedAgent reports whether the session's owner is connected, or another agent that has used it.
func (d *daemon) hasConnectedAgent(s *supervisor.Session) bool {
	owner := s.Info().Owner
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.clients {
		if c.agent && c.connections > 0 && (c.id == owner || c.hasUsed(s)) {
			return true
		}
	}
	return false
}

func (c *client) hasUsed(s *supervisor.Session) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.uses[s] != nil
}
