package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

// callOneOrSeveral is call for a request whose id may be a list or "*". target and several
// point into it. The id is first tried as it is, so that an exact name wins, and also works
// with a daemon that knows no lists.
func callOneOrSeveral[Request any](ctx context.Context, c *Client, op string, request *Request, target *api.Target, several *api.Several, stream *Stream) (api.Reply, error) {
	if !several.NamesAny() {
		options := *several
		*several = api.Several{} // They would ask for the feature.
		reply, err := call[api.Reply](ctx, c, op, *request, stream)
		if !IsNoSession(err) || !api.MayBeSeveral(target.ID) {
			return reply, err
		}
		*several = options
		several.IDs, target.ID = []string{target.ID}, ""
	}
	if err := c.takeOffHost(several); err != nil {
		return api.Reply{}, err
	}
	reply, err := call[api.Reply](ctx, c, op, *request, stream)
	if several.Host == "" && slices.Contains(several.IDs, api.AllServices) {
		c.hintAtOtherHosts(&reply)
	}
	return reply, err
}

// hintAtOtherHosts keeps a caller from taking this machine's services for all that it has.
func (c *Client) hintAtOtherHosts(reply *api.Reply) {
	status := &reply.Status
	if len(reply.Blocks) > 0 {
		status = &reply.Blocks[0].Status
	}
	for _, host := range c.UsedHosts() {
		status.Hint = strings.TrimPrefix(fmt.Sprintf("%s; the services on %s are %s:*", status.Hint, host, host), "; ")
	}
}

// IsNoSession reports whether a call failed because no session has its id.
func IsNoSession(err error) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Kind == api.NoSession
}

// IsNotStarted reports whether a call failed because it names a stack's service that has no session.
func IsNotStarted(err error) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Kind == api.NotStarted
}

// HostOf returns the machine that an id means, or "" for this one.
func (c *Client) HostOf(id string) string {
	host, _, _ := c.splitID(id) // The call with that id says what is wrong with it.
	return cmp.Or(host, c.Host)
}

// takeOffHost moves the host from the IDs to Host. The host before a list is that of all
// its members, which may repeat it.
func (c *Client) takeOffHost(several *api.Several) error {
	var ids []string
	for i, id := range several.IDs {
		host := c.HostOf(id)
		if i == 0 {
			several.Host = cmp.Or(c.Host, host)
		}
		if host != several.Host {
			return mixedHosts(several.Host, host)
		}
		members := strings.Split(id, ",")
		for j, member := range members {
			prefix, rest, err := c.splitID(strings.TrimSpace(member))
			switch {
			case err != nil:
				return err
			case prefix == "":
			case prefix != host:
				return mixedHosts(host, prefix)
			default:
				members[j] = rest
			}
		}
		ids = append(ids, strings.Join(members, ","))
	}
	several.IDs = ids
	return nil
}

func mixedHosts(one, other string) error {
	const here = "this machine"
	return fmt.Errorf("nothing was done, because the sessions are on both %s and %s: make a call for each host", cmp.Or(one, here), cmp.Or(other, here))
}
