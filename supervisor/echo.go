package supervisor

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	// echoPatience is how long an unfinished line is held back as a possible echo.
	echoPatience = time.Second
	// echoSample is how many characters must agree for a line to count as an echo.
	echoSample = 8
	// maxEchoMoves is more moves up or down than a line editor makes for one line. Each costs
	// a comparison with what was typed, so a flood of them ends the echo.
	maxEchoMoves = 4096
)

// An echoFilter holds back the line that follows typed input, and drops it if it
// is the echo. Not every program echoes, so it has to look.
//
// A line editor may then go back up, to paint that line or a whole block again. The
// log lacks those rows, so the moves would land on output: they are dropped as well.
type echoFilter struct {
	write  func([]byte) // gets what is not an echo
	guard  guard
	active atomic.Bool // is set while an echo is expected

	mu    sync.Mutex
	typed []string // holds the latest lines that were typed, without their spaces
	size  int      // is the length of the last, with them
	moves int      // counts the moves since it was typed
	row   int      // is the cursor's row, where the last typed line is on row 0
	held  []byte
	seen  int // counts the bytes of held that have been searched for moves
	timer *time.Timer
}

// expect makes the filter look for the echo of a line that is about to be typed.
func (e *echoFilter) expect(typed string) {
	e.flush()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.typed = append(e.typed[max(0, len(e.typed)-defaultRows):], withoutSpaces(typed))
	e.size, e.row, e.moves = len(typed), 0, 0
	e.active.Store(true)
}

// swallow reports whether it has taken p, to drop or pass on itself.
func (e *echoFilter) swallow(p []byte) bool {
	if !e.active.Load() {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.active.Load() {
		return false
	}
	if e.timer != nil {
		e.timer.Stop()
	}
	e.held = append(e.held, p...)
	for {
		start, end, rows := nextMove(e.held, e.seen)
		if rows == 0 {
			e.seen = start
			break
		}
		e.moves++
		if e.moves > maxEchoMoves || !e.move(start, end, rows) {
			e.flushLocked()
			return true
		}
	}
	if e.row > 0 {
		e.write(e.held[:e.seen])
		e.held, e.seen = e.held[e.seen:], 0
	}
	if len(e.held) > 16*e.size+4096 { // No line editor needs so much for an echo.
		e.flushLocked()
	} else if len(e.held) > 0 {
		e.timer = time.AfterFunc(echoPatience, func() { e.guard.run(e.flush) })
	}
	return true
}

// move deals with held up to a move of the cursor, and reports false if the echo is over.
func (e *echoFilter) move(start, end, rows int) bool {
	text := e.held[:start]
	switch {
	case e.row > 0 && rows > 0:
		return false
	case e.row > 0:
		e.write(text)
	case rows < 0: // The line is not finished.
		e.held, e.seen, e.row = append(text, e.held[end:]...), start, e.row+rows
		return true
	case !e.repeats(withoutSpaces(terminal.Clean(text)), e.held[start] == '\n'):
		return false
	}
	e.held, e.seen, e.row = e.held[end:], 0, e.row+rows
	return true
}

// repeats reports whether the cursor's row shows nothing but what was typed.
func (e *echoFilter) repeats(shown string, newline bool) bool {
	if isEcho(shown, e.typed[len(e.typed)-1]) {
		if e.size > defaultCols/2 {
			e.row = 0 // It may have wrapped, which moves the cursor unseen.
		}
		return true
	}
	if shown == "" {
		return !newline || e.row < 0
	}
	return e.row < 0 && slices.ContainsFunc(e.typed, func(typed string) bool { return isEcho(shown, typed) })
}

// nextMove finds a newline, or a sequence that moves the cursor up or down, from an
// index on. Scrolling the text up, as Reline does on the last row, is a move down.
// If rows is 0 there is none, and start is where one may be beginning.
func nextMove(p []byte, from int) (start, end, rows int) {
	start = from
	for ; start < len(p); start++ {
		if p[start] == '\n' {
			return start, start + 1, 1
		}
		rest, ok := bytes.CutPrefix(p[start:], []byte("\x1b["))
		final := bytes.TrimLeft(rest[:min(len(rest), 4)], "0123456789")
		if p[start] == '\x1b' && (start+1 == len(p) || (ok && len(final) == 0 && len(rest) < 4)) {
			break
		}
		if ok && len(final) > 0 && (final[0] == 'A' || final[0] == 'B' || final[0] == 'S') {
			digits := min(len(rest), 4) - len(final)
			rows, _ = strconv.Atoi(string(rest[:digits]))
			rows = max(rows, 1) // No number means one row.
			if final[0] == 'A' {
				rows = -rows
			}
			return start, start + digits + 3, rows
		}
	}
	return start, start, 0
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }

// isEcho reports whether a row shows the typed line, both without spaces. It compares
// only their ends, because a line editor scrolls or wraps a long line.
func isEcho(shown, typed string) bool {
	if typed == "" {
		return shown == ""
	}
	tail := typed[max(0, len(typed)-echoSample):]
	return strings.Contains(shown, tail) || (len(typed) > defaultCols/2 && shown != "" && strings.Contains(typed, shown[:min(len(shown), echoSample)]))
}

// flush passes on what is held back, and expects no more echo.
func (e *echoFilter) flush() {
	if e.active.Load() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.flushLocked()
	}
}

func (e *echoFilter) flushLocked() {
	defer e.active.Store(false) // Until then, later output must wait its turn at the lock.
	held := e.held
	e.held, e.seen = nil, 0
	if len(held) > 0 {
		e.write(held)
	}
}
