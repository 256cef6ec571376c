package conversation

import (
	"bytes"
	"time"
)

// Output is the event of the REPL printing. The bytes may be split anywhere.
//
// It stops after a picture's mark, and returns the rest of the bytes. The caller passes those
// in again once it has stored the picture, so that no command ends before that.
func (c *Conversation) Output(now time.Time, data []byte) (rest []byte) {
	c.now = now
	return c.scanner.scan(data, c.unmarked, c.mark)
}

// unmarked takes the bytes between marks, and finds the end of a prompt that has no mark there.
func (c *Conversation) unmarked(data []byte) {
	if c.state.readsLine() || c.state.AwaitsCode() {
		if end, found := c.idle.findPromptEnd(data); found {
			c.text(data[:end])
			c.markPromptDrawn()
			data = data[end:]
		}
	}
	c.text(data)
}

// text decides by the state whether bytes go to the log, the viewers, both or neither.
func (c *Conversation) text(data []byte) {
	if len(data) == 0 || c.holdForSharedPrompt(data) {
		return
	}
	switch c.state {
	case Starting, Evaluating, Unwinding, RunningTyped:
		c.pass(Print, data)
	case Interrupting:
		c.pass(Print, data)
		c.watchForInterruptStop(data)
	case Echoing:
		_, output, echoed := bytes.Cut(data, []byte("\n"))
		c.pass(Show, data[:len(data)-len(output)])
		if echoed {
			c.enter(RunningTyped)
			c.text(output)
		}
	case Prompting:
		c.pass(Show, data)
		c.idle.addPrompt(data)
	case AtPrompt, Abandoning, Between:
		c.pass(Show, data)
		c.log(c.idle.add(data, c.lineInUse()))
	case Triggered, Doubted:
		c.textAfterTrigger(data)
	case Ended:
	}
}

// lineInUse reports whether what the REPL prints at its prompt may be an echo.
func (c *Conversation) lineInUse() bool { return c.state == Abandoning || c.keyboard.dirty() }

// textAfterTrigger keeps the trigger's echo from the viewers.
func (c *Conversation) textAfterTrigger(data []byte) {
	// Printable marks take up room on a screen, so code that begins by clearing the
	// screen can erase its start mark before the terminal has passed that on.
	if at := bytes.Index(data, []byte("\x1b[2J")); at >= 0 && c.scanner.printable() {
		c.text(data[:at])
		c.beginCode()
		c.text(append([]byte("\x1b[H"), data[at:]...))
		return
	}
	c.pass(Hide, data)
	c.log(c.idle.add(data, true))
}

func (c *Conversation) watchForInterruptStop(data []byte) {
	stop := []byte(c.options.InterruptStop)
	if len(stop) == 0 {
		return
	}
	tail := c.command.tail
	c.command.tail = append(tail[max(0, len(tail)-len(stop)):], data...)
	if bytes.Contains(c.command.tail, stop) {
		c.enter(Unwinding)
	}
}
