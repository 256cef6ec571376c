package supervisor

import (
	"io"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/problem"
)

// A Pos is a place in a session's clean text. Its field Offset counts the bytes
// before that place, and its field Line the newlines. The zero Pos is the start.
// Others come from Command.Span and from Line.End.
type Pos = logstore.Pos

// A Stream selects output by where it came from.
type Stream = logstore.Stream

// The streams. All that a program prints on a terminal is Stdout.
const (
	Both   Stream = logstore.Both
	Stdout Stream = logstore.Stdout
	Stderr Stream = logstore.Stderr
)

// A Span is the part of a session's log from From up to To. The zero Stream is Both.
type Span struct {
	From, To Pos
	Stream   Stream
}

// Log returns the session's log, which it opens if need be. The type is internal to
// Paddock, and other programs are better served by Output and Follow.
func (s *Session) Log() (*logstore.Log, error) {
	return s.output.openLog(func() (*logstore.Log, error) {
		log, err := logstore.Open(s.dir, s.logOptions())
		if err != nil {
			return nil, problem.Errorf("cannot open the log of session %s: %w", problem.Session(s.id), err)
		}
		s.history.locate(log)
		return log, nil
	})
}

func (s *Session) logOptions() logstore.Options {
	return logstore.Options{
		MaxBytes: s.sup.limits.Load().LogBytes, Rows: defaultRows, Grew: s.addDiskUse,
		Guard: func(work func()) { s.output.guard.run(work) },
	}
}

// Output returns the clean text of the whole log as it is now.
func (s *Session) Output() io.Reader {
	log, err := s.Log()
	if err != nil {
		return failingReader{err}
	}
	return s.reader(Span{To: log.End()})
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
