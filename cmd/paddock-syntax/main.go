// Paddock-syntax parses source code with tree-sitter's grammars and prints JSON. It is the
// engine of the LoraxMod module, and is apart from paddock so that the supervisor stays small.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const (
	exitFailure = 1
	exitUsage   = 2
	exitNoTypes = 3
)

// release is set by the linker.
var release string

// A usageError is a mistake in the command line.
type usageError struct{ error }

// A noTypesError says that a language has no list of function or dependency types.
type noTypesError struct{ error }

func main() {
	// A parse can take 1 GiB, which must not linger beside that of the next.
	debug.SetMemoryLimit(3 << 29)
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Cobra has accepted the command, its flags and its arguments by the time this runs.
	accepted := false
	root.PersistentPreRun = func(*cobra.Command, []string) { accepted = true }
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if _, ok := errors.AsType[usageError](err); ok || !accepted {
		fmt.Fprintf(stderr, "paddock-syntax: %v (see %s --help)\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, "paddock-syntax:", err)
	if _, ok := errors.AsType[noTypesError](err); ok {
		return exitNoTypes
	}
	return exitFailure
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "paddock-syntax",
		Short: "Parse source code with tree-sitter's grammars and print JSON",
		Long: `Paddock-syntax parses source code with tree-sitter's grammars and prints JSON.

A FILE that is left out, or is -, means standard input. Lines count from 1. Columns count
from 0, in UTF-16 code units.

Exit status: 0, also for a source with syntax errors; 1 for a failure; 2 for a wrong command
line; 3 if the language has no list of function or dependency types.`,
		Example: `  paddock-syntax functions python app.py
  paddock-syntax find go call_expression main.go
  echo 'x = 1' | paddock-syntax parse python --recurse`,
		Version:            version(),
		SilenceUsage:       true,
		SilenceErrors:      true,
		DisableSuggestions: true, // They would make an error several lines long.
	}
	root.AddCommand(parseCommand(), findCommand(), functionsCommand(), dependenciesCommand(), diffCommand(),
		schemaCommand(), languagesCommand(), serveCommand())
	return root
}

// takes accepts from least to most arguments. Its error shows them by name, which Cobra's does not.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments: the form is %s", cmd.Use)
		}
		return nil
	}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
