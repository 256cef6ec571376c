package conversation

import "time"

// retryTime is how long a new prompt may take before Paddock asks for one, or asks again.
const retryTime = time.Second

// A Step is what has to happen next for the trigger to be typed on an empty line.
type Step uint8

// The steps.
const (
	// Proceed means that the trigger may be typed now.
	Proceed Step = iota
	// Yield means that a command runs, or that the REPL has ended.
	Yield
	// AwaitPrompt means that a prompt is on its way.
	AwaitPrompt
	// AwaitTypist means that somebody has typed lately, and may go on.
	AwaitTypist
	// InspectLine asks for the event LineRead, once the REPL has read all its input.
	InspectLine
	// AbandonLine asks for the event Abandon, once the REPL has read all its input.
	// Input that it has not read would survive, and land on the new line.
	AbandonLine
)

// NextStep says what stands between now and the trigger. The two steps that await
// something come with the time after which to ask again, if the state stays the same.
func (c *Conversation) NextStep(now time.Time) (step Step, wait time.Duration) {
	switch c.state {
	case Prompting:
		return AwaitPrompt, promptPatience
	case Between, Abandoning:
		if wait := c.entered.Add(retryTime).Sub(now); wait > 0 {
			return AwaitPrompt, wait
		}
		return AbandonLine, 0 // The prompt's marks were lost, or the REPL ignored the request.
	case AtPrompt:
		return c.keyboard.nextStep(now, &c.idle)
	default:
		return Yield, 0
	}
}

// LineRead is the event of the REPL having read all its input. Whatever then stands
// after the prompt counts as a half-typed line.
func (c *Conversation) LineRead() error {
	if c.state != AtPrompt {
		return c.impossible("inspecting the line")
	}
	c.keyboard.strayAnswer = false
	c.keyboard.unfinished = c.keyboard.unfinished || c.idle.hasEcho()
	return nil
}

// Abandon is the event of Paddock asking the REPL for a new prompt, by Ctrl-C or the
// preset's keys. That also leaves a continuation or a search, and a half-typed line
// stays on the screen for its author.
func (c *Conversation) Abandon(now time.Time) error {
	c.now = now
	if c.state != AtPrompt && c.state != Abandoning && c.state != Between {
		return c.impossible("abandoning the line")
	}
	c.log(c.idle.abandon())
	c.keyboard = keyboard{}
	c.keyboard.disturb(now)
	c.enter(Abandoning)
	return nil
}
