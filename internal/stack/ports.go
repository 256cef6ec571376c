package stack

import (
	"slices"
	"sync"

	"github.com/paddock/paddock/internal/stack/plan"
	"github.com/paddock/paddock/platform"
)

// Ports returns those that active stacks have given to their services. They count as in
// use even if nothing listens on them yet, or any more.
func (r *Runner) Ports() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.portsBesides(nil)
}

func (r *Runner) portsBesides(replaced map[*service]bool) (ports []int) {
	for _, st := range r.stacks {
		if !st.active() {
			continue
		}
		for _, s := range st.services {
			if s.plan.Port != 0 && !replaced[s] {
				ports = append(ports, s.plan.Port)
			}
		}
	}
	return ports
}

// assignPorts gives each service that has a Port the one that it had before if it can, and
// otherwise the first free one.
func (st *stack) assignPorts(wanted []plan.Service, elsewhere []int) ([]plan.Service, error) {
	replaced, freed, taken := map[*service]bool{}, map[int]bool{}, map[int]bool{}
	for _, service := range wanted {
		if old := st.services[service.Name]; old != nil {
			replaced[old] = true
			freed[old.plan.Port] = old.session != nil && old.session.Live()
		}
	}
	for _, port := range slices.Concat(elsewhere, st.runner.portsBesides(replaced)) {
		taken[port] = true
	}
	listening := sync.OnceValue(platform.ListeningPorts)
	inUse := func(port int) bool { return taken[port] || (!freed[port] && slices.Contains(listening(), port)) }

	assigned := map[string]plan.Service{}
	var rest []plan.Service
	for _, service := range wanted {
		old := st.services[service.Name]
		if service.Port == 0 || old == nil || old.filePort != service.Port || inUse(old.plan.Port) {
			rest = append(rest, service)
			continue
		}
		same, err := plan.AssignPorts([]plan.Service{service}, func(port int) bool { return port != old.plan.Port })
		if err != nil {
			return nil, err
		}
		assigned[service.Name], taken[old.plan.Port] = same[0], true
	}
	rest, err := plan.AssignPorts(rest, inUse)
	if err != nil {
		return nil, err
	}
	for _, service := range rest {
		assigned[service.Name] = service
	}
	inOrder := make([]plan.Service, len(wanted))
	for i, service := range wanted {
		inOrder[i] = assigned[service.Name]
	}
	return inOrder, nil
}
