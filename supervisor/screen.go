package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/terminal"
)

const (
	// seedLines and seedBytes bound the part of the log that a new screen shows.
	seedLines = 1000
	seedBytes = 256 << 10

	maxCols, maxRows = 1000, 500

	// plainModes and leaveAltScreen undo what a program that was killed may have left set.
	plainModes     = "\x1b[0m\x1b[?1l\x1b>\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l"
	leaveAltScreen = "\x1b[?1049l"
)

// A screen is what viewers see. A session on pipes has one only once somebody
// has looked.
type screen struct {
	*terminal.Screen
	onTerminal bool // is false for a screen that shows what came from pipes
	// base is added to viewers' positions, so that one from an earlier screen is out
	// of range. The sum is small enough to be exact in JavaScript.
	base int64
}

func newScreen(onTerminal bool) *screen {
	return &screen{Screen: terminal.NewScreen(defaultCols, defaultRows), onTerminal: onTerminal, base: (1 + rand.Int64N(4000)) << 41}
}

// openScreen returns the screen, which it makes from the end of the log if need be.
// A screen for a terminal replaces one for pipes.
func (o *output) openScreen(log *logstore.Log, onTerminal bool) *screen {
	o.opening.Lock()
	defer o.opening.Unlock()
	if old := o.screen.Load(); old != nil && (old.onTerminal || !onTerminal) {
		return old
	}
	end := o.holdScreen(log)
	defer o.releaseScreen()
	made := newScreen(onTerminal)
	if seed := o.transcript(log, seedStart(log, end), end.Offset); len(seed) > 0 {
		made.Write(seed)
	}
	o.screen.Store(made)
	return made
}

// holdScreen returns the log's end, and keeps what is printed after that off the screen
// until releaseScreen. So the output path need not wait, as while the log is read.
func (o *output) holdScreen(log *logstore.Log) Pos {
	o.mu.Lock()
	defer o.mu.Unlock()
	end := log.End()
	o.holds++
	return end
}

// screenIsHeld reports whether more may reach the screen, even if the session has ended.
func (o *output) screenIsHeld() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.holds > 0
}

func (o *output) releaseScreen() {
	defer o.printed.fire()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.holds--
	if backlog := o.backlog; o.holds == 0 && len(backlog) > 0 {
		o.backlog = nil
		o.writeScreen(backlog)
	}
}

func withReturns(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }

// resetScreen readies the screen for a new program on a terminal.
func (o *output) resetScreen(log *logstore.Log, cols, rows int) {
	old := o.screen.Load()
	screen := o.openScreen(log, true)
	if screen == old {
		if screen.Modes().AltScreen {
			screen.Write([]byte(leaveAltScreen))
		}
		screen.Write([]byte(plainModes + "\r\n"))
	}
	screen.Resize(cols, rows)
}

// closeScreen frees what only a live screen needs. It can still be shown.
func (o *output) closeScreen() {
	defer o.guard.catch()
	if screen := o.screen.Load(); screen != nil {
		screen.Close()
	}
}

// dropScreen frees the screen. The next viewer gets one made from the log.
func (o *output) dropScreen() {
	defer o.guard.catch()
	if screen := o.screen.Swap(nil); screen != nil {
		screen.Close()
	}
}

// modes returns the terminal's modes, or the defaults if there is no screen.
func (o *output) modes() terminal.Modes {
	if screen := o.screen.Load(); screen != nil {
		return screen.Modes()
	}
	return terminal.Modes{}
}

// cursorRow returns the text on the cursor's row, or "" if there is no screen.
func (o *output) cursorRow() string {
	if screen := o.screen.Load(); screen != nil {
		if lines, _, row := screen.Text(); row <= len(lines) {
			return lines[row-1]
		}
	}
	return ""
}

// writeScreen takes output whose secrets have been concealed.
func (o *output) writeScreen(p []byte) {
	screen := o.screen.Load()
	if screen == nil {
		return
	}
	if screen.onTerminal {
		o.answer(screen.Write(p))
	} else {
		screen.Write(withReturns(p))
	}
	o.printed.fire()
}

// Answers counts the program's queries that the terminal has answered.
//
// Deprecated: It exists only for package repl.
func (s *Session) Answers() int64 { return s.activity.answers.Load() }

// answerQuery sends the terminal's reply to a query of the program, unless a real
// terminal behind the Tap will.
func (s *Session) answerQuery(reply []byte) {
	if len(reply) == 0 {
		return
	}
	if r := s.lifecycle.currentRun(); r != nil && !r.tapAnswers {
		s.activity.answers.Add(1)
		_, _ = r.input.add(inputItem{data: reply, answer: true}) // A full queue means that it does not read.
	}
}

// borrowScreen returns a screen to look at. The caller passes it to returnScreen.
func (s *Session) borrowScreen() (*screen, error) {
	log, err := s.Log()
	if err != nil {
		return nil, err
	}
	return s.output.openScreen(log, false), nil
}

// returnScreen frees what was made only to look at an ended session.
func (s *Session) returnScreen(screen *screen) {
	if s.Live() {
		return
	}
	screen.Close()
	if !screen.onTerminal {
		s.output.screen.CompareAndSwap(screen, nil)
	}
}

// Screen returns the lines on the session's screen, and its cursor, from 1.
func (s *Session) Screen() (lines []string, col, row int, err error) {
	screen, err := s.borrowScreen()
	if err != nil {
		return nil, 0, 0, err
	}
	defer s.returnScreen(screen)
	lines, col, row = screen.Text()
	for i, line := range lines {
		lines[i] = s.Conceal(line) // A secret that was drawn in pieces is whole only here.
	}
	return lines, col, row, nil
}

// ScreenWithScrollback returns the rows of the screen, below at most limit rows that have
// scrolled off it.
func (s *Session) ScreenWithScrollback(limit int) ([]string, error) {
	screen, err := s.borrowScreen()
	if err != nil {
		return nil, err
	}
	defer s.returnScreen(screen)
	lines := screen.TextWithScrollback(limit)
	for i, line := range lines {
		lines[i] = s.Conceal(line)
	}
	return lines, nil
}

// Size is the size of the session's screen.
func (s *Session) Size() (cols, rows int) {
	if screen := s.output.screen.Load(); screen != nil {
		return screen.Size()
	}
	return defaultCols, defaultRows
}

// Resize sets the size of the session's terminal.
func (s *Session) Resize(cols, rows int) error {
	if cols < 2 || rows < 2 || cols > maxCols || rows > maxRows {
		return fmt.Errorf("a terminal is from 2x2 to %dx%d, not %dx%d", maxCols, maxRows, cols, rows)
	}
	tree, screen := s.Tree(), s.output.screen.Load()
	if tree == nil {
		return s.errNoProcess()
	}
	if screen == nil || !screen.onTerminal {
		return errors.New("the session has no terminal: start it with tty")
	}
	screen.Resize(cols, rows)
	defer s.output.printed.fire()
	return tree.Resize(cols, rows)
}
