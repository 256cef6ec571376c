package reading

import (
	"fmt"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// Between returns the span of both streams between two positions. It is empty if
// from is the later one, as it is after a program has erased text.
func Between(from, to logstore.Pos) supervisor.Span {
	return supervisor.Span{From: earlier(from, to), To: to}
}

// OutputEnd returns where the output of a reply about c ends. What a REPL prints
// after a command belongs to another. With a nil c it is the end of the log.
func OutputEnd(s *supervisor.Session, log *logstore.Log, c *supervisor.Command) logstore.Pos {
	if c != nil && (s.Info().REPL || c.Info().Nested) {
		return c.Span().To
	}
	return log.End()
}

func earlier(a, b logstore.Pos) logstore.Pos {
	if b.Offset < a.Offset {
		return b
	}
	return a
}

func later(a, b logstore.Pos) logstore.Pos {
	if b.Offset > a.Offset {
		return b
	}
	return a
}

// streamNames has each stream's name in requests and replies.
var streamNames = [...]string{logstore.Both: "", logstore.Stdout: "stdout", logstore.Stderr: "stderr"}

// ParseStream returns the stream that a request names. An empty name means both.
func ParseStream(name string) (logstore.Stream, error) {
	for stream, known := range streamNames {
		if name == known {
			return logstore.Stream(stream), nil
		}
	}
	return 0, fmt.Errorf("stream is stdout or stderr, not %q", name)
}
