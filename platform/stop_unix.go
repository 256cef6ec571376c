//go:build unix

package platform

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/signals"
)

// filterPatience is how long a command such as tee gets to end by itself, once its input has.
const filterPatience = 250 * time.Millisecond

// Stop ends every process of the tree within grace, and returns when they have gone.
// Unlike End, it lets a parent shut down its workers: TERM goes to the program alone,
// and to the rest when the program has gone or half the grace has passed. If the
// program leaves a single child, as a shell that only started a server does, that
// child takes its place. The later commands of its pipeline do not count, and are left
// to pass on its last output. No process gets TERM twice.
func (t *Tree) Stop(grace time.Duration) Result {
	if grace <= 0 {
		return t.End(nil)
	}
	t.withKeeper((*keeperProcess).resume)
	deadline := time.Now().Add(grace)
	halfway := deadline.Add(-grace / 2)
	targets := t.targets()
	var asked proc.ID
	filters := map[proc.ID]bool{}
	for time.Now().Before(halfway) {
		var members []member
		t.each(func(m member) {
			members, targets.earlier = append(members, m), append(targets.earlier, m.PID)
			if m.suspended() {
				_ = m.Signal(syscall.SIGCONT) // A suspended worker cannot finish its work.
			}
		})
		if asked == (proc.ID{}) {
			filters = t.pipelineFilters(members)
		}
		if len(members) > 0 && !slices.ContainsFunc(members, func(m member) bool { return !filters[m.ID] }) {
			t.awaitExit(members[len(members)-1], min(filterPatience, time.Until(halfway)))
			break
		}
		leader, ok := t.leader(members, filters)
		if !ok || t.needsHangup(leader) {
			break
		}
		asked = leader.ID
		t.signalPolitely(func(visit func(member)) { visit(leader) }, signals.Terminate)
		t.awaitExit(leader, time.Until(halfway))
	}

	signalAll := targets.signal
	targets.signal = func(sig signals.Signal) []int {
		if sig != signals.Terminate {
			return signalAll(sig)
		}
		return t.signalPolitely(func(visit func(member)) {
			t.each(func(m member) {
				if m.ID != asked {
					visit(m)
				}
			})
		}, sig)
	}
	return targets.end(signals.Ladder{{Signal: signals.Terminate, Wait: time.Until(deadline)}})
}

// leader returns the program or, once that has gone, the one member from which all
// the others descend, apart from filters.
func (t *Tree) leader(members []member, filters map[proc.ID]bool) (leader member, ok bool) {
	isMember := make(map[int]bool, len(members))
	for _, m := range members {
		if m.PID == t.pid {
			return m, true
		}
		isMember[m.PID] = true
	}
	orphans := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return isMember[m.Parent] || filters[m.ID] })
	if len(orphans) != 1 {
		return member{}, false
	}
	return orphans[0], true
}

// awaitExit returns when m has ended, or after limit.
func (t *Tree) awaitExit(m member, limit time.Duration) {
	deadline := time.After(limit)
	for pause := 200 * time.Microsecond; ; pause = min(pause*3/2, 25*time.Millisecond) {
		select {
		case <-t.empty:
			return
		case <-deadline:
			return
		case <-time.After(pause):
		}
		if p, ok := proc.Read(m.PID); !ok || p.ID != m.ID || !p.Alive() {
			return
		}
	}
}

// SignalRoot sends sig to the program alone, and to none of its descendants. Where a
// shell was started only to run one command or pipeline, the program is that command.
func (t *Tree) SignalRoot(sig signals.Signal) error {
	if err := sig.Check(); err != nil {
		return err
	}
	program, ok := t.find(t.pid)
	if !ok {
		return errRootGone
	}
	program = t.behindShell(program)
	number := sig.Number()
	if sig == signals.Suspend {
		number = syscall.SIGSTOP // No shell is there to resume it, so the kernel would discard a TSTP.
	}
	if err := program.Signal(number); err != nil {
		return fmt.Errorf("cannot signal process %d: %w", program.PID, os.NewSyscallError("kill", err))
	}
	return nil
}
