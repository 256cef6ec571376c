package conversation

import (
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

// pendingCode is the code for which the trigger has been typed.
type pendingCode struct {
	shown string
	// lineAnnounced means that the hook has announced a line, whose end is to come.
	lineAnnounced bool
	// unexplainedEnd means that the hook has marked an end without any start. It may
	// have been the code's, if its start mark was lost.
	unexplainedEnd bool
}

// Trigger is the event of Paddock typing the trigger, which NextStep must have
// allowed. Viewers are shown this text in its place.
func (c *Conversation) Trigger(now time.Time, shown string) error {
	c.now = now
	if step, _ := c.NextStep(now); step != Proceed {
		return c.impossible("typing the trigger")
	}
	c.log(c.idle.beforeTrigger())
	c.keyboard.unsettled = false
	c.pending = pendingCode{shown: shown}
	c.enter(Triggered)
	return nil
}

func (c *Conversation) beginCode() {
	c.log(c.idle.dropTrigger(c.options.Trigger))
	c.announceCode()
}

func (c *Conversation) announceCode() {
	c.pass(Show, terminal.AsTyped(c.pending.shown, c.idle.indent()))
	c.pending = pendingCode{}
	c.act(Action{Kind: BeginCode})
	c.enter(Evaluating)
}

// Withdraw is the event of Paddock giving up on the trigger, once it has emptied the
// code's file and passed on all output. If the code may have run nevertheless, it is
// begun and finished as a command, so that nobody takes it for code that never ran.
func (c *Conversation) Withdraw(now time.Time) error {
	c.now = now
	if !c.state.AwaitsCode() {
		return c.impossible("withdrawing the trigger")
	}
	if c.pending.unexplainedEnd {
		c.finishUnannouncedCode()
	}
	c.log(c.idle.dropTrigger(c.options.Trigger))
	c.pending = pendingCode{}
	// The REPL may yet read the trigger, and echo it.
	c.keyboard.typed(now, []byte(c.options.Trigger+"\r"), false)
	c.log(c.idle.abandon())
	c.enter(AtPrompt)
	return nil
}

func (c *Conversation) finishUnannouncedCode() {
	c.announceCode()
	c.log(c.idle.dropTrigger(c.options.Trigger))
	c.finish(End{Guessed: true, Unannounced: true})
}

// Expire is the event of the code running out of time.
func (c *Conversation) Expire(now time.Time) error {
	c.now = now
	if c.state != Evaluating {
		return c.impossible("a timeout")
	}
	c.enter(Interrupting)
	return nil
}

// Interrupt is the event of Paddock sending Ctrl-C to code that has expired. It may
// arrive after the code's end, so the next trigger waits for the prompt to settle.
func (c *Conversation) Interrupt(now time.Time) error {
	if c.state != Interrupting {
		return c.impossible("an interrupt")
	}
	c.keyboard.disturb(now)
	return nil
}
