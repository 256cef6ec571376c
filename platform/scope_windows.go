package platform

import (
	"slices"
	"time"

	"golang.org/x/sys/windows"

	"github.com/paddock/paddock/signals"
)

// maxNesting bounds the chain of jobs around a REPL, which the kernel walks at
// every change to a process in it.
const maxNesting = 48

// releaseTimeout bounds the wait for killed processes to let go of their files.
const releaseTimeout = time.Second

// A jobChain is the chain of jobs around one REPL. A process never leaves a job, but
// the REPL can move into a new one inside its last: its next children are then
// born there, and its earlier ones and theirs stay outside. The chain only grows
// after a command that has left processes behind.
type jobChain struct {
	jobs    []job
	current *Scope
}

func (n *jobChain) close() {
	for _, j := range n.jobs {
		j.close()
	}
	n.jobs = nil
}

func (n *jobChain) job(depth int) job {
	if depth < 0 || depth >= len(n.jobs) {
		return 0
	}
	return n.jobs[depth]
}

// A Scope is the processes that a REPL starts from now until its next Scope,
// with their descendants.
type Scope struct {
	tree  *Tree
	repl  int
	chain *jobChain
	depth int // This is how deeply its job is nested, or -1 if it has none.

	// Where the REPL could not move, older has the processes that were there before. A new
	// process is then taken for theirs if its living ancestors lead to one.
	older      map[identity]bool
	superseded bool // A later scope has taken over its job.
}

// NewScope begins a scope in the REPL with this pid. The REPL is not in it.
func (t *Tree) NewScope(pid int) *Scope {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &Scope{tree: t, repl: pid, chain: &jobChain{}, superseded: true}
	if t.job == 0 {
		return s
	}
	if t.jobsByREPL[pid] == nil {
		t.jobsByREPL[pid] = s.chain
	}
	n := t.jobsByREPL[pid]
	s.chain, s.depth, s.superseded = n, len(n.jobs)-1, false
	previous := n.current
	n.current = s
	innermost := n.job(s.depth).members()
	defer innermost.close()
	if !slices.Equal(innermost.pids(), []int{pid}) {
		if t.addNestedJob(n, pid) {
			s.depth++
			return s
		}
		list := t.job.members()
		defer list.close()
		s.older = map[identity]bool{}
		for _, m := range list {
			s.older[m.identity()] = m.pid != pid
		}
	}
	if previous != nil {
		previous.superseded = true
	}
	return s
}

// addNestedJob moves the REPL into a new job inside its last, and reports whether it could.
func (t *Tree) addNestedJob(n *jobChain, pid int) bool {
	repl, err := t.job.member(pid)
	defer closeHandles(repl.handle)
	if err != nil || len(n.jobs) == maxNesting {
		return false
	}
	j, err := newJob()
	if err != nil || j.add(repl.handle) != nil {
		j.close()
		return false
	}
	n.jobs = append(n.jobs, j)
	return true
}

// selectMembers returns those of the tree's processes that are in the scope. The tree is locked.
func (s *Scope) selectMembers(all members) (inside members) {
	own, inner := s.chain.job(s.depth), s.chain.job(s.depth+1)
	for _, m := range all {
		if !s.superseded && m.pid != s.repl && (own == 0 || own.holds(m.handle)) && !inner.holds(m.handle) &&
			(s.older == nil || !slices.ContainsFunc(all.lineage(m, s.repl), func(m member) bool { return s.older[m.identity()] })) {
			inside = append(inside, m)
		}
	}
	return inside
}

// lineage is m and its ancestors in the list, as far as the process stop.
func (list members) lineage(m member, stop int) (line members) {
	for m.pid != stop && len(line) < len(list) {
		line = append(line, m)
		parent, born := m.parent(), m.identity().born
		i := slices.IndexFunc(list, func(p member) bool { return p.pid == parent && p.identity().born <= born })
		if i < 0 {
			break
		}
		m = list[i]
	}
	return line
}

// End ends the scope's processes, and returns when they have gone.
func (s *Scope) End(ladder signals.Ladder) Result { return s.end(ladder, false) }

// EndPresent is End for the processes that are there now, and their descendants. It
// spares those that the REPL starts meanwhile.
func (s *Scope) EndPresent(ladder signals.Ladder) Result { return s.end(ladder, true) }

func (s *Scope) end(ladder signals.Ladder, presentOnly bool) Result {
	// Killed processes are remembered by handle, because a job stops listing a process before it has let go of its files.
	var killed members
	defer func() {
		// One that will not die is here once for each round, so all share one deadline.
		deadline := time.Now().Add(releaseTimeout)
		for _, m := range killed {
			m.await(uint32(max(0, time.Until(deadline).Milliseconds())))
		}
		killed.close()
	}()
	var present map[identity]bool
	return killTargets{signal: func(sig signals.Signal) []int {
		s.tree.mu.RLock()
		all := s.tree.job.members()
		inside := s.selectMembers(all)
		s.tree.mu.RUnlock()
		if presentOnly {
			inside, present = s.keepPresent(inside, present)
		}
		if sig == signals.Terminate {
			inside.closeWindows()
		}
		for _, m := range all {
			switch {
			case !slices.Contains(inside, m):
			case sig == signals.Interrupt:
				_ = m.raiseCtrlC() // The later steps do not depend on it.
			case sig == signals.Kill && windows.TerminateProcess(m.handle, killedStatus) == nil:
				killed = append(killed, m)
				continue
			}
			closeHandles(m.handle)
		}
		return inside.pids()
	}}.end(ladder)
}

// Close releases the scope. Its processes go on.
func (s *Scope) Close() {}

// keepPresent returns those of inside that are known or descend from a known one, and
// all that are known from now on. At the first look, when known is nil, that is all.
func (s *Scope) keepPresent(inside members, known map[identity]bool) (members, map[identity]bool) {
	var kept members
	for _, m := range inside {
		if known == nil || slices.ContainsFunc(inside.lineage(m, s.repl), func(m member) bool { return known[m.identity()] }) {
			kept = append(kept, m)
		}
	}
	known = map[identity]bool{}
	for _, m := range kept {
		known[m.identity()] = true
	}
	return kept, known
}
