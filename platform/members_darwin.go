package platform

import (
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/platform/internal/trace"
)

// censusTimeout bounds the wait for a keeper that has been stopped.
const censusTimeout = 5 * time.Second

// A member is a live process of a tree.
type member struct {
	proc.Process
	scope uint64
}

func (m member) suspended() bool { return m.Stopped() }

func (m member) ignores(sig syscall.Signal) bool { return m.Ignored&(1<<(sig-1)) != 0 }

// A memberCache is the keeper's last list of a tree's members.
type memberCache struct {
	mu      sync.Mutex
	root    trace.Member
	members []trace.Member
}

func (c *memberCache) begin(pid int) {
	session, err := syscall.Getsid(pid) // A Job is in its keeper's session.
	if err != nil {
		session = pid
	}
	c.root, _ = trace.Root(pid, session)
}

// census asks the keeper for the members. If it does not answer, the last ones stand.
func (t *Tree) census(query trace.Query) (members []trace.Member) {
	t.withKeeper(func(k *keeperProcess) {
		t.memberCache.mu.Lock()
		defer t.memberCache.mu.Unlock()
		_ = k.census.SetDeadline(time.Now().Add(censusTimeout))
		if fresh, err := trace.Census(k.census, query); err == nil {
			t.memberCache.members = fresh
		} else {
			_ = k.process.Kill() // A late answer would be taken for the next one. Tree.follow then ends the tree.
		}
		members = t.memberCache.members
	})
	return members
}

// each visits the members, parents first.
func (t *Tree) each(visit func(member)) {
	for _, m := range t.census(trace.Query{}) {
		if p, ok := proc.Read(m.PID); ok && p.ID == m.ID && p.Alive() {
			visit(member{p, m.Scope})
		}
	}
}

// find returns the member with this pid.
func (t *Tree) find(pid int) (match member, found bool) {
	t.each(func(m member) {
		if m.PID == pid {
			match, found = m, true
		}
	})
	return match, found
}

type scopeTag struct{ value uint64 }

// tagREPL has the keeper give the scope's tag to the REPL's next children. macOS has
// nothing that can be set on a running process for them to inherit.
func (s *Scope) tagREPL() bool {
	members := s.tree.census(trace.Query{REPL: int64(s.repl), Scope: s.tag.value})
	return slices.ContainsFunc(members, func(m trace.Member) bool { return m.PID == s.repl && m.Scope == s.tag.value })
}

// hasTag judges a process whose parent is not in the scope.
func (s *Scope) hasTag(m member, _ bool) bool { return m.scope == s.tag.value }

// pipe names the pipe that is open under a descriptor, or is "".
func (m member) pipe(descriptor int) string {
	number := proc.Pipe(m.PID, descriptor)
	if number == 0 {
		return ""
	}
	return strconv.FormatUint(number, 16)
}
