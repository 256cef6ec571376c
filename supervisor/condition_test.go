package supervisor_test

import (
	"testing"

	"github.com/paddock/paddock/supervisor"
)

func TestSuspended(t *testing.T) {
	shell, suspendedShell := supervisor.Process{PID: 10, Parent: 9}, supervisor.Process{PID: 10, Parent: 9, Suspended: true}
	child, suspendedChild := supervisor.Process{PID: 11, Parent: 10}, supervisor.Process{PID: 12, Parent: 10, Suspended: true}
	for name, c := range map[string]struct {
		processes     []supervisor.Process
		command, repl bool
	}{
		"no tree":             {},
		"all run":             {processes: []supervisor.Process{shell, child}},
		"the program":         {[]supervisor.Process{suspendedShell, child}, true, true},
		"its only child":      {[]supervisor.Process{shell, suspendedChild}, true, false},
		"one of its children": {processes: []supervisor.Process{shell, child, suspendedChild}},
	} {
		command, repl := supervisor.Info{PID: 10}.Suspended(c.processes), supervisor.Info{PID: 10, REPL: true}.Suspended(c.processes)
		if command != c.command || repl != c.repl {
			t.Errorf("%s: got %v for a command and %v for a REPL", name, command, repl)
		}
	}
}
