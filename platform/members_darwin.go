package platform

import (
	"sync"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/keeper"
	"github.com/paddock/paddock/platform/internal/proc"
)

// censusTimeout bounds the wait for a keeper that has been stopped.
const censusTimeout = 5 * time.Second

// A member is a live process of a tree.
type member struct{ proc.Process }

func (m member) suspended() bool { return m.Stopped() }

func (m member) ignores(sig syscall.Signal) bool { return m.Ignored&(1<<(sig-1)) != 0 }

// A memberCache is the keeper's last list of a tree's members.
type memberCache struct {
	mu      sync.Mutex
	root    proc.ID
	members []proc.ID
}

func (c *memberCache) begin(pid int) {
	root, _ := proc.Read(pid)
	c.root = proc.ID{PID: pid, Start: root.Start}
}

// each visits the members, parents first.
func (t *Tree) each(visit func(member)) {
	var members []proc.ID
	t.withKeeper(func(k *keeperProcess) {
		t.memberCache.mu.Lock()
		defer t.memberCache.mu.Unlock()
		_ = k.census.SetDeadline(time.Now().Add(censusTimeout))
		if fresh, err := keeper.Census(k.census); err == nil {
			t.memberCache.members = fresh
		} else {
			_ = k.process.Kill() // A late answer would be taken for the next one. Tree.follow then ends the tree.
		}
		members = t.memberCache.members
	})
	for _, id := range members {
		if p, ok := proc.Read(id.PID); ok && p.ID == id && p.Alive() {
			visit(member{p})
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

// tagREPL fails: macOS has nothing that can be set on a running process for its
// children to inherit.
func (*Scope) tagREPL() bool { return false }

func (*Scope) hasTag(member, bool) bool { return false }

// pipe is always "": macOS gives the two ends of a pipe no name in common.
func (member) pipe(int) string { return "" }
