// Paddock is a process supervisor for coding agents and the people who watch
// them. Each command here translates flags into calls of package api.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/platform"
)

// Exit statuses of Paddock's own.
const (
	exitStillRunning  = 75
	exitTimeout       = 124
	exitFailure       = 125
	exitNotExecutable = 126
	exitNotFound      = 127
)

// An exitStatus is an error that has been reported already.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func main() { os.Exit(execute()) }

func execute() int {
	// All that follows inherits the result: the search for programs, the daemon and the sessions.
	if err := platform.RestoreEnv(); err != nil {
		fmt.Fprintln(os.Stderr, "paddock:", err)
	}
	a := &app{}
	defer a.close()
	err := a.root().Execute()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "paddock:", err)
	if failure, ok := errors.AsType[*api.Error](err); ok {
		switch failure.Kind {
		case api.NoProgram:
			return exitNotFound
		case api.NotExecutable:
			return exitNotExecutable
		}
	}
	return exitFailure
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "paddock",
		Short: "Run commands and REPLs whose whole process tree is under control",
		Long: `Paddock supervises commands and REPLs for coding agents and the people who watch them.
It ends whole process trees, knows when a command is done, and keeps whole logs.

Exit status: the command's own; 75 if it is still running or asks for input; 124 after
--timeout; 125 for Paddock's own errors; 126 and 127 as in a shell.`,
		Example: `  paddock eval python 'x = 41'
  paddock eval python 'x + 1'
  paddock run --timeout 30s -- make test
  paddock up
  paddock mcp`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.run(), a.eval(), a.ls(), a.info(), a.tree(), a.logs(), a.wait(), a.send(), a.signal(), a.stop(),
		a.reset(), a.activate(), a.pkg(), a.prompt(), a.presets(), a.digest(),
		a.up(), a.down(), a.attach(), a.web(),
		a.mcp(), a.daemon(), a.proxy(), a.version(),
		a.install(), a.doctor(), a.man(),
	)
	addCompletion(root)
	return root
}
