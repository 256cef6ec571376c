package supervisor

import (
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
)

// quietPeriod is how long a program must have been silent before a line that
// looks like a prompt is believed, where the OS cannot say that it waits.
const quietPeriod = 150 * time.Millisecond

// ignoredKeyPeriod is how long a form may take to show that it has taken a key.
const ignoredKeyPeriod = time.Second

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
	// A prompt that was there before the last input has been answered. But a form
	// is drawn anew when it is answered, so one that stays has ignored the key.
	if s.activity.silentSinceInput() {
		return time.Since(s.LastActive()) >= ignoredKeyPeriod && s.openForm(s.lastLines()).kind != AwaitsUnknown, false
	}
	if last := s.output.lastLine(); last != "" && (input.Hidden || looksLikePrompt(last)) {
		return true, input.Hidden
	}
	lines := s.lastLines()
	if s.openForm(lines).kind != AwaitsUnknown {
		return true, false
	}
	line := s.finishedLine(lines)
	asking = readsAsQuestion(line) && (plainlyAsks(line) || input.Hidden || !s.serves())
	return asking, asking && input.Hidden
}

// serves reports whether the session listens on a port. A server's log may end in anything.
func (s *Session) serves() bool {
	tree := s.Tree()
	return tree != nil && len(tree.Ports()) > 0
}

// Question returns the line with which the session's output ends, if that may be a
// question, and whether the session waits for the answer. Unlike the state Input, it leaves
// out a program that merely reads its input, as cat does. It asks the OS only if there is
// such a line.
func (s *Session) Question() (question string, waits bool) {
	if s.Tree() == nil || s.activity.silentSinceInput() {
		return "", false
	}
	question = s.shownQuestion().text
	if question == "" {
		return "", false
	}
	return question, s.Status(nil).State == Input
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
	if !strings.HasSuffix(line, ":") {
		return false
	}
	line = aboutASecret().ReplaceAllString(line, "")
	return (strings.Contains(line, "password") || strings.Contains(line, "passphrase")) &&
		(!s.Info().REPL || s.Last().Running())
}
