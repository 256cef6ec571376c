package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/supervisor"
)

// justEnded is how long "*" still reads a service that has ended.
const justEnded = 10 * time.Minute

// expandIDs returns the single ids and names that a request's IDs stand for, and whether they
// ask for the services. exists tells whether a session has an id or a name, which then is
// neither a list nor "*".
func expandIDs(ids []string, exists func(id string) bool) (singles []string, services bool, err error) {
	for _, id := range ids {
		members := []string{id}
		if strings.Contains(id, ",") && !exists(id) {
			members = strings.Split(id, ",")
		}
		for _, member := range members {
			member = strings.TrimSpace(member)
			switch {
			case member == "":
				return nil, false, fmt.Errorf("the list %q has an empty member: write ids or names with one comma between", id)
			case member == api.AllServices && !exists(member):
				services = true
			default:
				singles = append(singles, member)
			}
		}
	}
	return singles, services, nil
}

// currentServices returns the indexes of a workspace's services among sessions, which are
// oldest first. A name means its live session, or else its latest, so a service whose name has
// passed to another session is left out.
func currentServices(sessions []supervisor.Info, workspace string) (indexes []int) {
	current := map[string]int{}
	for i, info := range sessions {
		key := cmp.Or(info.Name, info.ID)
		earlier, taken := current[key]
		if info.Workspace == workspace && (!taken || !sessions[earlier].Ended.IsZero()) {
			current[key] = i
		}
	}
	for _, i := range current {
		if sessions[i].Service && !sessions[i].REPL {
			indexes = append(indexes, i)
		}
	}
	slices.Sort(indexes)
	return indexes
}

// services returns the current services of the caller's workspace in this daemon, oldest
// first. Of those that have ended it has the ones that keepEnded accepts, if that is not nil.
func (d *daemon) services(c *call, keepEnded func(*supervisor.Session) bool) (services []*supervisor.Session) {
	sessions := d.sup.Live()
	if keepEnded != nil {
		sessions = d.sup.Sessions()
	}
	infos := make([]supervisor.Info, len(sessions))
	for i, s := range sessions {
		infos[i] = s.Info()
	}
	for _, i := range currentServices(infos, c.caller.Workspace) {
		s := sessions[i]
		if keepEnded == nil || s.Live() || (keepEnded(s) && !d.nameHasMoved(c, infos[i].Name)) {
			services = append(services, s)
		}
	}
	return services
}

// nameHasMoved reports whether a name now means a session of another daemon.
func (d *daemon) nameHasMoved(c *call, name string) bool {
	peers := d.peers.all()
	if name == "" || len(peers) == 0 {
		return false
	}
	owner, _, _ := d.locate(peers, c, wanted{Workspace: c.caller.Workspace, Session: name}) // A silent peer hides nothing.
	return owner != nil
}

// worthReading reports whether "*" reads a service that has ended: it has just done so, or
// the client last saw it running.
func (c *call) worthReading(s *supervisor.Session) bool {
	if time.Since(s.Info().Ended) < justEnded {
		return true
	}
	c.client.mu.Lock()
	use := c.client.uses[s]
	c.client.mu.Unlock()
	return use != nil && s.Last() != nil && use.cursor.Follows(s.Last())
}

// openSeveral opens the sessions that this daemon's part of a request names, each once, and
// then the services if it asks for them. It also returns how many of them were named.
func (d *daemon) openSeveral(c *call, several api.Several, keepEnded func(*supervisor.Session) bool) (handles []*handle, named int, err error) {
	var sessions []*supervisor.Session
	add := func(s *supervisor.Session) {
		if !slices.Contains(sessions, s) {
			sessions = append(sessions, s)
		}
	}
	for _, id := range several.IDs {
		s, err := d.lookUp(c, id)
		if err != nil {
			return nil, 0, err
		}
		add(s)
	}
	named = len(sessions)
	if several.Services {
		for _, s := range d.services(c, keepEnded) {
			add(s)
		}
	}
	for _, s := range sessions {
		h, failure := d.open(c, s)
		err = errors.Join(err, failure)
		handles = append(handles, h)
	}
	return handles, named, err
}

// A choice is what a call that reads several sessions is about.
type choice struct {
	handles []*handle
	// named is how many of the handles, from the first, the request has named.
	named int
	// pending names the services that have yet to start.
	pending []string
}

// chooseToRead is openSeveral for a call that can wait for pending services. If it does wait,
// "*" means those too, and not their earlier sessions.
func (d *daemon) chooseToRead(c *call, several api.Several, waits bool) (chosen choice, err error) {
	var started []string
	for _, id := range several.IDs {
		switch _, err := d.lookUp(c, id); {
		case isPending(err):
			chosen.pending = append(chosen.pending, id)
		case err != nil:
			return choice{}, err
		default:
			started = append(started, id)
		}
	}
	if several.Services && waits {
		for _, service := range d.unstartedServices(c) {
			if service.State == stack.Pending {
				chosen.pending = append(chosen.pending, service.Name)
			}
		}
	}
	slices.Sort(chosen.pending)
	chosen.pending = slices.Compact(chosen.pending)
	several.IDs = started
	chosen.handles, chosen.named, err = d.openSeveral(c, several, func(s *supervisor.Session) bool {
		return c.worthReading(s) && !slices.Contains(chosen.pending, s.Info().Name)
	})
	return chosen, err
}
