package supervisor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/terminal"
)

const (
	// seedLines and seedBytes bound the part of the log that a new screen shows.
	seedLines = 1000
	seedBytes = 256 << 10

	maxCols, maxRows = 1000, 500

	// plainModes undoes what a program that was killed may have left set.
	plainModes = "\x1b[0m\x1b[?1l\x1b>\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l"
)

// A screen is what viewers see. A session on pipes has one only once somebody
// has looked.
type screen struct {
	*terminal.Screen
	terminal bool
	// base is added to positions, so that one from an earlier screen is out of
	// range. It leaves them exact in JavaScript.
	base int64
}

// openScreen makes the screen if need be, from the end of the log.
func (s *Session) openScreen(onTerminal bool) (*screen, error) {
	log, err := s.Log()
	if err != nil {
		return nil, err
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if old := s.screen.Load(); old != nil && (old.terminal || !onTerminal) {
		return old, nil
	}
	made := &screen{terminal.NewScreen(defaultCols, defaultRows), onTerminal, (1 + rand.Int64N(4000)) << 41}
	if end := log.End().Offset; end > 0 {
		made.Write(withReturns(log.Slice(max(log.TailPos(seedLines, logstore.Both).Offset, end-seedBytes), end, logstore.Both)))
	}
	s.screen.Store(made)
	return made, nil
}

func withReturns(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// resetScreen readies the screen for a new program.
func (s *Session) resetScreen(cols, rows int) {
	old := s.screen.Load()
	screen, _ := s.openScreen(true) // the caller has opened the log
	if screen == old {
		if screen.Modes().AltScreen {
			screen.Write([]byte("\x1b[?1049l"))
		}
		screen.Write([]byte(plainModes + "\r\n"))
	}
	screen.Resize(cols, rows)
}

func (s *Session) dropScreen() {
	if screen := s.screen.Swap(nil); screen != nil {
		screen.Close()
	}
}

func (s *Session) toScreen(p []byte) {
	screen := s.screen.Load()
	if screen == nil {
		return
	}
	s.secrets.pass(0, p, func(p []byte) {
		if screen.terminal {
			s.answer(screen.Write(p))
		} else {
			screen.Write(withReturns(p))
		}
		s.printed.fire()
	})
}

// Answers counts the program's queries that the terminal has answered.
func (s *Session) Answers() int64 { return s.answers.Load() }

// answer replies to the program's queries of its terminal.
func (s *Session) answer(reply []byte) {
	if len(reply) == 0 {
		return
	}
	if r := s.current(); r != nil && !r.silent {
		s.answers.Add(1)
		_, _ = s.enqueue(r, inputItem{data: reply, answer: true}) // a full queue means that it does not read
	}
}

// releaseScreen lets go of what was made only to look at an ended session.
func (s *Session) releaseScreen(screen *screen) {
	if !s.Live() {
		if screen.Close(); !screen.terminal {
			s.screen.CompareAndSwap(screen, nil)
		}
	}
}

// Screen returns the lines on the session's screen, and its cursor, from 1.
func (s *Session) Screen() (lines []string, col, row int, err error) {
	screen, err := s.openScreen(false)
	if err != nil {
		return nil, 0, 0, err
	}
	defer s.releaseScreen(screen)
	lines, col, row = screen.Text()
	return lines, col, row, nil
}

// Size is the size of the session's screen.
func (s *Session) Size() (cols, rows int) {
	if screen := s.screen.Load(); screen != nil {
		return screen.Size()
	}
	return defaultCols, defaultRows
}

// Resize sets the size of the session's terminal.
func (s *Session) Resize(cols, rows int) error {
	if cols < 2 || rows < 2 || cols > maxCols || rows > maxRows {
		return fmt.Errorf("a terminal is from 2x2 to %dx%d, not %dx%d", maxCols, maxRows, cols, rows)
	}
	tree, screen := s.Tree(), s.screen.Load()
	if tree == nil {
		return s.errEnded()
	}
	if screen == nil || !screen.terminal {
		return errors.New("the session has no terminal: start it with tty")
	}
	screen.Resize(cols, rows)
	defer s.printed.fire()
	return tree.Resize(cols, rows)
}

// Keys returns what the terminal, in its present modes, sends for the named keys.
func (s *Session) Keys(names ...string) (keys [][]byte, err error) {
	var modes terminal.Modes
	screen := s.screen.Load()
	if screen != nil {
		modes = screen.Modes()
	}
	for _, name := range names {
		key, err := terminal.Key(name, modes)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// A Frame is the next thing for a viewer to show.
type Frame struct {
	// Data is for a terminal of Cols by Rows. If Repaint is set, the viewer
	// resets its terminal first. What comes from pipes suits any size.
	Data       []byte
	Repaint    bool
	Cols, Rows int
	// Position is what the viewer has seen, this frame included.
	Position int64
}

// view waits for the frame that follows last, and returns io.EOF when the session
// has ended and none does. After the zero Frame, or one that is too far behind,
// comes a repaint. To resume, Position alone is enough. Terminal queries have
// been answered, and are left out.
func (s *Session) view(ctx context.Context, last Frame, anySize bool) (Frame, error) {
	for {
		printed, changed, live := s.printed.next(), s.changed.next(), s.Live()
		if !live && last.Position != 0 && last.Cols != 0 && s.screen.Load() == nil {
			return last, io.EOF // it has had the one repaint that there is
		}
		screen, err := s.openScreen(false)
		if err != nil {
			return last, err
		}
		var frame Frame
		frame.Cols, frame.Rows = screen.Size()
		since := screen.Since
		if anySize || !screen.terminal {
			since = screen.SinceAnySize
		}
		frame.Data, frame.Position, frame.Repaint = since(last.Position - screen.base)
		frame.Position += screen.base
		if frame.Repaint {
			s.releaseScreen(screen)
		}
		if len(frame.Data) > 0 || frame.Repaint || frame.Cols != last.Cols || frame.Rows != last.Rows {
			return frame, nil
		}
		if !live {
			return frame, io.EOF
		}
		select {
		case <-printed:
		case <-changed:
		case <-ctx.Done():
			return frame, ctx.Err()
		}
	}
}
