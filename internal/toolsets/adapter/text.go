package adapter

import (
	"fmt"
	"strings"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/render"
)

// MaxLabel is how many characters of a name or a command a reply repeats.
const MaxLabel = 400

// Clip keeps the first MaxLabel characters of text.
func Clip(text string) string {
	if runes := []rune(text); len(runes) > MaxLabel {
		return string(runes[:MaxLabel]) + "…"
	}
	return text
}

// Output returns a reply's output without its last newline. The notes on what is left
// out name the command line, because these clients lack Paddock's read tool.
func Output(reply api.Reply) string {
	text := render.Output(reply, func(o api.Omission) string { return fmt.Sprintf("paddock logs %s --from %d", reply.ID, o.Line) })
	return strings.TrimSuffix(text, "\n")
}

// JoinLines puts each part that says something on lines of its own.
func JoinLines(parts ...string) string {
	var lines []string
	for _, part := range parts {
		if part != "" {
			lines = append(lines, strings.TrimSuffix(part, "\n"))
		}
	}
	return strings.Join(lines, "\n")
}

// Aftermath tells in words what a status says besides the command's own end.
func Aftermath(status api.Status) string {
	var notes []string
	if status.Restarted {
		notes = append(notes, "[The session was restarted, so its earlier variables are gone.]")
	}
	if status.State == api.Exited || status.State == api.Stopped || status.State == api.Lost {
		notes = append(notes, fmt.Sprintf("[The session has ended (%s). The next call starts it afresh.]", Outcome(status)))
	}
	if status.Survivors != nil {
		notes = append(notes, fmt.Sprintf("[These processes could not be ended: %v]", status.Survivors))
	}
	if status.Warning != "" {
		notes = append(notes, "["+status.Warning+"]")
	}
	return JoinLines(notes...)
}

// Outcome words how a command or a session has ended.
func Outcome(status api.Status) string {
	if status.Exit != nil {
		return fmt.Sprintf("exit code %d", *status.Exit)
	}
	return status.State
}
