//go:build unix

package trace

import "slices"

// A scope is the command that a REPL runs now.
type scope struct {
	repl  Member
	after uint64 // Its processes started after this time.
}

// BeginScope is Update, after which the new children of the member with this pid, and
// their descendants, have the scope. If there is no such member, nothing begins.
func (t *Tracer) BeginScope(pid int, number uint64) ([]Member, error) {
	if _, err := t.Update(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(t.members, func(m Member) bool { return m.PID == pid }); i >= 0 {
		t.members[i].Scope = number
		t.lineage.remember(t.members[i])
		t.scope = scope{repl: t.members[i], after: t.latest}
	}
	return t.live(), nil
}

// scopeOfOrphan judges a new member whose parent was never seen. It goes with its process
// group or session, unless that is the REPL's, which every command may share. With
// nothing else to go by, it is the current command's.
func (t *Tracer) scopeOfOrphan(e Entry) uint64 {
	repl := t.scope.repl
	i := slices.IndexFunc(t.members, func(m Member) bool { return m.Group == e.Group && m.Group != repl.Group })
	if i < 0 && e.Session > launchd && e.Session != repl.Session {
		i = slices.IndexFunc(t.members, func(m Member) bool { return m.Session == e.Session })
	}
	switch {
	case i >= 0:
		return t.members[i].Scope
	case e.Start <= t.scope.after:
		return 0
	default:
		return repl.Scope
	}
}
