package supervisor

import (
	"slices"
	"sync"
	"time"
)

// StopAll stops sessions, and returns their statuses in the same order once all have gone.
// Each is stopped as soon as those among them that depend on it have ended, also if they
// do so by way of sessions that are not among them: see Spec.DependsOn. A cycle is broken
// at one of its links. Each gets the grace that the function gives it, which is usually
// (*Session).Grace.
func (sup *Supervisor) StopAll(sessions []*Session, grace func(*Session) time.Duration) []Status {
	var mu sync.Mutex
	stopped := map[*Session]Status{}
	sup.inStopOrder(sessions, func(s *Session) {
		status := s.Stop(grace(s))
		mu.Lock()
		defer mu.Unlock()
		stopped[s] = status
	})
	statuses := make([]Status, len(sessions))
	for i, s := range sessions {
		statuses[i] = stopped[s]
	}
	return statuses
}

// inStopOrder calls stop once for each of the sessions, in parallel, but only after its
// calls for that one's dependants have returned.
func (sup *Supervisor) inStopOrder(sessions []*Session, stop func(*Session)) {
	chosen := map[*Session]bool{}
	for _, s := range sessions {
		chosen[s] = true
	}
	dependants := dependantsOf(sessions, sup.dependencies())
	done := map[*Session]chan struct{}{}
	for s := range dependants {
		done[s] = make(chan struct{})
	}
	var stopping sync.WaitGroup
	for s, first := range dependants {
		stopping.Go(func() {
			defer close(done[s])
			for _, dependant := range first {
				<-done[dependant]
			}
			if chosen[s] {
				stop(s)
			}
		})
	}
	stopping.Wait()
}

// dependantsOf has a key for each node that can be reached from the roots, whose value
// lists the nodes that depend on it directly. It leaves out each link that closes a cycle.
func dependantsOf[Node comparable](roots []Node, dependencies func(Node) []Node) map[Node][]Node {
	dependants := map[Node][]Node{}
	onPath := map[Node]bool{}
	var visit func(Node)
	visit = func(node Node) {
		if _, seen := dependants[node]; seen {
			return
		}
		dependants[node] = nil
		onPath[node] = true
		for _, dependency := range dependencies(node) {
			if !onPath[dependency] {
				visit(dependency)
				dependants[dependency] = append(dependants[dependency], node)
			}
		}
		onPath[node] = false
	}
	for _, root := range roots {
		visit(root)
	}
	return dependants
}

// dependencies returns a function that resolves a session's DependsOn. A name means what it
// does to Find. The function indexes the names when it first needs one.
func (sup *Supervisor) dependencies() func(*Session) []*Session {
	type key struct{ workspace, name string }
	byName := sync.OnceValue(func() map[key]*Session {
		index := map[key]*Session{}
		for _, s := range slices.Concat(sup.Sessions(), sup.Live()) {
			index[key{s.workspace, s.name}] = s
		}
		return index
	})
	return func(s *Session) (found []*Session) {
		for _, name := range s.Info().DependsOn {
			if dependency := byName()[key{s.workspace, name}]; dependency != nil && name != "" {
				found = append(found, dependency)
			}
		}
		return found
	}
}
