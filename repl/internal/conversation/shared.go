package conversation

import "time"

// sharedPatience is how long a shared prompt must stand to be the REPL's own.
const sharedPatience = 200 * time.Millisecond

// A sharedPrompt is a prompt that appears while a command runs, in a REPL whose
// children print its marks too: cmd does, before each line of a batch file that
// has echo on. There the line follows at once, so the prompt is the end of the
// command only if nothing does.
type sharedPrompt struct {
	text    []byte
	drawnAt time.Time
}

func (p *sharedPrompt) isDrawn() bool { return !p.drawnAt.IsZero() }

// holdForSharedPrompt reports whether data is part of a shared prompt. If data
// follows one instead, that prompt was mere output, and is passed on.
func (c *Conversation) holdForSharedPrompt(data []byte) bool {
	prompt := c.command.shared
	if prompt == nil {
		return false
	}
	if !prompt.isDrawn() && len(prompt.text) < maxIdleText {
		prompt.text = append(prompt.text, data...)
		return true
	}
	c.command.shared = nil
	c.text(prompt.text)
	return false
}

// adoptSharedPrompt ends the command at a shared prompt that nothing has followed.
func (c *Conversation) adoptSharedPrompt() {
	text := c.command.shared.text
	c.beginPrompt()
	c.text(text)
	c.markPromptDrawn()
}
