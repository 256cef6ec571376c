package daemon

import (
	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/render"
)

// A host is a client's name for this machine. It is empty for a local client.
type host string

// qualify returns a session's id or name as the client must write it.
func (h host) qualify(id string) string {
	if h == "" || id == "" {
		return id
	}
	return string(h) + ":" + id
}

// presentReply names a reply's sessions as the client must, and words its notes.
func (h host) presentReply(reply api.Reply) api.Reply {
	reply.ID, reply.Name = h.qualify(reply.ID), h.qualify(reply.Name)
	for i, block := range reply.Blocks {
		reply.Blocks[i] = h.presentReply(block)
	}
	for _, o := range reply.Omissions {
		if len(o.Sessions) > 0 {
			o.Sessions[0] = h.qualify(o.Sessions[0]) // The host before a list is that of all its members.
		}
	}
	return render.WithNotes(reply)
}

func (h host) qualifyListing(listing api.Listing) api.Listing {
	listing.Workspace = h.qualify(listing.Workspace)
	for i := range listing.Sessions {
		s := &listing.Sessions[i]
		s.ID, s.Name, s.Workspace = h.qualify(s.ID), h.qualify(s.Name), h.qualify(s.Workspace)
	}
	for i := range listing.Unstarted {
		listing.Unstarted[i].Name = h.qualify(listing.Unstarted[i].Name)
	}
	return listing
}

// errorMessage qualifies the sessions that an error names, and tells a remote
// client on which machine its paths and programs are.
func (h host) errorMessage(err error) string {
	if h == "" {
		return err.Error()
	}
	return "on " + string(h) + ": " + problem.Qualify(err, h.qualify)
}
