package daemon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/internal/stack"
	"github.com/paddock/paddock/supervisor"
	"github.com/paddock/paddock/webterm"
)

// stacksForPage translates what up would report of each stack now.
func (d *daemon) stacksForPage() (stacks []webterm.Stack) {
	for _, overview := range d.stacks.Survey() {
		shown := webterm.Stack{File: overview.File, Workspace: overview.Workspace}
		trees := examineTrees(overview.Services)
		for _, report := range overview.Services {
			service := webterm.Service{Name: report.Name, State: serviceReadiness(report, trees[report.Name]), Detail: serviceDetail(report)}
			if report.Session != nil {
				service.ID = report.Session.ID()
			}
			shown.Services = append(shown.Services, service)
		}
		reply := upReply(overview.File, overview.Summary)
		shown.State = stackReadiness(reply.State, shown.Services)
		if reply.EndedBy != "" {
			shown.Detail = render.EndedBy(reply)
		}
		stacks = append(stacks, shown)
	}
	return stacks
}

// stackReadiness is up's verdict, with a word for each of the things that up calls running.
func stackReadiness(verdict string, services []webterm.Service) webterm.Readiness {
	some := func(state webterm.Readiness) bool {
		return slices.ContainsFunc(services, func(service webterm.Service) bool { return service.State == state })
	}
	switch {
	case verdict == api.Failed:
		return webterm.Failed
	case verdict == api.Stopped:
		return webterm.Stopped
	case some(webterm.Stopping):
		return webterm.Stopping
	case some(webterm.Suspended):
		return webterm.Suspended
	case verdict == api.Ready:
		return webterm.Ready
	}
	return webterm.Starting
}

func serviceReadiness(report stack.Report, tree treeFacts) webterm.Readiness {
	switch report.State {
	case stack.Pending:
		return webterm.Pending
	case stack.Starting, stack.Ready:
		return runningReadiness(report, tree)
	case stack.Crashed:
		return webterm.Restarting
	case stack.Tolerated:
		return webterm.Tolerated
	case stack.Skipped:
		return webterm.Skipped
	case stack.Cancelled, stack.Ended:
		return webterm.Stopped
	case stack.Failed:
	}
	return webterm.Failed
}

// runningReadiness is for a service that is ready, or has started and is not ready yet.
func runningReadiness(report stack.Report, tree treeFacts) webterm.Readiness {
	switch {
	case report.State == stack.Ready && report.Info.Status.State != supervisor.Running:
		return webterm.Done
	case report.Stopping:
		return webterm.Stopping
	case tree.suspended:
		return webterm.Suspended
	case report.State == stack.Ready:
		return webterm.Ready
	case report.OneOff:
		return webterm.Working
	}
	return webterm.Starting
}

// serviceDetail says what a service waits for, or why it is not ready.
func serviceDetail(report stack.Report) string {
	status := report.Info.Status
	switch {
	case report.State == stack.Skipped:
		return fmt.Sprintf("needs %s: %s", report.SkippedFor.Name, report.SkippedFor.Condition)
	case len(report.WaitsFor) > 0:
		var names []string
		for _, dependency := range report.WaitsFor {
			names = append(names, dependency.Name)
		}
		return "waits for " + strings.Join(names, ", ")
	case status.Unhealthy:
		return status.Warning
	case report.Problem == "" && report.State != stack.Ready && report.State != stack.Ended && status.Exit != nil:
		return fmt.Sprintf("exit %d", *status.Exit)
	}
	return report.Problem
}
