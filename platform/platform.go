// Package platform is all that differs between operating systems: starting a
// program on pipes or a terminal, containing and ending its process tree, and
// the daemon's socket and lock.
//
// A Host starts each Tree under a keeper process, which holds on to every
// descendant and ends them if this process dies. A Scope is the part of a tree
// that one REPL command started. The names and contracts are the same on every
// OS; docs/platforms.md says how strong each guarantee is.
package platform

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// A Stream is one of a tree's outputs. A terminal has only Stdout.
type Stream uint8

// The streams.
const (
	Stdout Stream = iota + 1
	Stderr
)

// A Spec says what to start.
type Spec struct {
	// Argv[0] is looked up as LookPath does.
	Argv []string
	// Env is the whole environment.
	Env []string
	// Dir is the working directory, an absolute path.
	Dir string
	// Tag lets Sweep find the processes after a crash.
	Tag Tag
	// Cols and Rows, if not zero, put the program on a terminal of that size.
	Cols, Rows int
	// Stdin gives a program on pipes a stdin for Tree.Write. Otherwise its
	// stdin is empty.
	Stdin bool
	// Output receives what the tree prints, and must not keep the slice. It is
	// called for one stream at a time or for both at once. While it blocks, so
	// does a process that prints.
	Output func(Stream, []byte)
	// Verbatim passes piped output on as bytes, where it would otherwise be
	// decoded from the console's code page.
	Verbatim bool
	// MemoryBytes, if not zero, limits the whole tree. OverMemory is called
	// once when the limit is passed, and should end the tree.
	MemoryBytes int64
	OverMemory  func()
	// Attributes are the program's from its first instruction. Where one is beyond
	// this process's rights the program gets the nearest, and Tree.Shortfall says so.
	Attributes Attributes
	// Merge gives a program on pipes one pipe for both outputs, which keeps their
	// order. All is then Stdout.
	Merge bool
	// Files are further open files for the program, by their numbers there, from 3.
	// Start keeps no copy of them. Windows refuses them.
	Files map[int]*os.File
	// Suspended, if set, makes a program on a Unix terminal a job, as a shell would: Ctrl-Z
	// can suspend it, and it does not lead its session. Suspended is called each time that
	// it has stopped, once its output has been delivered.
	Suspended func()
}

// Errors of Host.Start, for which a shell exits with 127 and 126.
var (
	ErrNotFound      = errors.New("program not found")
	ErrNotExecutable = errors.New("not executable")
)

// ErrGone means that no process is left to receive input or a signal.
var ErrGone = errors.New("no process is left")

// maxDescriptor is the highest number that Linux allows by default.
const maxDescriptor = 1<<20 - 1

func (s Spec) check() error {
	if len(s.Argv) == 0 || s.Argv[0] == "" {
		return errors.New("no program was given")
	}
	for _, list := range [][]string{s.Argv, s.Env, {s.Dir}} {
		for _, word := range list {
			if strings.ContainsRune(word, 0) {
				return errors.New("an argument or variable holds a NUL byte, which no program can receive")
			}
		}
	}
	for number := range s.Files {
		if number < 3 || number > maxDescriptor {
			return fmt.Errorf("a further descriptor must have a number from 3 to %d, not %d", maxDescriptor, number)
		}
	}
	if err := s.Attributes.check(); err != nil {
		return err
	}
	info, err := os.Stat(s.Dir)
	if err != nil {
		return fmt.Errorf("directory %s: %w", s.Dir, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a directory", s.Dir)
	}
	return nil
}

// A Tag marks the processes of one tree. Its low bits are zero; they number
// the tree's scopes.
type Tag uint64

const scopeBits = 22

// NewTag derives a tag from a name that no other tree has, such as the path of
// the folder that records it. A copy of that folder then gets another tag, and
// cannot sweep the original's processes.
func NewTag(name string) Tag {
	sum := sha256.Sum256([]byte(name))
	return Tag((binary.LittleEndian.Uint64(sum[:])>>2 | 1<<62) >> scopeBits << scopeBits)
}

// A Result says how the ending of processes went.
type Result struct {
	Killed    int   // Killed counts the processes that were signalled and have gone.
	Survivors []int // Survivors are the pids that could not be killed.
}

// A Process is one live member of a tree.
type Process struct {
	PID, Parent int
	Argv        []string
	CPU         time.Duration // CPU is the time used so far.
	Memory      int64         // Memory is in bytes. On Linux it is the resident size, until a MemoryMeter corrects it.
	Suspended   bool
}

// A Waiting says what the OS knows of a tree's interest in its input.
type Waiting uint8

// The answers of Tree.Input.
const (
	// Busy: nothing reads the input, or some is still unread.
	Busy Waiting = iota
	// Maybe: an event loop listens, as some always do, or the OS cannot tell.
	Maybe
	// Blocked: a process does nothing until input comes.
	Blocked
)

// An Input describes the reading end of a tree's terminal or stdin.
type Input struct {
	Waiting Waiting
	PID     int  // PID is the process that waits, if that is known.
	Hidden  bool // Hidden is set if the terminal reads a line without echo, as for a password.
}

// ErrNoGitBash is the ErrNotFound of a bare "bash" on Windows. It says how to get the program.
var ErrNoGitBash = fmt.Errorf("%w: bash means Git Bash here, never WSL: install Git for Windows, or put its git.exe on PATH", ErrNotFound)
