package supervisor

import (
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/terminal"
)

// A Snapshot is what a full-screen program showed at one moment, without secrets.
type Snapshot struct {
	Lines []string
	// Col and Row are the cursor's, from 1.
	Col, Row int
	// Logged is where the program's drawings begin in the log. It is nil for a program
	// on the alternate screen, whose drawings the log leaves out.
	Logged *Pos
}

func (f *Snapshot) blank() bool {
	return !slices.ContainsFunc(f.Lines, func(line string) bool { return line != "" })
}

func (f *Snapshot) text() string { return strings.Join(f.Lines, "\n") }

// takeover returns the zero value unless a full-screen program has the terminal.
func (o *output) takeover() terminal.Takeover {
	if screen := o.screen.Load(); screen != nil && screen.onTerminal {
		return screen.Takeover()
	}
	return terminal.Takeover{}
}

// logUpToPrelude logs the part of p before a program prepares to draw on the main screen,
// notes that place, and returns the rest.
func (o *output) logUpToPrelude(stream Stream, p []byte) (rest []byte) {
	i := terminal.IndexPrelude(p)
	if i < 0 || !o.takeover().Since.IsZero() {
		return p
	}
	log := o.log.Load()
	log.Write(stream, p[:i])
	o.prelude.Store(new(log.End()))
	return p[i:]
}

// takenOver reports whether a full-screen program runs, and returns Snapshot.Logged. The
// terminal's modes alone do not show that, because a program that is killed leaves them set.
func (s *Session) takenOver() (logged *Pos, taken bool) {
	takeover := s.output.takeover()
	if takeover.Since.IsZero() {
		return nil, false
	}
	tree := s.Tree()
	if tree == nil {
		return nil, false
	}
	if s.Info().REPL {
		command := s.history.running()
		for command != nil && command.Outer() != nil {
			command = command.Outer()
		}
		if command == nil || takeover.Since.Before(command.Info().Started) {
			return nil, false
		}
	}
	if !takeover.Main {
		return nil, true
	}
	readsLines := tree.LineLimit() > 0
	return s.output.prelude.Load(), !readsLines
}

// TakenOver reports whether a full-screen program runs, on either of the terminal's screens.
func (s *Session) TakenOver() bool {
	_, taken := s.takenOver()
	return taken
}

// frame returns nil unless a full-screen program runs.
func (s *Session) frame() *Snapshot {
	logged, taken := s.takenOver()
	if !taken {
		return nil
	}
	lines, col, row, err := s.Screen()
	if _, still := s.takenOver(); err != nil || !still {
		return nil
	}
	return &Snapshot{Lines: lines, Col: col, Row: row, Logged: logged}
}
