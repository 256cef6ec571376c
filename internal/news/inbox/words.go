package inbox

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paddock/paddock/internal/api"
)

const (
	// maxBytes bounds the phrases of one line, though the first is always given.
	maxBytes = 300
	// maxName is the longest name that is used in place of an id, and maxReason the most
	// that is given of a reason.
	maxName   = 100
	maxReason = 100
)

// A gravity orders news, the worst first.
type gravity int

const (
	gaveUp gravity = iota
	failed
	notStarted
	asking
	stopped
	restarted
	finished
)

// A phrase is one service's news in words. Of two that are equally grave, the earlier is
// more likely the cause of the other.
type phrase struct {
	text    string
	gravity gravity
	serial  uint64
}

func phraseOf(e *entry) phrase {
	var parts []string
	worst := finished
	if e.hasEvent() {
		text, gravity := eventWords(e.Status)
		parts, worst = append(parts, text), gravity
	}
	if e.hasQuestion() {
		parts, worst = append(parts, "asks for input"), min(worst, asking)
	}
	name := e.Name
	if name == "" || len(name) > maxName {
		name = cmp.Or(e.ID, clip(name, maxName))
	}
	return phrase{name + ": " + strings.Join(parts, ", "), worst, e.Serial}
}

// eventWords words the event that left a service with this status.
func eventWords(s api.Status) (string, gravity) {
	switch {
	case s.ID == "":
		return clip(s.Warning, maxReason), notStarted
	case s.State == api.Running && s.Restarts > 1:
		return fmt.Sprintf("restarted (%d restarts in all)", s.Restarts), restarted
	case s.State == api.Running:
		return "restarted", restarted
	}
	text, gravity := endWords(s)
	if s.Warning != "" {
		text += " (" + clip(s.Warning, maxReason) + ")"
	}
	if s.GaveUp {
		return fmt.Sprintf("%s, gave up after %d restarts", text, s.Restarts), gaveUp
	}
	return text, gravity
}

func endWords(s api.Status) (string, gravity) {
	switch {
	case s.State == api.Stopped:
		return s.State, stopped
	case s.State == api.Limit:
		return fmt.Sprintf("memory limit of %d MB", s.MemoryMB), failed
	case s.State != api.Done:
		return s.State, failed
	case s.Exit == nil:
		return "ended", failed
	case *s.Exit == 0:
		return "exit 0", finished
	case s.Signal != "":
		return fmt.Sprintf("exit %d (%s)", *s.Exit, s.Signal), failed
	}
	return fmt.Sprintf("exit %d", *s.Exit), failed
}

// clip cuts text to a number of bytes, between two characters.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// join takes at least one phrase.
func join(phrases []phrase) string {
	line := phrases[0].text
	for i, p := range phrases[1:] {
		if len(line)+len("; ")+len(p.text) > maxBytes {
			return fmt.Sprintf("%s; and %d more: see list", line, len(phrases)-1-i)
		}
		line += "; " + p.text
	}
	return line
}
