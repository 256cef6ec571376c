package platform

import (
	"net/netip"
	"slices"

	"github.com/paddock/paddock/platform/internal/proc"
)

// Processes lists the tree's live processes, parents first.
func (t *Tree) Processes() (list []Process) {
	t.each(func(m member) {
		argv, _, _ := proc.Arguments(m.PID)
		if len(argv) == 0 {
			argv = []string{m.Name}
		}
		memory, cpu := proc.Usage(m.PID)
		list = append(list, Process{PID: m.PID, Parent: m.Parent, Argv: argv, CPU: cpu, Memory: memory, Suspended: m.suspended()})
	})
	return list
}

// exceeds reports whether the tree's physical footprints add up to more than limit.
func (t *Tree) exceeds(limit int64) bool {
	t.each(func(m member) {
		memory, _ := proc.Usage(m.PID)
		limit -= memory
	})
	return limit < 0
}

// chargedMemory is what a process counts towards a limit, which Process.Memory is already.
func chargedMemory(p Process) int64 { return p.Memory }

func (t *Tree) addresses() (list []netip.AddrPort) {
	t.each(func(m member) { list = append(list, proc.Listeners(m.PID)...) })
	return list
}

// Listening reports whether any process of this user listens on the port on
// loopback. It does not connect, which would use up a server that accepts only once.
func Listening(port int) bool {
	table, _ := proc.Table()
	return slices.ContainsFunc(table, func(p proc.Process) bool {
		return slices.ContainsFunc(proc.Listeners(p.PID), func(l netip.AddrPort) bool {
			return int(l.Port()) == port && (l.Addr().IsLoopback() || l.Addr().IsUnspecified())
		})
	})
}
