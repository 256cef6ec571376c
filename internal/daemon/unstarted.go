package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/supervisor"
)

// An unstartedError means that a name is that of a stack's service which has no session.
type unstartedError struct {
	service api.Service
	// earlier is the id of an earlier session of that name, or empty.
	earlier string
}

func (e *unstartedError) Error() string {
	return fmt.Sprintf("the service %s has not started: %s", e.service.Name, e.explanation())
}

func (e *unstartedError) explanation() string {
	text := render.ServiceState(e.service)
	if e.service.State != api.Pending {
		text += "; up starts it"
	}
	if e.earlier != "" {
		text += "; its earlier session is " + e.earlier
	}
	return text
}

// reply says the same for a call that does not fail on it. The responder qualifies the name.
func (e *unstartedError) reply(name string) api.Reply {
	return api.Reply{Status: api.Status{Name: name, State: e.service.State, Hint: e.explanation()}}
}

// asUnstarted returns the unstartedError that err is, or nil.
func asUnstarted(err error) *unstartedError {
	unstarted, _ := errors.AsType[*unstartedError](err)
	return unstarted
}

func isPending(err error) bool {
	unstarted := asUnstarted(err)
	return unstarted != nil && unstarted.service.State == api.Pending
}

// ownsName reports whether a service's name means it, and not the namesake, which may be nil.
// After a cancelled start, the log of the run before is what there is to read.
func ownsName(service stack.Unstarted, namesake *supervisor.Session) bool {
	if namesake == nil {
		return true
	}
	return service.State != stack.Cancelled && namesake.ID() != service.Name && !namesake.Info().Started.After(service.Asked)
}

// lookUp returns the session that an id or a name means, or else an error, which is an
// unstartedError for a service that has none.
func (d *daemon) lookUp(c *call, id string) (*supervisor.Session, error) {
	s, err := d.sup.Find(c.caller.Workspace, id)
	if err == nil && (s.ID() == id || (s.Live() && s.Info().Stack == "")) {
		return s, nil
	}
	service, found := d.stacks.FindUnstarted(c.ctx, c.caller.Workspace, id)
	if !found {
		return d.sessionOrOwnREPL(c, id) // It may have started since the first look.
	}
	if !ownsName(service, s) {
		return s, nil
	}
	unstarted := &unstartedError{service: describeService(c, service.Report)}
	if s != nil {
		unstarted.earlier = c.out.host.qualify(s.ID())
	}
	return nil, unstarted
}

// sessionOrOwnREPL takes an id that no session has for a preset's name, which means the
// caller's own REPL.
func (d *daemon) sessionOrOwnREPL(c *call, id string) (*supervisor.Session, error) {
	s, notFound := d.sup.Find(c.caller.Workspace, id)
	if notFound == nil {
		return s, nil
	}
	s, err := d.repls.Own(c.caller, id)
	if s == nil {
		return nil, cmp.Or(err, notFound)
	}
	return s, nil
}

// hasPending reports whether the wanted name means a pending service, and not the namesake.
func (d *daemon) hasPending(w wanted, namesake *supervisor.Session) bool {
	service, found := d.stacks.FindUnstarted(d.ctx, w.Workspace, w.Session)
	return found && service.State == stack.Pending && ownsName(service, namesake)
}

// awaitStart is lookUp for a pending service, once it has started or will not, or ctx has ended.
func (d *daemon) awaitStart(ctx context.Context, c *call, name string) (*supervisor.Session, error) {
	d.stacks.AwaitStart(ctx, c.caller.Workspace, name)
	if service, found := d.stacks.FindUnstarted(c.ctx, c.caller.Workspace, name); found && service.State == stack.Cancelled {
		return nil, cancelledError(c, name) // The caller has not waited for an earlier session.
	}
	return d.lookUp(c, name)
}

func cancelledError(c *call, name string) *unstartedError {
	return &unstartedError{service: describeService(c, stack.Report{Name: name, State: stack.Cancelled})}
}

// findOnceStarted opens a pending service after awaitStart.
func (d *daemon) findOnceStarted(ctx context.Context, c *call, name string) (*handle, error) {
	s, err := d.awaitStart(ctx, c, name)
	return d.openLateStart(c, lateStart{name, s, err})
}

func (d *daemon) openLateStart(c *call, start lateStart) (*handle, error) {
	if start.err != nil {
		return nil, start.err
	}
	return d.open(c, start.session)
}

// A lateStart is the outcome of awaitStart.
type lateStart struct {
	name    string
	session *supervisor.Session
	err     error
}

// lateStarts are outcomes of which count are still to be received. The zero value has none.
type lateStarts struct {
	count    int
	outcomes <-chan lateStart
}

// awaitStarts gives one lateStart for each name, at the latest when ctx ends.
func (d *daemon) awaitStarts(ctx context.Context, c *call, names []string) lateStarts {
	starts := make(chan lateStart, len(names))
	for _, name := range names {
		go func() {
			s, err := d.awaitStart(ctx, c, name)
			starts <- lateStart{name, s, err}
		}()
	}
	return lateStarts{len(names), starts}
}

// failureBlock tells of a service that a call about several could not open.
func (c *call) failureBlock(name string, err error) api.Reply {
	if unstarted := asUnstarted(err); unstarted != nil {
		return unstarted.reply(name)
	}
	return api.Reply{Status: api.Status{Name: name, State: api.Failed, Warning: c.out.host.errorMessage(err)}}
}

// sortUnstarted orders blocks by name, with the pending ones last.
func sortUnstarted(blocks []api.Reply) {
	rank := func(r api.Reply) int { return slices.Index([]string{api.Pending}, r.State) }
	slices.SortFunc(blocks, func(a, b api.Reply) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name)) })
}

// leaveRoomFor returns the request with the room that remains beside blocks of unstarted services.
func (c *call) leaveRoomFor(several api.Several, blocks []api.Reply) api.Several {
	for _, block := range blocks {
		several.ReplyBytes = max(1, c.replyBytes(several)-len(render.Status(block.Status))-len(c.out.host)-len(":\n"))
	}
	return several
}

// unstartedServices returns the workspace's services that are pending, were skipped or could not start.
func (d *daemon) unstartedServices(c *call) []stack.Unstarted {
	return slices.DeleteFunc(d.stacks.AllUnstarted(c.caller.Workspace), func(service stack.Unstarted) bool {
		namesake, _ := d.sup.Find(c.caller.Workspace, service.Name) // It is nil if there is none.
		return service.State == stack.Cancelled || !ownsName(service, namesake)
	})
}

// cancelStarts cancels the pending starts among ids. It returns a block for each of the ids
// that has no session, and the others.
func (d *daemon) cancelStarts(c *call, ids []string) (blocks []api.Reply, others []string) {
	var pending []string
	for _, id := range ids {
		if _, err := d.lookUp(c, id); isPending(err) {
			pending = append(pending, id)
		}
	}
	cancelled := d.stacks.CancelStarts(c.caller.Workspace, pending)
	for _, id := range ids {
		_, err := d.lookUp(c, id)
		switch unstarted := asUnstarted(err); {
		case slices.Contains(cancelled, id):
			blocks = append(blocks, api.Reply{Status: api.Status{Name: id, State: api.Stopped, Hint: "its pending start is cancelled"}})
		case unstarted != nil:
			blocks = append(blocks, unstarted.reply(id))
		default:
			others = append(others, id)
		}
	}
	return blocks, others
}
