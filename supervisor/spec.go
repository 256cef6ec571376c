package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
)

// A Spec says what a session runs, and how.
type Spec struct {
	// Name, if set, is unique among the Workspace's live sessions.
	Name, Workspace string
	// Argv is the program to run. If it is empty, Script runs in Shell, or in
	// the OS's usual shell if that is "".
	Argv          []string
	Script, Shell string
	// Wrapper, if set, is put before the argv: a program that sets things up and
	// then becomes the rest of its arguments.
	Wrapper []string
	// Env is the whole environment, and is never written to disk. Unlike in os/exec,
	// nil is an empty environment: pass os.Environ() for that of this process.
	Env []string
	// Variables are those of Env, each NAME=VALUE, that were chosen for this session and not
	// merely inherited. Modules says that Env leads to Paddock's PowerShell modules. Both are
	// only for Session.Recall, and of the Variables only the names are written to disk.
	Variables []string
	Modules   bool
	// Dir is the working directory. If it is empty it is the current directory, and a
	// relative path is taken from there, both at the time of Start or Restart.
	Dir string
	// Attributes are the umask, limits, priority and affinity of every start. Those that
	// are left out are this process's. See Session.TakeShortfall for those it cannot give.
	Attributes platform.Attributes
	// Files are further open files for every start, by their numbers in the program. They
	// stay the caller's, who may close them once no start is to come.
	Files map[int]*os.File
	// Merge gives a program on pipes one pipe for stdout and stderr, which keeps their order.
	Merge bool
	// Terminal runs it on a terminal of Cols by Rows (132 by 43 if zero).
	Terminal   bool
	Cols, Rows int
	// Stdin is its first input. Unless OpenStdin or Terminal is set, an end of
	// file follows.
	Stdin     []byte
	OpenStdin bool
	// Timeout, if not zero, ends the tree that long after the start, whatever
	// restarts there have been and whether or not the program itself has ended.
	Timeout time.Duration
	// Restart says when the program is started again.
	Restart Restart
	// Backoff is the pause before each restart. If it is zero, the pause doubles from
	// 100 ms to 5 s.
	Backoff time.Duration
	// MaxRestarts is how many restarts there may be in all, or Unlimited. If it is zero,
	// there may be eight in a row, and a run of 30 s starts that count afresh.
	MaxRestarts int
	// SuccessCodes are the exit statuses that count as success beside 0.
	SuccessCodes []int
	// Shutdown says how the program is asked to end.
	Shutdown Shutdown
	// Daemonizes marks a program that only launches a service. If it exits with success,
	// the session stays Running, in PhaseDaemonized, until it is stopped, its Run fails, or
	// the processes that it left, if any, have gone. That is a failure, whose Exit is the tree's
	// OrphanStatus or else 1. One that leaves no process fails at once, and is not restarted,
	// unless it is Probed or has a Shutdown command: then it runs on with a Warning.
	Daemonizes bool
	// Probed says that the caller checks the service's health, and calls Run.Fail if that is bad.
	Probed bool
	// MemoryBytes, if not zero, ends the tree when it uses more.
	MemoryBytes int64
	// Transient lets the session end when its last Hold has lapsed.
	Transient bool
	// Preset, Environment and Owner are only recorded, for whoever starts the
	// session again.
	Preset, Environment, Owner string
	// Service marks a program that is meant to run unattended. Stack is the file that
	// describes it, if one does, and DependsOn names the sessions that must outlast it.
	// StopAll and Close keep to that order, and so do Services whose holds lapse together.
	Service   bool
	Stack     string
	DependsOn []string
	// Tap, if set, gets every byte printed. The processes wait while it blocks,
	// which it must not do once ctx is done. An error closes that stream.
	Tap func(ctx context.Context, stream platform.Stream, p []byte) error
	// TapAnswers means that the Tap leads to a real terminal, which answers queries.
	TapAnswers bool
	// Suspended, if set, makes a program on a Terminal a job, as in platform.Spec.
	Suspended func()
	// Driver, if set, makes the session a REPL.
	Driver *Driver
}

// A Driver turns a terminal's bytes into Commands. See package repl. A panic in
// Prepare, Output or Ended ends only the session, provided that the Driver
// releases its own lock with defer.
type Driver struct {
	// Prepare returns the argv and environment to start, in place of the Spec's.
	// If the start fails, the commands that it has begun are ended.
	Prepare func(*Session) (argv, env []string, err error)
	// Output gets all that is printed, and passes on what it should with
	// Session.Print. It may call no method that waits.
	Output func([]byte)
	// Typed is told of input from anyone but the driver, before it is written.
	Typed func(p []byte, secret bool)
	// Asking, if set, is consulted when the OS can say only that process pid listens
	// to the terminal, or not even that (pid 0). Unless known, the screen decides.
	Asking func(pid int) (asking, hidden, known bool)
	// Ended is called once, when the tree has gone. It is not called if the start fails.
	Ended func()
}

// DefaultGrace is the usual time between asking a tree to end and killing it.
const DefaultGrace = 2 * time.Second

const (
	defaultCols, defaultRows = 132, 43
	maxText                  = 2000 // bytes of a command that are recorded
)

// withDefaults gives the zero values of Dir, Cols and Rows their meaning.
func (spec Spec) withDefaults() (Spec, error) {
	if !filepath.IsAbs(spec.Dir) {
		dir, err := filepath.Abs(cmp.Or(spec.Dir, "."))
		if err != nil {
			return spec, fmt.Errorf("cannot find the current directory (give an absolute Dir): %w", err)
		}
		spec.Dir = dir
	}
	if spec.Terminal {
		spec.Cols, spec.Rows = cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows)
	} else {
		spec.Cols, spec.Rows = 0, 0
	}
	return spec, nil
}

func (spec Spec) takesInput() bool { return spec.Terminal || spec.OpenStdin }

func (spec Spec) title() string {
	if spec.Driver != nil || len(spec.Argv) == 0 {
		return cmp.Or(spec.Preset, spec.Script)
	}
	return commandLine(spec.Argv)
}

// commandLine shows argv to a person. It is not for a shell.
func commandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

// clip shortens text for the record, and makes it valid UTF-8.
func clip(text string) string {
	if len(text) > maxText {
		text = text[:maxText] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
