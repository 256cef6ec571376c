package daemon

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/supervisor"
)

const (
	// moreBytes is the part of a reply that is kept for counting the services left out.
	moreBytes = 130
	// A cause takes at most causeBytes. Where many have failed, it is shorter, but there
	// are rather fewer than any under leastCauseBytes.
	causeBytes      = 2000
	leastCauseBytes = 400
)

// upReply is the reply to up without its services.
func upReply(file string, summary stack.Summary) api.StackReply {
	some := func(is func(stack.State) bool) bool {
		return slices.ContainsFunc(summary.Services, func(service stack.Report) bool { return is(service.State) })
	}
	reply := api.StackReply{File: file}
	switch ending := summary.Ending; {
	case ending != nil:
		reply.State, reply.EndedBy, reply.Exit = api.Stopped, ending.Service, &ending.Exit
		if ending.Exit != 0 {
			reply.State = api.Failed
		}
	case some(stack.State.Fails):
		reply.State = api.Failed
	case some(stack.State.UnderWay):
		reply.State = api.Running
	case some(func(state stack.State) bool { return state == stack.Ended || state == stack.Cancelled }):
		reply.State = api.Stopped
	default:
		reply.State = api.Ready
	}
	return reply
}

// withServices adds the services to a reply. Unless whole is set it keeps within
// reply_bytes, and gives the room first to those that need attention.
func (d *daemon) withServices(c *call, reply api.StackReply, reports []stack.Report, whole bool) api.StackReply {
	return d.withExaminedServices(c, reply, reports, examineTrees(reports), whole)
}

// withExaminedServices is withServices for a caller that has already asked the OS.
func (d *daemon) withExaminedServices(c *call, reply api.StackReply, reports []stack.Report, trees map[string]treeFacts, whole bool) api.StackReply {
	room := c.config.ReplyBytes - len(render.Stack(reply)) - moreBytes
	if whole {
		room = len(reports) * c.config.ReplyBytes * 2
	}
	order := make([]int, len(reports))
	suspended := make([]bool, len(reports))
	causes := 0
	for i, report := range reports {
		runs := report.State == stack.Ready || report.State == stack.Starting
		order[i], suspended[i] = i, runs && trees[report.Name].suspended
		if hasCause(report) {
			causes++
		}
	}
	if reply.State == api.Ready && slices.Contains(suspended, true) {
		reply.State = api.Running
		room -= len(api.Running) - len(api.Ready)
	}
	need := func(i int) int { return attention(reports[i].State, suspended[i]) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(need(b), need(a)) })
	share := min(max(room*2/3/max(causes, 1), leastCauseBytes), causeBytes)

	services := make([]*api.Service, len(reports))
	for _, i := range order {
		service := describeService(c, reports[i])
		if service.State == api.Running || service.Left > 0 {
			service.Ports = trees[reports[i].Name].ports
		}
		if suspended[i] {
			service.Ready, service.Suspended = false, true
		}
		if room > 0 {
			addDetails(c, &service, reports[i], share, room)
		}
		room -= len(render.ServiceText(service))
		if room >= 0 || whole {
			services[i] = &service
			continue
		}
		if reply.More == nil {
			reply.More = map[string]int{}
		}
		reply.More[countedAs(service)]++
	}
	reply.Services = []api.Service{}
	for i, service := range services {
		if service != nil {
			reply.Services = append(reply.Services, *service)
		}
		if session := reports[i].Session; session != nil {
			d.news.Refresh(session) // What the reply tells must not come again as news.
		}
	}
	return reply
}

// attention is higher for the states that a caller has more need to hear of.
func attention(state stack.State, suspended bool) int {
	if suspended {
		state = stack.Starting
	}
	return slices.Index([]stack.State{stack.Pending, stack.Starting, stack.Skipped, stack.Crashed, stack.Failed}, state)
}

func countedAs(service api.Service) string {
	switch {
	case service.Failed:
		return api.Failed
	case service.Ready:
		return api.Ready
	}
	return service.State
}

func hasCause(report stack.Report) bool {
	return report.Session != nil && (report.State == stack.Failed || report.State == stack.Crashed)
}

// describeService translates a report. It must not ask the session how it stands now: a later
// end would contradict the stack's state, and would count as told without its cause.
func describeService(c *call, report stack.Report) api.Service {
	service := api.Service{
		Ready: report.State == stack.Ready, Failed: report.State == stack.Failed,
		Unchanged: report.Unchanged, Changed: report.Changed, Changes: report.Changes, ResetVariables: report.ResetVariables,
		Busy: report.Busy, PortWasTaken: report.PortWasTaken, Port: report.Port, Problem: report.Problem,
	}
	switch {
	case report.Session != nil:
		info := report.Info
		service.Status = sessionStatus(info, info.Status)
		service.ID, service.LogLine = c.out.host.qualify(info.ID), report.Start.Line+1
	case report.State == stack.Pending:
		service.State = api.Pending
	case report.State == stack.Skipped:
		service.State = api.Skipped
		service.SkippedFor = &api.Dependency{Name: report.SkippedFor.Name, Condition: string(report.SkippedFor.Condition)}
	case report.State == stack.Failed:
		service.State = api.Failed
	default:
		service.State = api.Stopped
	}
	service.Name = c.out.host.qualify(report.Name)
	for _, dependency := range report.WaitsFor {
		service.WaitsFor = append(service.WaitsFor, api.Dependency{Name: dependency.Name, Condition: string(dependency.Condition)})
	}
	return service
}

// addDetails adds a question that holds a service up, and the cause of its
// failure within share. With the cause, its text takes no more than room.
func addDetails(c *call, service *api.Service, report stack.Report, share, room int) {
	session := report.Session
	if session == nil {
		return
	}
	if report.State == stack.Starting && session.Status(nil).State == supervisor.Input {
		service.State = api.Input
	}
	if shortfall := session.TakeShortfall(); shortfall != "" {
		addWarning(&service.Status, shortfall)
	}
	if !hasCause(report) {
		return
	}
	for budget := min(share, room); budget > 0; budget = budget * 2 / 3 {
		service.Cause = cause(c, report, budget)
		if len(render.ServiceText(*service)) <= room {
			return
		}
	}
	service.Cause = ""
}

// cause returns the telling part of what a service's latest run has printed.
func cause(c *call, report stack.Report, budget int) string {
	log, err := report.Session.Log()
	if err != nil {
		return fmt.Sprintf("its log cannot be read: %v", err)
	}
	report.Session.Sync() // Whatever a client has read of a log outlives the daemon.
	source := reading.Source{Log: log, Budget: budget, Patterns: c.config.matcher}
	how := reading.Shortening{Condense: true, Failed: true}
	excerpt := source.Excerpt(c.ctx, []supervisor.Span{reading.Between(report.Run, log.End())}, how)
	status := api.Status{ID: c.out.host.qualify(report.Session.ID())}
	return render.WithNotes(api.Reply{Status: status, Output: excerpt.Text, Omissions: excerpt.Omissions}).Output
}

// emitJSON sends plain data ahead of the reply. It returns no error, because the call's
// context ends if the client has gone.
func (c *call) emitJSON(kind api.FrameKind, v any) {
	data, _ := json.Marshal(v)
	_ = c.out.emit(kind, data)
}
