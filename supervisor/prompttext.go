package supervisor

import (
	"slices"
	"strings"
)

// PromptText returns what to show a person of a session in the state Input, on one line. Unlike
// Question it does not judge the wording. It is a form's heading, or else the last line of the
// output, after the lines that it needs to make sense: a numbered menu with its heading, or the
// line above a bare "> ". What has been answered is left out.
func (s *Session) PromptText() string {
	lines := s.lastLines()
	if len(lines) == 0 {
		return s.endOfHugeLine()
	}
	if form := s.openForm(lines); form.kind != AwaitsUnknown {
		return strings.TrimSpace(form.text)
	}
	unfinished := strings.TrimSpace(s.output.lastLine())
	if unfinished == "" && s.finishedLine(lines) == "" {
		return ""
	}
	mark := s.answered.Load()
	var texts []string
	for _, line := range lines {
		text := strings.TrimSpace(line.text)
		if text != "" && (mark == nil || line.start.Line >= mark.line) {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return unfinished
	}
	return strings.Join(texts[promptStart(texts):], "  ")
}

// promptStart returns the index of the first of the lines that belong with the last one.
func promptStart(lines []string) int {
	for i, line := range slices.Backward(lines) {
		followsMenu := i > 0 && i == len(lines)-1 && numberedItem().MatchString(lines[i-1])
		isBare := !hasLetter(offeredAnswers().ReplaceAllString(line, ""))
		if !followsMenu && !isBare && !numberedItem().MatchString(line) {
			return i
		}
	}
	return 0
}

// endOfHugeLine returns the end of the last line, where that is too long for lastLines.
func (s *Session) endOfHugeLine() string {
	const mostBytes = 1024
	log := s.output.log.Load()
	if log == nil {
		return ""
	}
	end := log.End().Offset
	from := max(0, end-mostBytes)
	if c := s.history.running(); c != nil {
		from = max(from, c.Span().From.Offset)
	}
	text := strings.TrimSpace(strings.ToValidUTF8(string(log.Slice(from, end, Both)), ""))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
