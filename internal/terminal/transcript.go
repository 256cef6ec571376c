package terminal

import (
	"slices"
	"strings"
)

// Transcript returns what the screen shows as lines of text, without blank rows at either end.
// Lines that were printed one after another at the end, as a stack trace is, come whole, even
// if the screen has wrapped them or scrolled them away.
func (s *Screen) Transcript() string {
	s.mu.Lock()
	defer s.unlock()
	rows := s.catchUp().text()
	shown := strings.Join(rows, "\n")
	if printed := s.flowText(); !showsEveryLine(shown, printed) {
		characters := withoutSpaces(printed)
		drawn := slices.DeleteFunc(rows, func(row string) bool { return strings.Contains(characters, withoutSpaces(row)) })
		shown = strings.Join(append(drawn, printed), "\n")
	}
	shown = strings.Trim(shown, "\n")
	if shown == "" {
		return ""
	}
	return shown + "\n"
}

// flowText returns the clean text of what the ring holds from lastJump on.
func (s *Screen) flowText() string {
	var raw []byte
	for i := range s.ring {
		if c := &s.ring[i]; c.end() > s.lastJump {
			raw = append(raw, c.data[max(0, s.lastJump-c.pos):]...)
		}
	}
	return Clean(raw)
}

// showsEveryLine reports whether each finished line of printed is in shown, and each but the
// first begins a row. In raw mode a line begins below the end of the one before.
func showsEveryLine(shown, printed string) bool {
	start := ""
	for line := range strings.Lines(printed) {
		if strings.HasSuffix(line, "\n") && !strings.Contains(shown, start+strings.TrimRight(line, " \n")) {
			return false
		}
		start = "\n"
	}
	return true
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
