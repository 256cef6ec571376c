package agentrepl

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// An excerpt keeps the two ends of a text of any length. A copy is a snapshot, which later
// writes do not change.
type excerpt struct {
	// limit is how many characters String gives.
	limit int
	// head and tail each have the bytes for that many characters, and may overlap.
	head, tail []byte
	characters int
}

func (e *excerpt) Write(data []byte) (int, error) {
	room := e.limit * utf8.UTFMax
	e.head = append(e.head, data[:min(len(data), room-len(e.head))]...)
	e.tail = append(e.tail, data...)
	e.tail = e.tail[max(0, len(e.tail)-room):]
	for _, b := range data {
		if utf8.RuneStart(b) {
			e.characters++
		}
	}
	return len(data), nil
}

func (e excerpt) isCut() bool { return e.characters > e.limit }

// String gives the text, or if that is too long, three fifths of the limit from its start and the rest from its end.
func (e excerpt) String() string {
	if !e.isCut() {
		return string(e.head)
	}
	fromHead := e.limit * 3 / 5
	head, tail := bytes.Runes(e.head), bytes.Runes(e.tail)
	return fmt.Sprintf("%s\n\n... [%d characters truncated] ...\n\n%s",
		string(head[:fromHead]), e.characters-e.limit, string(tail[len(tail)-(e.limit-fromHead):]))
}

// shorten cuts text as an excerpt does.
func shorten(text string, limit int) string {
	e := excerpt{limit: limit}
	_, _ = e.Write([]byte(text)) // It cannot fail.
	return e.String()
}

// outcomeStart begins what worker.jl shows after an operation, following a newline of its own.
const outcomeStart = "\n=> "

// A terminalOutput is what a call has put on the terminal.
type terminalOutput struct {
	all excerpt
	// beforeOutcome is all as it was before the last outcomeStart.
	beforeOutcome excerpt
	// beforeNewline is all as it was before the last newline, and matched is how many bytes
	// of outcomeStart have come since then, or 0 if something else has.
	beforeNewline excerpt
	matched       int
}

func newTerminalOutput(limit int) *terminalOutput {
	empty := excerpt{limit: limit}
	return &terminalOutput{all: empty, beforeOutcome: empty, beforeNewline: empty, matched: 1}
}

func (t *terminalOutput) add(data []byte) {
	for len(data) > 0 {
		size := 1
		switch {
		case data[0] == '\n':
			t.beforeNewline, t.matched = t.all, 1
		case t.matched > 0 && data[0] == outcomeStart[t.matched]:
			t.matched++
			if t.matched == len(outcomeStart) {
				t.beforeOutcome, t.matched = t.beforeNewline, 0
			}
		default:
			t.matched = 0
			line, _, _ := bytes.Cut(data, []byte("\n"))
			size = len(line)
		}
		_, _ = t.all.Write(data[:size]) // It cannot fail.
		data = data[size:]
	}
}

var (
	frameStart  = regexp.MustCompile(`^ *\[\d+\] `)
	frameDetail = regexp.MustCompile(`^(?: +@ |--- the )`)
)

// firstFrames keeps so many frames of each stack trace in an error, and counts the others. A
// failed task's error has a second trace, after the message that matters.
func firstFrames(problem string, most int) string {
	var kept []string
	inTrace, frames := false, 0
	endTrace := func() {
		if frames > most {
			kept = append(kept, fmt.Sprintf("  ... (%d more frames truncated)", frames-most))
		}
		frames = 0
	}
	for line := range strings.SplitSeq(problem, "\n") {
		if inTrace && frameStart.MatchString(line) {
			frames++
		} else if !frameDetail.MatchString(line) {
			endTrace()
			inTrace = strings.TrimSpace(line) == "Stacktrace:"
		}
		if frames <= most {
			kept = append(kept, line)
		}
	}
	endTrace()
	return strings.Join(kept, "\n")
}
