package supervisor

import (
	"bytes"
	"slices"
	"strings"
)

// An Awaited is the kind of input that the end of a session's output asks for.
type Awaited int

// The kinds of input.
const (
	AwaitsUnknown Awaited = iota // The output does not say, or a full-screen program runs.
	AwaitsAnswer                 // a line, as at "Continue? [y/N]"
	AwaitsSecret                 // a password or the like
	AwaitsChoice                 // keys that move through a menu
	AwaitsCode                   // a line at what may be a REPL's prompt, as at "db> "
)

// A question is what the output asks, in its own words. The zero value is none.
type question struct {
	kind Awaited
	text string
}

// Awaits judges by the output alone. Status says whether the session really waits.
func (s *Session) Awaits() Awaited {
	if s.FullScreen() {
		return AwaitsUnknown
	}
	shown := s.shownQuestion()
	isLine := shown.kind == AwaitsAnswer || shown.kind == AwaitsUnknown
	if isLine && s.Hidden() {
		return AwaitsSecret
	}
	if shown.kind == AwaitsAnswer && namesASecret(shown.text) && !plainlyAsks(shown.text) {
		return AwaitsSecret
	}
	return shown.kind
}

// shownQuestion returns what the end of the output may be asking. Its kind is unknown
// if it is no more than an unfinished line, or one that ends in a colon.
func (s *Session) shownQuestion() question {
	last, lines := s.output.lastLine(), s.lastLines()
	if form := s.openForm(lines); form.kind != AwaitsUnknown {
		return form
	}
	if strings.TrimSpace(last) == "" {
		line := strings.TrimSpace(s.finishedLine(lines))
		switch {
		case readsAsQuestion(line):
			return question{AwaitsAnswer, line}
		case strings.HasSuffix(line, ":"), strings.HasSuffix(line, "?"):
			return question{AwaitsUnknown, line}
		}
		return question{}
	}
	switch {
	case isSelectPrompt(last):
		return question{AwaitsAnswer, last}
	case mayBeREPLPrompt(last):
		return question{AwaitsCode, last}
	case !looksLikePrompt(last) && !strings.HasSuffix(last, " "):
		return question{}
	case !hasLetter(last), last == "(END)", progress().MatchString(last) && !strings.Contains(last, "?"):
		return question{AwaitsUnknown, last}
	}
	return question{AwaitsAnswer, last}
}

// A shownLine is one of the last lines of the output.
type shownLine struct {
	text  string
	start Pos
}

// lastLines returns as much of the running command's output as a question or a menu may
// take up, without the blank lines at its end.
func (s *Session) lastLines() (lines []shownLine) {
	const mostLines, mostBytes = 40, 16 << 10
	log := s.output.log.Load()
	if log == nil {
		return nil
	}
	from, end := log.TailPos(mostLines, Both), log.End()
	if c := s.history.running(); c != nil && c.Span().From.Offset > from.Offset {
		from = c.Span().From
	}
	if end.Offset-from.Offset > mostBytes {
		from = log.TailPos(1, Both)
	}
	if end.Offset-from.Offset > mostBytes {
		return nil
	}
	for line := range log.Lines(from, end, Both) {
		lines = append(lines, shownLine{string(line.Text), line.Start})
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1].text) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// answered is how much of the output the latest input has dealt with.
type answered struct {
	offset int64 // is where the log ended
	line   int64 // is the first line after the input's echo, from 0
}

// noteAnswer keeps an answered question, which Enter makes a finished line, and the
// answer's echo from passing for a new question.
func (s *Session) noteAnswer(keys []byte, onTerminal bool) {
	log := s.output.log.Load()
	if log == nil {
		return
	}
	end := log.End()
	mark := answered{end.Offset, end.Line}
	if onTerminal && s.history.running() != nil { // A hook keeps the echo at its prompt out of the log.
		mark.line += int64(bytes.Count(keys, []byte("\r")) + bytes.Count(keys, []byte("\n")) - bytes.Count(keys, []byte("\r\n")))
	}
	s.answered.Store(&mark)
}

// finishedLine returns the last of the lines, or the one that heads a numbered list at
// their end. It is "" if an unfinished line follows, or input has.
func (s *Session) finishedLine(lines []shownLine) string {
	if strings.TrimSpace(s.output.lastLine()) != "" {
		return ""
	}
	for _, line := range slices.Backward(lines) {
		if numberedItem().MatchString(line.text) && !strings.HasSuffix(line.text, "?") {
			continue
		}
		mark := s.answered.Load()
		if mark == nil {
			return line.text
		}
		if line.start.Line < mark.line {
			return ""
		}
		return line.text[min(max(mark.offset-line.start.Offset, 0), int64(len(line.text))):]
	}
	return ""
}
