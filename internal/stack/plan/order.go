package plan

import (
	"maps"
	"slices"
	"strings"
)

// An entry is a service while its dependencies are being checked.
type entry struct {
	Service
	at    position
	wants []want
	// needs are the entries of DependsOn.
	needs []*entry
}

// A want is a dependency as it is written, which may name a group of replicas.
type want struct {
	Dependency
	at position
}

// link turns each entry's wants into dependencies on single services, and checks that they can
// be met. Only a strict file may not have an enabled service depend on a disabled one.
func (r *reader) link(entries []*entry, strict bool) {
	byName := map[string]*entry{}
	byGroup := map[string][]*entry{}
	for _, e := range entries {
		if other := byName[e.Name]; other != nil {
			r.note(e.at.errorf("two services would be called %q, from %q and %q: rename one", e.Name, other.Group, e.Group))
		}
		byName[e.Name] = e
		byGroup[e.Group] = append(byGroup[e.Group], e)
	}
	for _, e := range entries {
		conditions := map[*entry]Condition{}
		for _, w := range e.wants {
			targets := byGroup[w.Name]
			if single := byName[w.Name]; single != nil {
				targets = []*entry{single}
			}
			if len(targets) == 0 {
				r.note(w.at.errorf("%q depends on %q, which is not a process of this stack", e.Group, w.Name))
			}
			for _, target := range targets {
				if reason := whyNever(target.Service, w.Condition); reason != "" {
					r.note(w.at.errorf("%q waits for %s of %q, which %s", e.Group, w.Condition, w.Name, reason))
				}
				if strict && target.Disabled && !e.Disabled {
					r.note(w.at.errorf("%q depends on %q, which is disabled, and is_strict forbids that", e.Group, w.Name))
				}
				// A condition on one replica wins over that on its group.
				if conditions[target] == "" || target.Name == w.Name {
					conditions[target] = w.Condition
				}
			}
		}
		// They are sorted so that writing them in another order is not a change.
		e.needs = slices.SortedFunc(maps.Keys(conditions), func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
		for _, target := range e.needs {
			e.DependsOn = append(e.DependsOn, Dependency{target.Name, conditions[target]})
		}
	}
}

// whyNever says why s can never meet the condition, or returns "" if it can.
func whyNever(s Service, condition Condition) string {
	mustEnd := condition == Completed || condition == Succeeded
	switch {
	case condition == Healthy && s.Readiness == nil && s.Liveness == nil:
		return "has no probe: give it a readiness_probe, or use another condition"
	case condition == LogReady && s.ReadyLine == "":
		return "has no ready_log_line: give it one, or use another condition"
	case mustEnd && s.Availability.Restart == Always && s.Availability.MaxRestarts == 0:
		return "always restarts: change its availability, or use another condition"
	case mustEnd && s.Daemon && s.Liveness == nil:
		return "is a daemon that runs until it is stopped: use another condition"
	}
	return ""
}

// inOrder returns the services with each after its dependencies, or names a cycle's members.
func inOrder(entries []*entry) ([]Service, error) {
	var ordered []Service
	var path []string
	placed := map[*entry]bool{}
	var place func(*entry) error
	place = func(e *entry) error {
		if placed[e] {
			return nil
		}
		if i := slices.Index(path, e.Name); i >= 0 {
			return e.at.errorf("services depend on each other in a cycle: %s → %s", strings.Join(path[i:], " → "), e.Name)
		}
		path = append(path, e.Name)
		for _, needed := range e.needs {
			if err := place(needed); err != nil {
				return err
			}
		}
		path = path[:len(path)-1]
		placed[e] = true
		ordered = append(ordered, e.Service)
		return nil
	}
	for _, e := range entries {
		if err := place(e); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
