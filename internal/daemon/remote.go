package daemon

import (
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// remoteID is a session's id or name as the client must write it.
func (c *call) remoteID(id string) string {
	if c.host == "" || id == "" {
		return id
	}
	return c.host + ":" + id
}

// qualify gives a reply's ids and names the form that works in the client's next call.
func (c *call) qualify(reply any) {
	switch r := reply.(type) {
	case *api.Reply:
		r.ID = c.remoteID(r.ID)
		*r = render.WithNotes(*r)
	case *api.Listing:
		r.Workspace = c.remoteID(r.Workspace)
		for i := range r.Sessions {
			s := &r.Sessions[i]
			s.ID, s.Name, s.Workspace = c.remoteID(s.ID), c.remoteID(s.Name), c.remoteID(s.Workspace)
		}
	}
}

// qualifyError does the same for an error from the packages below, which know of
// no hosts, and says on which machine its paths and programs are.
func (c *call) qualifyError(e *api.Error) *api.Error {
	if c.host == "" {
		return e
	}
	ids := map[string]bool{}
	for _, s := range c.sup.Sessions() {
		ids[s.ID()] = true
	}
	const listMark = "; live here: "
	message, list, listed := strings.Cut(e.Message, listMark)
	words := strings.Split(message, " ")
	for i, word := range words {
		if ids[strings.TrimRight(word, ":;,.")] {
			words[i] = c.remoteID(word)
		}
	}
	if e.Message = "on " + c.host + ": " + strings.Join(words, " "); listed {
		e.Message += listMark + c.remoteID(strings.ReplaceAll(list, ", ", ", "+c.host+":"))
	}
	return e
}
