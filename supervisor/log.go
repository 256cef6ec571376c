package supervisor

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/problem"
)

// A Span is a part of a session's log.
type Span struct {
	From, To logstore.Pos
	Stream   logstore.Stream
}

// Log returns the session's log.
func (s *Session) Log() (*logstore.Log, error) {
	if log := s.log.Load(); log != nil {
		return log, nil
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.log.Load() == nil {
		log, err := logstore.Open(s.dir, logstore.Options{MaxBytes: s.sup.limits.Load().LogBytes, Rows: defaultRows, Grew: s.grew})
		if err != nil {
			return nil, problem.Errorf("cannot open the log of session %s: %w", problem.Session(s.id), err)
		}
		s.log.Store(log)
	}
	return s.log.Load(), nil
}

// Sync writes out what the log and the record hold only in memory, so that it
// outlives this process. Without it that takes up to 100 ms.
func (s *Session) Sync() {
	if log := s.log.Load(); log != nil {
		log.Sync()
	}
}

// Output returns the clean text of the whole log as it is now.
func (s *Session) Output() io.Reader {
	var all Span
	if log, err := s.Log(); err == nil {
		all.To = log.End()
	}
	return s.reader(all)
}

func (s *Session) reader(span Span) io.Reader {
	log, err := s.Log()
	if err != nil {
		return failingReader{err}
	}
	return log.Reader(span.From, span.To, span.Stream)
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// receive takes what the tree prints.
func (s *Session) receive(driver *Driver, stream logstore.Stream, p []byte) {
	if driver != nil {
		driver.Output(p)
	} else {
		s.opening.Lock() // a screen made from the log between these would show p twice, or never
		s.toLog(stream, p)
		s.toScreen(p)
		s.opening.Unlock()
	}
	s.lastRead.Store(time.Now().UnixNano())
	s.activity.Add(1)
	s.printed.fire()
}

// A Destination is where Print sends bytes.
type Destination uint8

// The destinations. ToLog and ToScreen may be combined.
const (
	ToLog Destination = 1 << iota
	ToScreen
	// ToTerminal shows nothing, but answers queries and follows changes of mode.
	ToTerminal
)

// Print passes on a terminal's output. It is for a Driver.
func (s *Session) Print(to Destination, p []byte) {
	if to&ToLog != 0 {
		s.toLog(logstore.Stdout, p)
	}
	if to&ToScreen != 0 {
		s.toScreen(p)
	}
	if screen := s.screen.Load(); to == ToTerminal && screen != nil {
		s.answer(screen.Hide(p))
	}
	s.printed.fire()
}

func (s *Session) toLog(stream logstore.Stream, p []byte) {
	if !s.echo.swallow(p) {
		s.writeLog(stream, p)
	}
}

func (s *Session) writeLog(stream logstore.Stream, p []byte) {
	s.secrets.pass(int(stream), p, func(p []byte) {
		s.log.Load().Write(stream, p)
		s.printed.fire()
	})
}

// settleLog passes on what is held back, and returns the log's end. With seal,
// later output starts on a new line and can edit nothing before it.
func (s *Session) settleLog(seal bool) logstore.Pos {
	s.echo.flush()
	s.secrets.flush()
	if seal {
		return s.log.Load().Seal()
	}
	return s.log.Load().End()
}

const notePrefix = "[paddock: "

// withoutNotes keeps our own words from passing for the program's.
func withoutNotes(text []byte) []byte {
	if !bytes.Contains(text, []byte(notePrefix)) {
		return text
	}
	var rest []byte
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(line, []byte(notePrefix)) {
			rest = append(rest, line...)
		}
	}
	return rest
}

// note adds a line of Paddock's own to the log and the screen.
func (s *Session) note(format string, args ...any) {
	s.settleLog(true)
	line := fmt.Appendf(nil, notePrefix+format+"]\r\n", args...)
	s.toLog(logstore.Stderr, line)
	s.toScreen(line)
}
