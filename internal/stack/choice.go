package stack

import (
	"slices"
)

// A choice tells by its name whether a service is meant.
type choice func(name string) bool

func everyService(string) bool { return true }

// among chooses the names, or every service if there are none.
func among(names []string) choice {
	return func(name string) bool { return len(names) == 0 || slices.Contains(names, name) }
}

// chosenBy returns what a call that names services, groups or namespaces answers for: those,
// and their dependencies unless another live service needs them. No names mean all.
func (st *stack) chosenBy(only []string) choice {
	if len(only) == 0 {
		return everyService
	}
	named, reached, needed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, word := range only {
		for _, name := range st.namedBy(word) {
			named[name] = true
			st.markWithDependencies(name, reached)
		}
	}
	for name, s := range st.services {
		if !reached[name] && s.live() {
			st.markWithDependencies(name, needed)
		}
	}
	return func(name string) bool { return named[name] || (reached[name] && !needed[name]) }
}

// namedBy returns the services that a word stands for, among those that have been brought up.
func (st *stack) namedBy(word string) []string {
	var own, inNamespace []string
	for name, s := range st.services {
		if name == word || s.plan.Group == word {
			own = append(own, name)
		} else if slices.Contains(s.plan.Namespaces, word) {
			inNamespace = append(inNamespace, name)
		}
	}
	if own != nil {
		return own
	}
	return inNamespace
}

func (st *stack) markWithDependencies(name string, marked map[string]bool) {
	if marked[name] {
		return
	}
	marked[name] = true
	for _, dependency := range st.services[name].plan.DependsOn {
		st.markWithDependencies(dependency.Name, marked)
	}
}
