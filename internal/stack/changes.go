package stack

import (
	"slices"

	"github.com/paddock/paddock/internal/stack/plan"
)

// formerServices are the live services that the file no longer asks for.
type formerServices struct {
	// Removed names those that are left running, although the file no longer has them or has
	// disabled them since they started.
	Removed []string
	// ScaledAway names those that are stopped, because their process has other replicas now.
	ScaledAway []string
}

// former sorts out the services that are no longer in the plan, and adds the newly disabled.
func (st *stack) former(request Request, notInPlan []string) (former formerServices) {
	asked, askedGroups := map[string]bool{}, map[string]bool{}
	for _, service := range request.Services {
		asked[service.Name], askedGroups[service.Group] = true, true
	}
	for _, name := range notInPlan {
		if s := st.services[name]; s != nil && askedGroups[s.plan.Group] {
			former.ScaledAway = append(former.ScaledAway, name)
		} else {
			former.Removed = append(former.Removed, name)
		}
	}
	for _, service := range request.Plan.Services {
		if s := st.services[service.Name]; service.Disabled && !asked[service.Name] && s != nil && !s.plan.Disabled && s.live() {
			former.Removed = append(former.Removed, service.Name)
		}
	}
	return former
}

// differences names those changes to a service that a caller may make without meaning to.
func differences(before, now plan.Service) (changes []string) {
	if before.Command.Script != now.Command.Script || !slices.Equal(before.Command.Argv, now.Command.Argv) {
		changes = append(changes, "command")
	}
	if before.Command.Dir != now.Command.Dir {
		changes = append(changes, "directory")
	}
	if !slices.Equal(slices.Sorted(slices.Values(before.Env)), slices.Sorted(slices.Values(now.Env))) {
		changes = append(changes, "variables")
	}
	return changes
}
