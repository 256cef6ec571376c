//go:build unix

package proc

import (
	"cmp"
	"slices"
	"strconv"
)

// TagVariable is the environment entry that marks a tree's processes where
// nothing better can.
func TagVariable(tag uint64) string { return "PADDOCK_TAG=" + strconv.FormatUint(tag, 16) }

// A Tracer follows one tree through snapshots of the process table, on a system
// that hands orphans to init. A process belongs to the tree from the first
// snapshot in which its parent does, or it shares a session with one that has,
// or it is an orphan that carries the tree's tag. Process groups lie within
// sessions, so they need no rule.
type Tracer struct {
	members  map[ID]bool
	sessions map[int]bool
	since    uint64 // The root started at this time.
	tagged   func(pid int) bool
	untagged map[ID]bool
}

// NewTracer begins with the leader of a new session, which may have exited already.
func NewTracer(root ID, tagged func(pid int) bool) *Tracer {
	return &Tracer{members: map[ID]bool{root: true}, sessions: map[int]bool{root.PID: true}, since: root.Start, tagged: tagged}
}

// Include adds a process that is known to be in the tree.
func (t *Tracer) Include(id ID) { t.members[id] = true }

// Update takes a snapshot and returns its live members, parents first.
func (t *Tracer) Update(table []Process) (live []Process) {
	byPID := make(map[int]Process, len(table))
	for _, p := range table {
		byPID[p.PID] = p
	}
	for session := range t.sessions {
		// A stranger with that pid means that the session had emptied.
		if leader, ok := byPID[session]; ok && !t.members[leader.ID] {
			delete(t.sessions, session)
		}
	}
	untagged := map[ID]bool{}
	joins := func(p Process) bool {
		if parent := byPID[p.Parent]; t.sessions[p.Session] || (t.members[parent.ID] && parent.Start <= p.Start) {
			return true
		}
		if p.Parent != 1 || p.Start < t.since {
			return false
		}
		untagged[p.ID] = t.untagged[p.ID] || untagged[p.ID] || !t.tagged(p.PID)
		return !untagged[p.ID]
	}
	members, sessions := map[ID]bool{}, map[int]bool{}
	for grown := true; grown; {
		grown = false
		for _, p := range table {
			if members[p.ID] || (!t.members[p.ID] && !joins(p)) {
				continue
			}
			t.members[p.ID], members[p.ID], grown = true, true, true
			if p.Session > 1 { // A zombie's session is unknown.
				t.sessions[p.Session], sessions[p.Session] = true, true
			}
			if p.Alive() {
				live = append(live, p)
			}
		}
	}
	t.members, t.sessions, t.untagged = members, sessions, untagged
	slices.SortStableFunc(live, func(a, b Process) int { return cmp.Compare(a.Start, b.Start) })
	return live
}
