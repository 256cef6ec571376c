package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/api"
)

// A part is those sessions of a call about several that one daemon has. Nearly always
// there is one part, which is this daemon's.
type part struct {
	peer *peer // is nil for this daemon
	api.Several
}

// divide finds the daemon of each session that a request names. It fails if any name is
// unknown, so that nothing is done by halves.
func (d *daemon) divide(c *call, several api.Several) ([]part, error) {
	if c.conn.greeting.Forwarded {
		return []part{{Several: several}}, nil
	}
	peers := d.peers.all()
	locate := func(id string) (*peer, match, error) {
		return d.locateID(peers, c, wanted{Workspace: c.caller.Workspace, Session: id, OrPending: true})
	}
	ids, services, err := expandIDs(several.IDs, func(id string) bool {
		_, found, _ := locate(id) // A failing peer fails the look for the members too.
		return found.ID != ""
	})
	if err != nil {
		return nil, err
	}
	several.IDs, several.Services = nil, several.Services || services
	owned := map[*peer][]string{}
	for _, id := range ids {
		owner, found, err := locate(id)
		if err == nil && owner == nil {
			_, err = d.lookUp(c, id) // This words the error.
		}
		if asUnstarted(err) != nil { // The operation decides what that means.
			found, err = match{}, nil
		}
		if err != nil {
			return nil, err
		}
		owned[owner] = append(owned[owner], cmp.Or(found.ID, id))
	}
	var parts []part
	for _, owner := range append([]*peer{nil}, peers...) {
		p := part{owner, several}
		p.IDs = owned[owner]
		takesPart, err := p.isPossible(c)
		if err != nil {
			return nil, err
		}
		if takesPart {
			parts = append(parts, p)
		}
	}
	return parts, nil
}

// isPossible reports whether the part has any sessions. A daemon that is too old for lists
// has no services, and it is an error to name one of its sessions in a list.
func (p part) isPossible(c *call) (bool, error) {
	if p.peer == nil || !p.NamesAny() {
		return p.NamesAny(), nil
	}
	link, err := c.conn.peerLinks.get(c.ctx, p.peer, c.conn.greeting)
	switch {
	case err != nil:
		return false, peerError{err, p.peer}
	case !link.build.Has(api.FeatureSeveral) && len(p.IDs) > 0:
		return false, fmt.Errorf("nothing was done, because the daemon of %s is Paddock %s, which lacks the feature %q: make a call for each session",
			p.IDs[0], link.build.Version, api.FeatureSeveral)
	}
	return link.build.Has(api.FeatureSeveral), nil
}

// carryOutPart has a part's daemon carry out a request, which names the part's sessions.
func carryOutPart[Request any](c *call, p part, operation string, request Request, here func(*call, Request) (api.Reply, error)) (reply api.Reply, err error) {
	if p.peer == nil {
		return here(c, request)
	}
	header := c.forwardedHeader()
	if operation != "logs" { // Its lines go to the client as they come.
		header.Del(api.HostHeader) // This daemon adds the host to the merged reply.
	}
	data, err := forward(p.peer, c, operation, &request, header)
	if err != nil {
		return reply, err
	}
	err = json.Unmarshal(data, &reply)
	return reply, err
}

// withContext returns the call for a part of its work, which has no input.
func (c *call) withContext(ctx context.Context) *call {
	narrowed := *c
	narrowed.ctx, narrowed.input = ctx, strings.NewReader("")
	return &narrowed
}

// acrossDaemons divides the sessions that a request names, and does the work for each part.
func (d *daemon) acrossDaemons(c *call, several api.Several, work func(*call, part) (api.Reply, error)) (api.Reply, error) {
	parts, err := d.divide(c, several)
	if err != nil {
		return api.Reply{}, err
	}
	return inParts(c, parts, work)
}

// inParts does the work for all parts at once, each with an equal share of the room, and
// makes one reply of theirs.
func inParts(c *call, parts []part, work func(*call, part) (api.Reply, error)) (api.Reply, error) {
	if len(parts) == 1 {
		return work(c.withContext(c.ctx), parts[0])
	}
	replies, errs := make([]api.Reply, len(parts)), make([]error, len(parts))
	var group sync.WaitGroup
	for i, p := range parts {
		p.ReplyBytes = c.replyBytes(p.Several) / len(parts)
		group.Go(func() { replies[i], errs[i] = work(c.withContext(c.ctx), p) })
	}
	group.Wait()
	return mergeReplies(replies), errors.Join(errs...)
}

// mergeReplies puts together the replies of several daemons, the most telling first.
func mergeReplies(replies []api.Reply) api.Reply {
	rank := func(r api.Reply) int {
		return slices.Index([]bool{r.Matched, r.ID != "", r.State == api.Running, r.Hint == "", true}, true)
	}
	slices.SortStableFunc(replies, func(a, b api.Reply) int { return cmp.Compare(rank(a), rank(b)) })
	merged := api.Reply{Status: replies[0].Status}
	leftOut := api.Omission{Kind: api.OmittedSessions}
	for _, reply := range replies {
		merged.Blocks = append(merged.Blocks, reply.Blocks...)
		for _, o := range reply.Omissions {
			leftOut.Count += o.Count
			leftOut.Sessions = append(leftOut.Sessions, o.Sessions...)
		}
	}
	if leftOut.Count > 0 {
		merged.Omissions = []api.Omission{leftOut}
	}
	return merged
}
