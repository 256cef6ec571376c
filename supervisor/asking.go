package supervisor

import (
	"strings"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
)

// quietPeriod is how long a program must have been silent before a line that
// looks like a prompt is believed, where the OS cannot say that it waits.
const quietPeriod = 150 * time.Millisecond

// Reading asks the OS whether the session waits for input, and makes sure that
// all it printed before it began to is in the log. It is Busy if anything was
// read or written meanwhile, such as the answer to a terminal query.
func (s *Session) Reading() platform.Input {
	l, r := s.lifecycle.current()
	before := s.activity.count.Load()
	if r == nil || !r.input.empty() {
		return platform.Input{}
	}
	input := r.tree.Input()
	if input.Waiting == platform.Busy {
		return input
	}
	if l.spec.Tap == nil { // A Tap may be holding the output up.
		r.tree.Sync()
	}
	if s.activity.count.Load() != before {
		return platform.Input{}
	}
	if input.Waiting == platform.Blocked {
		s.output.showPrompt()
	}
	return input
}

// asking reports whether the session waits for input. An event loop that merely
// listens does not, unless the screen shows a question.
func (s *Session) asking() (asking, hidden bool) {
	input := s.Reading()
	if input.Waiting != platform.Maybe {
		return input.Waiting == platform.Blocked, input.Hidden
	}
	if time.Since(s.LastActive()) < quietPeriod {
		return false, false
	}
	if asking, hidden, known := s.driverAsking(input.PID); known {
		return asking, asking && (hidden || input.Hidden)
	}
	if s.output.modes().AltScreen {
		return true, false
	}
	last := s.output.lastLine()
	// A prompt that was there before the last input has been answered.
	if last == "" || s.activity.silentSinceInput() {
		return false, false
	}
	if input.Hidden || looksLikePrompt(last) {
		return true, input.Hidden
	}
	return showsMenu(s.output.log.Load()), false
}

// Question returns the line with which the session's output ends, if that may be a
// question, and whether the session waits for the answer. Unlike the state Input, it leaves
// out a program that merely reads its input, as cat does. It asks the OS only if there is
// such a line.
func (s *Session) Question() (question string, waits bool) {
	log := s.output.log.Load()
	if log == nil || s.Tree() == nil || s.activity.silentSinceInput() {
		return "", false
	}
	question = lastQuestion(log)
	if question == "" {
		return "", false
	}
	return question, s.Status(nil).State == Input
}

// lastQuestion returns the log's last line if it reads like a question. More is asked of
// a finished line, since a prompt usually leaves the cursor behind it.
func lastQuestion(log *logstore.Log) string {
	last := log.LastLine()
	if strings.TrimSpace(last) != "" {
		if strings.HasSuffix(last, " ") || looksLikePrompt(last) || showsMenu(log) {
			return last
		}
		return ""
	}
	for line := range log.Lines(log.TailPos(1, Both), log.End(), Both) {
		last = strings.TrimSpace(string(line.Text))
	}
	for _, end := range []string{"?", "？", ":", "/n]", "/n)", "/no]", "/no)"} {
		if strings.HasSuffix(strings.ToLower(last), end) {
			return last
		}
	}
	return ""
}

// showsMenu looks for a menu's marker in the last lines, because a menu leaves the
// cursor below its question.
func showsMenu(log *logstore.Log) bool {
	const menuLines = 15
	for line := range log.Lines(log.TailPos(menuLines, Both), log.End(), Both) {
		if text := strings.TrimSpace(string(line.Text)); strings.HasPrefix(text, "❯ ") || strings.HasPrefix(text, "◆ ") {
			return true
		}
	}
	return false
}

// driverAsking is Driver.Asking, if the session has that.
func (s *Session) driverAsking(pid int) (asking, hidden, known bool) {
	if l := s.lifecycle.currentLife(); l != nil && l.spec.Driver != nil && l.spec.Driver.Asking != nil {
		return l.spec.Driver.Asking(pid)
	}
	return false, false, false
}

// Hidden reports whether what is typed now is read as a password is.
func (s *Session) Hidden() bool {
	_, hidden, _ := s.driverAsking(0)
	tree := s.Tree()
	return hidden || (tree != nil && tree.Hidden())
}

// looksLikePrompt judges an unfinished last line. A progress bar is one too, so
// a closing bracket or a percent sign counts only before a space.
func looksLikePrompt(line string) bool {
	trimmed := strings.TrimRight(line, " ")
	for _, end := range []string{":", "?", ">", "$", "❯", "»", "›", "：", "？", "/n]", "/N]", "/n)", "/N)", "/no)", "(END)"} {
		if strings.HasSuffix(trimmed, end) && !strings.HasSuffix(trimmed, "==>") {
			return true
		}
	}
	oneSpaceFollows := len(line) == len(trimmed)+1 && trimmed != ""
	if oneSpaceFollows && strings.ContainsAny(trimmed[len(trimmed)-1:], "#%])") {
		percentage := strings.HasSuffix(trimmed, "%") && strings.ContainsAny(trimmed[max(0, len(trimmed)-2):], "0123456789")
		return !percentage
	}
	return strings.HasPrefix(line, "? ") || strings.Contains(strings.ToLower(line), "press ")
}

// AsksForSecret reports whether the next line typed is a password. The prompt's
// words count too, because behind ssh our terminal's modes say nothing.
func (s *Session) AsksForSecret() bool {
	if s.Tree() == nil {
		return false
	}
	if s.Hidden() {
		return true
	}
	line := strings.ToLower(strings.TrimSpace(s.output.lastLine()))
	return strings.HasSuffix(line, ":") && (strings.Contains(line, "password") || strings.Contains(line, "passphrase")) &&
		(!s.Info().REPL || s.Last().Running())
}
