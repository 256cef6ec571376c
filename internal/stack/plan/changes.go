package plan

import (
	"fmt"
	"slices"
	"strings"
)

// Select returns, in the plan's order, the services named in only with all that they depend
// on, disabled or not. A name is a service's, or else a group of replicas', or else a
// namespace's, which stands for its enabled services. With no names it returns every enabled
// service. Dependencies on services that are left out are dropped from the result.
func (p *Plan) Select(only []string) ([]Service, error) {
	wanted := map[string]bool{}
	for _, name := range only {
		named := p.named(name)
		if len(named) == 0 {
			return nil, fmt.Errorf("%s has no service %q (it has %s)", p.File, name, listNames(p.Services))
		}
		for _, s := range named {
			wanted[s.Name] = true
		}
	}
	for _, s := range slices.Backward(p.Services) {
		if len(only) == 0 {
			wanted[s.Name] = !s.Disabled
		} else if wanted[s.Name] {
			for _, dependency := range s.DependsOn {
				wanted[dependency.Name] = true
			}
		}
	}
	selected := filter(p.Services, func(s Service) bool { return wanted[s.Name] })
	if len(selected) == 0 {
		return nil, fmt.Errorf("every service in %s is disabled: name those to start (%s)", p.File, listNames(p.Services))
	}
	for i, s := range selected {
		if s.unstartable != nil {
			return nil, s.unstartable
		}
		selected[i].DependsOn = filter(s.DependsOn, func(d Dependency) bool { return wanted[d.Name] })
	}
	return selected, nil
}

// named returns the services that a name in Select stands for.
func (p *Plan) named(name string) []Service {
	for _, matches := range []func(Service) bool{
		func(s Service) bool { return s.Name == name },
		func(s Service) bool { return s.Group == name },
		func(s Service) bool { return !s.Disabled && slices.Contains(s.Namespaces, name) },
	} {
		if found := filter(p.Services, matches); len(found) > 0 {
			return found
		}
	}
	return nil
}

// An Existing is the latest session that an earlier `up` of the same file made for a service.
type Existing struct {
	// Name and Digest are the Service's, as it was started.
	Name, Digest string
	// Live is true while it runs, waits for its dependencies or is between restarts.
	Live bool
	// Succeeded is true if it has ended by itself, with a code that counts as success.
	Succeeded bool
}

// Changes says what an `up` does, by the services' names. Each selected service is in one of
// Keep, Restart and Start, in the plan's order.
type Changes struct {
	// Keep is left alone: it runs unchanged, or it has succeeded and a dependant still runs.
	Keep []string
	// Restart runs, but has changed in the file.
	Restart []string
	// Start does not run.
	Start []string
	// Removed runs, but is no longer in the file.
	Removed []string
}

// Compare says what must be done to have the selected services up, given those that exist.
func (p *Plan) Compare(selected []Service, existing []Existing) Changes {
	sessions := map[string]Existing{}
	for _, session := range existing {
		sessions[session.Name] = session
	}
	// A one-off may serve a live service through other one-offs, so go from dependants down.
	reliedOn := map[string]bool{}
	for _, s := range slices.Backward(p.Services) {
		if sessions[s.Name].Live || reliedOn[s.Name] {
			for _, dependency := range s.DependsOn {
				reliedOn[dependency.Name] = true
			}
		}
	}
	var changes Changes
	for _, s := range selected {
		session := sessions[s.Name]
		stillGood := session.Live || (session.Succeeded && reliedOn[s.Name])
		switch {
		case stillGood && session.Digest == s.Digest:
			changes.Keep = append(changes.Keep, s.Name)
		case session.Live:
			changes.Restart = append(changes.Restart, s.Name)
		default:
			changes.Start = append(changes.Start, s.Name)
		}
	}
	for _, session := range existing {
		inFile := slices.ContainsFunc(p.Services, func(s Service) bool { return s.Name == session.Name })
		if session.Live && !inFile {
			changes.Removed = append(changes.Removed, session.Name)
		}
	}
	return changes
}

// filter returns a new slice of the items that match, or nil if none does.
func filter[T any](items []T, matches func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if matches(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// listNames names the first few services, for an error.
func listNames(services []Service) string {
	const most = 20
	var names []string
	for _, s := range services[:min(len(services), most)] {
		names = append(names, s.Name)
	}
	if len(services) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
