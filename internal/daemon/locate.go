package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/paddock/paddock/internal/api"
)

// A peerError is the failure of something that a call wanted of a peer.
type peerError struct {
	error
	peer *peer
}

func (e peerError) Unwrap() error { return e.error }

// dispatch has a request carried out by whichever daemons have its sessions. here carries
// it out in this one.
func (d *daemon) dispatch(c *call, operation string, request any, here func() (any, error)) (any, error) {
	for {
		peers := d.peers.all()
		if len(peers) == 0 || c.conn.greeting.Forwarded {
			return here()
		}
		reply, err := d.dispatchAmong(peers, c, operation, request, here)
		failure, ok := errors.AsType[peerError](err)
		if !ok || !errors.Is(err, errPeerGone) {
			return reply, err
		}
		select {
		case <-failure.peer.gone: // Its sessions are another's now.
		case <-c.ctx.Done():
			return nil, c.ctx.Err()
		case <-time.After(peerPatience):
			return nil, err
		}
	}
}

func (d *daemon) dispatchAmong(peers []*peer, c *call, operation string, request any, here func() (any, error)) (any, error) {
	if r, ok := request.(*api.ListRequest); ok && r.ID == "" {
		return listEverywhere(peers, c, *r, here)
	}
	w, mayStart, named := wantedBy(c, request)
	if !named {
		reply, err := here()
		if link, ok := reply.(api.Reply); ok && link.URL != "" {
			addWarning(&link.Status, "this home has several daemons, and a dashboard shows the sessions of one: ask for the link to any other session by its id")
			reply = link
		}
		return reply, err
	}
	locate := d.locateID
	if _, isEval := request.(*api.EvalRequest); isEval {
		locate = d.locate
	}
	owner, found, err := locate(peers, c, w)
	switch {
	case err != nil:
		return nil, err
	case owner == nil:
		return here()
	case found.Live || !mayStart:
		return forward(owner, c, operation, request, c.forwardedHeader())
	}
	// What this caller starts must not run in the other daemon's confinement.
	if err := d.takeOver(c, owner, found.ID); err != nil {
		return nil, err
	}
	return here()
}

// wantedBy returns the existing session that a request, given by pointer, may mean, and
// whether the request would start that session again if it has ended.
func wantedBy(c *call, request any) (w wanted, mayStart, named bool) {
	w = wanted{Workspace: c.caller.Workspace, Client: c.caller.ID, Agent: c.caller.Agent, OrPending: true}
	switch r := request.(type) {
	case *api.RunRequest:
		return w, false, false
	case *api.EvalRequest:
		w.Session, w.Preset, w.OrPending = r.Session, r.Preset, false
		return w, true, !r.New
	case *api.ManageRequest:
		w.Session = r.ID
		return w, r.Action != "url", r.ID != ""
	case api.Addressed:
		_, session := r.Address()
		w.Session = *session
	}
	return w, false, w.Session != ""
}

// locate returns the peer that has the wanted session, or nil if this daemon has it or none does.
func (d *daemon) locate(peers []*peer, c *call, w wanted) (owner *peer, best match, err error) {
	best = d.ownMatch(w)
	for _, p := range peers {
		if best.Live || (best.ID != "" && best.ID == w.Session) {
			break
		}
		found, err := d.askPeer(c.ctx, p, peerRequest{Ask: askFind, Wanted: w})
		if err != nil {
			return nil, best, peerError{err, p}
		}
		// As within one daemon, an id comes first, then the live session, then the latest.
		if found.ID != "" && (best.ID == "" || found.ID == w.Session || found.Live || found.Created.After(best.Created)) {
			owner, best = p, found
		}
	}
	return owner, best, nil
}

// locateID is locate for a request's id, which means the caller's own REPL of that preset
// if no daemon has such a session.
func (d *daemon) locateID(peers []*peer, c *call, w wanted) (*peer, match, error) {
	owner, found, err := d.locate(peers, c, w)
	if err != nil || found.ID != "" || w.Session == "" || len(peers) == 0 {
		return owner, found, err
	}
	return d.locate(peers, c, wanted{Workspace: w.Workspace, Client: c.caller.ID, Agent: c.caller.Agent, Preset: w.Session})
}

// listEverywhere lists the sessions of all daemons. It asks the peers first, so that one
// which leaves meanwhile can only make its sessions appear twice, and not vanish.
func listEverywhere(peers []*peer, c *call, r api.ListRequest, here func() (any, error)) (any, error) {
	header := c.forwardedHeader()
	header.Del(api.HostHeader) // This daemon adds the host to the merged listing.
	r.Presets = false
	var theirs []api.Listing
	for _, p := range peers {
		data, err := forward(p, c, "list", &r, header)
		var listing api.Listing
		if err := cmp.Or(err, json.Unmarshal(data, &listing)); err != nil {
			return nil, err
		}
		theirs = append(theirs, listing)
	}
	own, err := here()
	if err != nil {
		return nil, err
	}
	return mergeListings(own.(api.Listing), theirs, r.All), nil
}
