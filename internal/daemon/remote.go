package daemon

import (
	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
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

func (h host) qualifyListing(listing api.Listing) api.Listing {
	listing.Workspace = h.qualify(listing.Workspace)
	for i := range listing.Sessions {
		s := &listing.Sessions[i]
		s.ID, s.Name, s.Workspace = h.qualify(s.ID), h.qualify(s.Name), h.qualify(s.Workspace)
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
