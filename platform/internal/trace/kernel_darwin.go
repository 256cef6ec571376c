package trace

import (
	"os"
	"slices"

	"github.com/paddock/paddock/platform/internal/proc"
)

// Kernel returns this machine as a System, in which a process is marked by any of the tags.
// The calling process is left out, although it may share a tree's session or descend from a member.
func Kernel(tags ...uint64) System {
	return System{Table: readTable, Marked: func(pid int) (bool, error) {
		_, env, err := proc.Arguments(pid)
		return slices.ContainsFunc(tags, func(tag uint64) bool { return tag != 0 && slices.Contains(env, proc.TagVariable(tag)) }), err
	}}
}

func readTable() ([]Entry, error) {
	processes, err := proc.Table()
	table, self := make([]Entry, 0, len(processes)), os.Getpid()
	for _, p := range processes {
		if p.PID != self {
			table = append(table, Entry{p, proc.Identify(p.PID)})
		}
	}
	return table, err
}

// Root returns the first process of a tree that has just been started, in the given session.
// If it cannot be read, found is false and only its pid and session are set.
func Root(pid, session int) (root Member, found bool) {
	root.Process, found = proc.Read(pid)
	if found {
		root.Identity = proc.Identify(pid)
	}
	root.PID, root.Session = pid, session
	return root, found
}
