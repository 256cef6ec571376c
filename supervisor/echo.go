package supervisor

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/terminal"
)

// ErasePrompt removes prompt from the end of the log, where the program has left
// it while it waits. Viewers still see it.
func (s *Session) ErasePrompt(prompt string) {
	log := s.log.Load()
	if before, ok := strings.CutSuffix(log.LastLine(), prompt); ok && prompt != "" {
		log.Write(logstore.Stdout, []byte("\r\x1b[K"+before))
	}
}

// TypeLine is Type for one line and Enter, whose echo is kept out of the log.
func (s *Session) TypeLine(line string) error {
	typed := line
	if screen := s.screen.Load(); strings.Contains(line, "\t") && screen != nil && screen.Modes().BracketedPaste {
		typed = "\x1b[200~" + line + "\x1b[201~" // else a tab asks for completion
	}
	s.echo.expect(line, func(p []byte) { s.writeLog(logstore.Stdout, p) })
	err := s.Type([]byte(typed + "\r"))
	if err != nil {
		s.echo.flush()
	}
	return err
}

// SkipEcho returns where the log goes on from a place where echo was typed: after
// the echo, or as much as has come of it.
func (s *Session) SkipEcho(from logstore.Pos, echo string) logstore.Pos {
	log := s.log.Load()
	from = log.Resume(from)
	if echo == "" {
		return from
	}
	shown := log.Slice(from.Offset, min(log.End().Offset, from.Offset+int64(len(echo))), logstore.Both)
	if strings.HasPrefix(echo, string(shown)) {
		from.Offset += int64(len(shown))
		from.Line += int64(bytes.Count(shown, []byte("\n")))
	}
	return from
}

// An echoFilter holds back the line that follows typed input, and drops it if it
// is the echo. Not every program echoes, so it has to look.
//
// A line editor may then go back up, to paint that line or a whole block again. The
// log lacks those rows, so the moves would land on output: they are dropped as well.
type echoFilter struct {
	active atomic.Bool

	mu    sync.Mutex
	typed []string // the latest lines
	row   int      // of the cursor; the last of typed is on row 0
	held  []byte
	seen  int // bytes of held that have been searched for moves
	write func([]byte)
	timer *time.Timer
}

func (e *echoFilter) expect(typed string, write func([]byte)) {
	e.flush()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.typed, e.row, e.write = append(e.typed[max(0, len(e.typed)-defaultRows):], typed), 0, write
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
	for e.held = append(e.held, p...); ; {
		start, end, rows := nextMove(e.held, e.seen)
		if rows == 0 {
			e.seen = start
			break
		}
		if !e.move(start, end, rows) {
			e.flushLocked()
			return true
		}
	}
	if e.row > 0 {
		e.write(e.held[:e.seen])
		e.held, e.seen = e.held[e.seen:], 0
	}
	if len(e.held) > 16*len(e.typed[len(e.typed)-1])+4096 {
		e.flushLocked()
	} else if len(e.held) > 0 {
		e.timer = time.AfterFunc(time.Second, e.flush)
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
	case rows < 0: // the line is not finished
		e.held, e.seen, e.row = append(text, e.held[end:]...), start, e.row+rows
		return true
	case !e.repeats(terminal.Clean(text), e.held[start] == '\n'):
		return false
	}
	e.held, e.seen, e.row = e.held[end:], 0, e.row+rows
	return true
}

// repeats reports whether the cursor's row shows nothing but what was typed.
func (e *echoFilter) repeats(shown string, newline bool) bool {
	last := e.typed[len(e.typed)-1]
	if isEcho(shown, last) {
		if len(last) > defaultCols/2 {
			e.row = 0 // it may have wrapped, which moves the cursor unseen
		}
		return true
	}
	if strings.TrimSpace(shown) == "" {
		return !newline || e.row < 0
	}
	return e.row < 0 && slices.ContainsFunc(e.typed, func(typed string) bool { return isEcho(shown, typed) })
}

// nextMove finds a newline, or a sequence that moves the cursor up or down, from an
// index on. If rows is 0 there is none, and start is where one may be beginning.
func nextMove(p []byte, from int) (start, end, rows int) {
	for start = from; start < len(p); start++ {
		if p[start] == '\n' {
			return start, start + 1, 1
		}
		rest, ok := bytes.CutPrefix(p[start:], []byte("\x1b["))
		final := bytes.TrimLeft(rest[:min(len(rest), 4)], "0123456789")
		if p[start] == '\x1b' && (start+1 == len(p) || (ok && len(final) == 0 && len(rest) < 4)) {
			break
		}
		if ok && len(final) > 0 && (final[0] == 'A' || final[0] == 'B') {
			digits := min(len(rest), 4) - len(final)
			rows, _ = strconv.Atoi(string(rest[:digits])) // none means one
			if rows = max(rows, 1); final[0] == 'A' {
				rows = -rows
			}
			return start, start + digits + 3, rows
		}
	}
	return start, start, 0
}

// isEcho compares ends, because a line editor scrolls or wraps a long line.
func isEcho(shown, typed string) bool {
	shown, typed = strings.Join(strings.Fields(shown), ""), strings.Join(strings.Fields(typed), "")
	if typed == "" {
		return shown == ""
	}
	const enough = 8
	tail := typed[max(0, len(typed)-enough):]
	return strings.Contains(shown, tail) || (len(typed) > defaultCols/2 && shown != "" && strings.Contains(typed, shown[:min(len(shown), enough)]))
}

func (e *echoFilter) flush() {
	if e.active.Load() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.flushLocked()
	}
}

func (e *echoFilter) flushLocked() {
	if len(e.held) > 0 {
		e.write(e.held)
	}
	e.held, e.seen = nil, 0
	e.active.Store(false)
}
