package daemon

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"path/filepath"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/problem"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/platform"
)

// stacksLock is held while a daemon that has peers decides what an up is to start.
const stacksLock = "stacks.lock"

// launchAmongPeers brings a stack up in this daemon, or else returns the peer in which it is active.
func (d *daemon) launchAmongPeers(c *call, request stack.Request) (launch *stack.Launch, owner *peer, err error) {
	if peers := d.peers.all(); len(peers) > 0 {
		lock, err := awaitLock(c.ctx, platform.TryLock, filepath.Join(d.locks.run, stacksLock))
		if err != nil {
			return nil, nil, err
		}
		defer lock.Close()
		for _, p := range peers {
			// A peer that has gone, or is too old to know the question, has no stack.
			found, _ := d.askPeer(c.ctx, p, peerRequest{Ask: askStack, Wanted: wanted{Stack: request.Plan.File}})
			if found.Live && !c.conn.greeting.Forwarded {
				return nil, p, nil
			}
			request.PortsElsewhere = append(request.PortsElsewhere, found.Ports...)
		}
		if err := d.checkNamesInPeers(c, peers, request); err != nil {
			return nil, nil, err
		}
	}
	launch, err = d.stacks.Up(c.ctx, request)
	return launch, nil, err
}

func (d *daemon) checkNamesInPeers(c *call, peers []*peer, request stack.Request) error {
	for _, p := range peers {
		for _, service := range request.Services {
			_, err := d.askPeer(c.ctx, p, peerRequest{Ask: askNameFree, Wanted: wanted{Workspace: c.caller.Workspace, Session: service.Name}})
			if err != nil && !errors.Is(err, errPeerGone) {
				return problem.Errorf("nothing was started: %w", err)
			}
		}
	}
	return nil
}

// downInPeers has every peer bring down its part of a stack, and adds that to the reply.
func (d *daemon) downInPeers(c *call, r api.DownRequest, reply *api.StackReply) error {
	if c.conn.greeting.Forwarded {
		return nil
	}
	for _, p := range d.peers.all() {
		link, err := c.conn.peerLinks.get(c.ctx, p, c.conn.greeting)
		if errors.Is(err, errPeerGone) || (err == nil && !link.build.Has("down")) {
			continue
		}
		data, err := forward(p, &call{ctx: c.ctx, conn: c.conn, out: c.out, input: http.NoBody}, "down", &r, c.forwardedHeader())
		var theirs api.StackReply
		if err := cmp.Or(err, json.Unmarshal(data, &theirs)); err != nil {
			return err
		}
		reply.File = cmp.Or(reply.File, theirs.File)
		reply.Services = append(reply.Services, theirs.Services...)
		if reply.More == nil {
			reply.More = theirs.More
			continue
		}
		for state, count := range theirs.More {
			reply.More[state] += count
		}
	}
	return nil
}
