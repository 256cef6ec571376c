package stack

import (
	"slices"

	"github.com/paddock/paddock/internal/stack/plan"
)

// An Overview is how a whole stack stands, whichever calls of Up have brought it up.
type Overview struct {
	File, Workspace string
	Summary
}

// Survey describes every stack that has been brought up, as a Launch would, in no particular order.
func (r *Runner) Survey() []Overview {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []Overview
	for _, st := range r.stacks {
		l := st.launchOf(st.wanted)
		l.refresh()
		all = append(all, Overview{File: st.file, Workspace: st.workspace, Summary: l.summary()})
	}
	return all
}

// want makes the stack stand for the services that an Up asks for, and for those of earlier
// calls that are still live, with their dependencies. One that has ended and is not asked for
// again no longer counts, or it would keep the stack from ever being ready. Nor does a surplus replica.
func (st *stack) want(asked []plan.Service, surplus []string) {
	kept := map[string]bool{}
	isAsked := func(name string) bool {
		return slices.ContainsFunc(asked, func(service plan.Service) bool { return service.Name == name })
	}
	for _, earlier := range st.wanted {
		if !isAsked(earlier.Name) && st.services[earlier.Name].live() {
			st.markWithDependencies(earlier.Name, kept)
		}
	}
	others := slices.DeleteFunc(st.wanted, func(earlier plan.Service) bool {
		return !kept[earlier.Name] || isAsked(earlier.Name) || slices.Contains(surplus, earlier.Name)
	})
	st.wanted = slices.Concat(asked, others)
}
