package repls

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/platform"
)

// A Caller is whoever asks for a session, and what a session started for it gets.
type Caller struct {
	// ID is the same in all of a client's calls. It owns the client's private REPLs.
	ID string
	// Agent is set for an MCP client. An agent has a private REPL of each preset, and
	// what it starts ends when it has left. Other callers share REPLs by name.
	Agent bool
	// Dir is the caller's working directory, and Workspace the scope of its names.
	Dir, Workspace string
	// Env is the caller's whole environment.
	Env []string
	// Attributes are its umask, limits, priority and affinity. A client of the first
	// release sends none.
	Attributes platform.Attributes
	// StartErr, if set, is why nothing may be started for the caller. REPLs that are
	// live are still found.
	StartErr error
}

// Path returns the absolute path that the caller means by path. An empty path is
// its working directory.
func (c Caller) Path(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		if home := platform.Getenv(c.Env, "HOME"); home != "" {
			return filepath.Join(home, path[1:])
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}

// Environ returns the environment of a session that starts in dir: the caller's,
// made fit for a program that nobody may be watching, and then with the changes,
// each NAME=VALUE.
func (c Caller) Environ(dir string, terminal bool, changes []string) ([]string, error) {
	env, err := c.ForegroundEnviron(dir, terminal, append([]string{"MANPAGER=cat", "PYTHONUNBUFFERED=1"}, changes...))
	if err != nil {
		return nil, err
	}
	return platform.WithLocale(env), nil
}

// ForegroundEnviron is Environ for a foreground run, whose output goes to the caller
// as it would without Paddock. It leaves man's pager, Python's buffering and the locale alone.
func (c Caller) ForegroundEnviron(dir string, terminal bool, changes []string) ([]string, error) {
	if err := checkChanges(changes); err != nil {
		return nil, err
	}
	usual := []string{"PAGER=cat", "GIT_PAGER=cat", "PWD=" + dir}
	if terminal {
		// The variables that are removed describe the caller's terminal, not the session's.
		usual = append(usual, "TERM=xterm-256color", "COLUMNS", "LINES", "TERM_PROGRAM", "TERM_SESSION_ID")
	}
	return platform.MergeEnv(c.Env, append(usual, changes...)...), nil
}

func checkChanges(changes []string) error {
	for _, change := range changes {
		name, _, ok := strings.Cut(change, "=")
		if !ok || name == "" {
			return fmt.Errorf("env takes NAME=VALUE, not %q", change)
		}
		if strings.ContainsRune(change, 0) {
			return fmt.Errorf("env %q has a NUL byte, which no variable can hold", name)
		}
	}
	return nil
}
