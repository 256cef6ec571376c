package supervisor

import (
	"bytes"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/terminal"
)

const (
	// transcriptPrompt stands for the REPL's own prompt, which is not recorded.
	transcriptPrompt = "\x1b[1;32m>\x1b[0m "
	// transcriptCodeBytes bounds the code in a transcript.
	transcriptCodeBytes = 256 << 10

	restartMark    = notePrefix + "restarted]\r\n"
	missingOutput  = notePrefix + "the start of this output is left out here]\r\n"
	missingEarlier = notePrefix + "the code of the commands above is no longer kept]\r\n"
)

// An insertion is what a transcript has at a command's start, and the log lacks.
type insertion struct {
	at     int64
	text   []byte
	resume int64 // is where the log goes on, which is after any echo of the code
}

// seedStart returns where the part of the log begins that a new screen shows.
func seedStart(log *logstore.Log, end Pos) int64 {
	if end.Offset == 0 {
		return 0
	}
	return max(log.LinePos(end.Line+1-seedLines).Offset, end.Offset-seedBytes)
}

// transcript returns a part of the log for a screen, with the code of a REPL's commands put
// back before their output. It begins later than from if there is too much code.
func (s *Session) transcript(log *logstore.Log, from, end int64) []byte {
	var insertions []insertion
	commands, size := s.Commands(), 0
	for i, c := range slices.Backward(commands) {
		span := c.Span()
		if span.From.Offset > end || (span.From.Offset < from && span.To.Offset <= from) {
			continue
		}
		next := c.insertion(log, span)
		if len(next.text) > 0 && span.From.Offset < from {
			next.text = append(next.text, missingOutput...)
		}
		if i == 0 && s.Info().REPL && s.HistoryIsCut() && span.From.Offset > from {
			next.text = append([]byte(missingEarlier), next.text...)
		}
		if len(next.text) > 0 {
			insertions = append(insertions, next)
		}
		size += len(next.text)
		if size > transcriptCodeBytes {
			from = max(from, span.From.Offset)
			break
		}
	}

	var shown []byte
	at := from
	for _, next := range slices.Backward(insertions) {
		if next.at > at {
			shown = append(shown, withReturns(log.Slice(at, next.at, Both))...)
		}
		if len(shown) > 0 && !bytes.HasSuffix(shown, []byte("\n")) {
			shown = append(shown, "\r\n"...)
		}
		shown = append(shown, next.text...)
		at = min(max(at, next.resume), end)
	}
	return s.output.sent.appendWithLog(shown, log, at, end)
}

func (c *Command) insertion(log *logstore.Log, span Span) insertion {
	info := c.Info()
	next := insertion{at: span.From.Offset, resume: span.From.Offset}
	if info.Follows == FollowsRestart && c.session.Info().REPL { // A reset has its line in the log.
		next.text = []byte(restartMark)
	}
	// Without a hook, the log has the end of a typed line's echo. A line that was typed ahead is
	// there whole, in the output of the command that was running.
	echoed := info.Typed && info.Status.Guessed
	if info.Text == "" || c.isProgram() || (echoed && info.Nested && span.From.Offset == span.To.Offset) {
		return next
	}
	code, whole := c.Code()
	if echoed {
		start := log.Slice(span.From.Offset, min(span.To.Offset, span.From.Offset+int64(len(code))+1), Both)
		if echo, _, ended := strings.Cut(string(start), "\n"); ended && strings.HasSuffix(code, echo) {
			next.resume += int64(len(echo)) + 1
		}
	}
	if !whole {
		code += "…"
	}
	next.text = slices.Concat(next.text, []byte(transcriptPrompt), terminal.AsTyped(code, "  "))
	return next
}
