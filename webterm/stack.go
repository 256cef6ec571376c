package webterm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/paddock/paddock/supervisor"
)

// A Readiness is how a stack or one of its services is doing. It is "" where that is not known.
type Readiness string

// A stack or a service can be any of these.
const (
	Ready     Readiness = "ready"
	Starting  Readiness = "starting"
	Suspended Readiness = "suspended"
	Stopping  Readiness = "stopping"
	Stopped   Readiness = "stopped"
	Failed    Readiness = "failed"
)

// Only a service can be one of these.
const (
	Pending    Readiness = "pending"    // It waits for its dependencies.
	Working    Readiness = "working"    // It runs, and another service waits for its end.
	Done       Readiness = "done"       // It has finished with success.
	Restarting Readiness = "restarting" // It has failed, and its policy will start it again.
	Tolerated  Readiness = "tolerated"  // It has failed, and its dependants only needed its end.
	Skipped    Readiness = "skipped"    // A dependency has ended without meeting its condition.
)

// A Stack is the services of one file. Its sessions are those whose Info has that Workspace,
// and the File as its Stack.
type Stack struct {
	File      string    `json:"file"`
	Workspace string    `json:"workspace"`
	State     Readiness `json:"state"`
	// Detail says more about the State, in words for a person.
	Detail   string    `json:"detail"`
	Services []Service `json:"services"`
}

// A Service is one member of a Stack.
type Service struct {
	Name string `json:"name"`
	// ID is its session's, or "" if it has none.
	ID    string    `json:"id,omitempty"`
	State Readiness `json:"state"`
	// Detail says what it waits for, or why it is not ready, in words for a person.
	Detail string `json:"detail"`
}

// A group is a stack as the pages show it: see Stack in page/types.d.ts.
type group struct {
	Key string `json:"key"`
	Stack
	sessions []*supervisor.Session // oldest first
}

// stackKey names a stack in an address, alike under every daemon. It is "" if there is no file.
func stackKey(workspace, file string) string {
	if file == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(workspace + "\x00" + file))
	return hex.EncodeToString(sum[:8])
}

// stacks returns those that Options.Stacks describes, and those that only their sessions
// tell of, such as an earlier daemon's.
func (s *Server) stacks() []*group {
	byKey := map[string]*group{}
	if s.options.Stacks != nil {
		for _, stack := range s.options.Stacks() {
			key := stackKey(stack.Workspace, stack.File)
			byKey[key] = &group{Key: key, Stack: stack}
		}
	}
	for _, session := range s.sup.Sessions() {
		info := session.Info()
		key := stackKey(info.Workspace, info.Stack)
		if key == "" {
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &group{Key: key, Stack: Stack{File: info.Stack, Workspace: info.Workspace}}
		}
		byKey[key].sessions = append(byKey[key].sessions, session)
	}
	groups := slices.AppendSeq([]*group{}, maps.Values(byKey))
	groups = slices.DeleteFunc(groups, (*group).wasDeleted)
	for _, g := range groups {
		g.addOtherServices()
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Key, b.Key)) })
	return groups
}

// wasDeleted reports whether the stack has had sessions, and none of them is kept any more.
func (g *group) wasDeleted() bool {
	return len(g.sessions) == 0 && slices.ContainsFunc(g.Services, func(service Service) bool { return service.ID != "" })
}

// addOtherServices adds, with no readiness, the latest session of each name that the stack does not describe.
func (g *group) addOtherServices() {
	others := map[string]string{}
	for _, session := range g.sessions {
		others[session.Info().Name] = session.ID()
	}
	for _, service := range g.Services {
		delete(others, service.Name)
	}
	g.Services = slices.Clip(g.Services) // The array is the caller's.
	for _, name := range slices.Sorted(maps.Keys(others)) {
		g.Services = append(g.Services, Service{Name: name, ID: others[name]})
	}
}
