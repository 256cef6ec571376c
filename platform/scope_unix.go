//go:build unix

package platform

import (
	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/signals"
)

// A Scope is the processes that a REPL starts from now until its next Scope,
// with their descendants.
type Scope struct {
	tree *Tree
	repl int
	tag  scopeTag

	// Where the REPL cannot be tagged, these hold what was there before the scope began.
	older       map[proc.ID]bool
	olderGroups map[int]bool
}

// NewScope begins a scope in the REPL with this pid. The REPL is not in it.
func (t *Tree) NewScope(pid int) *Scope {
	t.mu.Lock()
	t.scopes++
	s := &Scope{tree: t, repl: pid, tag: scopeTag{value: uint64(t.tag) | (1 + t.scopes%(1<<scopeBits-1))}}
	t.mu.Unlock()

	// The tree's own program needs no looking for, which saves an eval a read of /proc.
	if pid == t.pid && t.isRunning() && s.tagREPL() {
		return s
	}
	repl, found := t.find(pid)
	if found && s.tagREPL() {
		return s
	}
	s.older, s.olderGroups = map[proc.ID]bool{}, map[int]bool{}
	t.each(func(m member) {
		s.older[m.ID] = true
		s.olderGroups[m.Group] = m.Group != repl.Group
	})
	return s
}

// isRunning reports whether the tree's own program has yet to end.
func (t *Tree) isRunning() bool {
	select {
	case <-t.exited:
		return false
	default:
		return true
	}
}

// End ends the scope's processes, and returns when they have gone.
func (s *Scope) End(ladder signals.Ladder) Result { return s.end(ladder, false) }

// EndPresent is End for the processes that are there now, and their descendants. It
// spares those that the REPL starts meanwhile.
func (s *Scope) EndPresent(ladder signals.Ladder) Result { return s.end(ladder, true) }

func (s *Scope) end(ladder signals.Ladder, presentOnly bool) Result {
	// Members are remembered, because one that is known only by its parent may outlive that parent.
	inside := map[proc.ID]bool{}
	closed := false
	each := func(visit func(member)) {
		defer func() { closed = presentOnly }()
		parents := map[int]member{}
		s.tree.each(func(m member) {
			parents[m.PID] = m
			parent, hasParent := parents[m.Parent]
			if inside[m.ID] || ((!closed || inside[parent.ID]) && s.holds(m, inside[parent.ID], !hasParent)) {
				inside[m.ID] = true
				visit(m)
			}
		})
	}
	return killTargets{signal: func(sig signals.Signal) []int { return signalEach(each, sig, nil) }}.end(ladder)
}

// Close releases the scope. Its processes go on.
func (s *Scope) Close() {}

// holds reports whether a member of the tree is in the scope.
func (s *Scope) holds(m member, parentInside, orphan bool) bool {
	if m.PID == s.repl {
		return false
	}
	if parentInside {
		return true
	}
	if s.older != nil {
		return !s.older[m.ID] && (m.Parent == s.repl || (orphan && !s.olderGroups[m.Group]))
	}
	return s.hasTag(m, orphan)
}
