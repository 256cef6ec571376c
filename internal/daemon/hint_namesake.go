package daemon

import (
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
)

// A namesake is a session whose name an agent may have meant for its own REPL of that preset.
type namesake struct{ id, note string }

type namesakes []namesake

// namesakeNote returns the session that has a name, and the words for an agent which also has
// a live REPL of a preset of that name. Both are "" in any other case.
func (d *daemon) namesakeNote(c *call, name string) (id, note string) {
	if !c.caller.Agent || name == "" {
		return "", ""
	}
	named, err := d.sup.Find(c.caller.Workspace, name)
	if err != nil || named.ID() == name {
		return "", ""
	}
	own, _ := d.repls.Own(c.caller, name) // A name that could mean several presets means none.
	if own == nil || !own.Live() {
		return "", ""
	}
	return named.ID(), fmt.Sprintf("%s means the session of that name, %s; your own %s REPL is %s",
		name, c.out.host.qualify(named.ID()), own.Info().Preset, c.out.host.qualify(own.ID()))
}

// namesakeNotes returns the namesakes among the ids of a request, which is given by pointer.
func (d *daemon) namesakeNotes(c *call, request any) (found namesakes) {
	var names []string
	switch r := request.(type) {
	case *api.RunRequest, *api.EvalRequest: // They take no id.
		return nil
	case *api.ReadRequest:
		names = append(names, r.IDs...)
	case *api.SignalRequest:
		names = append(names, r.IDs...)
	case *api.StopRequest:
		names = append(names, r.IDs...)
	}
	names, _, _ = expandIDs(names, func(string) bool { return false }) // The operation refuses a bad list.
	if addressed, ok := request.(api.Addressed); ok {
		_, name := addressed.Address()
		names = append(names, *name)
	}
	for _, name := range names {
		id, note := d.namesakeNote(c, name)
		if note != "" && !slices.Contains(found, namesake{id, note}) {
			found = append(found, namesake{id, note})
		}
	}
	return found
}

// addTo puts the notes into the outcome of an operation.
func (found namesakes) addTo(reply any, err error) (any, error) {
	for _, n := range found {
		if err != nil {
			err = problem.Errorf("%w (%s)", err, n.note)
			continue
		}
		switch r := reply.(type) {
		case api.Reply:
			addHint(statusAbout(&r, n.id), n.note)
			reply = r
		case api.Listing:
			if len(r.Sessions) > 0 {
				addHint(&r.Sessions[0].Status, n.note)
			}
		}
	}
	return reply, err
}

// statusAbout returns the status of a session's block, or else the first that the client sees.
func statusAbout(reply *api.Reply, id string) *api.Status {
	if len(reply.Blocks) == 0 {
		return &reply.Status
	}
	own := slices.IndexFunc(reply.Blocks, func(block api.Reply) bool { return block.ID == id })
	return &reply.Blocks[max(own, 0)].Status
}
