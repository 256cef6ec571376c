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
	r := s.current()
	before := s.activity.Load()
	if r == nil || !r.input.empty() {
		return platform.Input{}
	}
	input := r.tree.Input()
	if input.Waiting == platform.Busy {
		return input
	}
	if l := s.currentLife(); l != nil && l.spec.Tap == nil { // a Tap may be holding the output up
		r.tree.Sync()
	}
	if s.activity.Load() != before {
		return platform.Input{}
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
	if screen := s.screen.Load(); screen != nil && screen.Modes().AltScreen {
		return true, false
	}
	log := s.log.Load()
	last := log.LastLine()
	// A prompt that was there before the last input has been answered.
	if last == "" || s.lastRead.Load() < s.lastSent.Load() {
		return false, false
	}
	if input.Hidden || looksLikePrompt(last) {
		return true, input.Hidden
	}
	// A menu leaves the cursor below its question.
	const menuLines = 15
	for line := range log.Lines(log.TailPos(menuLines, logstore.Both), log.End(), logstore.Both) {
		if text := strings.TrimSpace(string(line.Text)); strings.HasPrefix(text, "❯ ") || strings.HasPrefix(text, "◆ ") {
			return true, false
		}
	}
	return false, false
}

func (s *Session) driverAsking(pid int) (asking, hidden, known bool) {
	if l := s.currentLife(); l != nil && l.spec.Driver != nil && l.spec.Driver.Asking != nil {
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
	spaced := len(line) == len(trimmed)+1 && trimmed != ""
	if spaced && strings.ContainsAny(trimmed[len(trimmed)-1:], "#%])") {
		return !strings.ContainsAny(trimmed[max(0, len(trimmed)-2):], "0123456789") || !strings.HasSuffix(trimmed, "%")
	}
	return strings.HasPrefix(line, "? ") || strings.Contains(strings.ToLower(line), "press ")
}
