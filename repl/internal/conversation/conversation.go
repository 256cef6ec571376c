// Package conversation is the state machine of the exchange with a REPL that has a
// hook: Paddock types a trigger, people type commands, and the hook prints marks
// around prompts and output. docs/presets.md defines the marks.
//
// A Conversation is in one State, and has a method for each event. It starts no
// process, reads no clock and does no I/O: the caller passes the time in, and takes
// the Actions that the events call for. It is not safe for concurrent use.
//
// Marks come from outside, so any may be lost or doubled, and each state says how it
// recovers (marks.go). An event that Paddock itself causes in the wrong state is a
// bug, and returns ErrImpossible.
package conversation

import (
	"errors"
	"fmt"
	"time"
)

// A State is where the REPL is in its loop of prompt, command and output.
type State string

// The states.
const (
	// Starting lasts until the first prompt, while the start-up files run.
	Starting State = "starting"
	// Prompting means that the REPL is drawing its prompt.
	Prompting State = "prompting"
	// AtPrompt means that the REPL reads a line, which somebody may have begun.
	AtPrompt State = "at the prompt"
	// Abandoning means that Paddock has given up the line, and awaits a new prompt.
	Abandoning State = "abandoning a line"
	// Triggered means that the trigger is typed, and the code has not started.
	Triggered State = "triggered"
	// Doubted means that a new prompt has come since the trigger, without the code.
	// Something that was typed ahead ran first, and may have swallowed the trigger.
	Doubted State = "doubting the trigger"
	// Evaluating means that Paddock's code runs.
	Evaluating State = "evaluating"
	// Interrupting means that the code has run out of time, and is being interrupted.
	Interrupting State = "interrupting"
	// Unwinding means that the code has taken the interrupt, and another would harm the REPL.
	Unwinding State = "unwinding"
	// Echoing means that Enter has started a typed command, whose echo is still to come.
	Echoing State = "echoing a typed command"
	// RunningTyped means that a command runs which somebody typed at the prompt.
	RunningTyped State = "running a typed command"
	// Between lasts from a command's end until the prompt begins.
	Between State = "between a command and the prompt"
	// Ended means that the REPL's process has gone.
	Ended State = "ended"
)

// RunsCode reports whether Paddock's code has started, and has not ended.
func (s State) RunsCode() bool { return s == Evaluating || s == Interrupting || s == Unwinding }

// AwaitsCode reports whether the trigger has been typed, and not acted on.
func (s State) AwaitsCode() bool { return s == Triggered || s == Doubted }

func (s State) runsCommand() bool { return s.RunsCode() || s == Echoing || s == RunningTyped }

func (s State) readsLine() bool { return s == Prompting || s == AtPrompt || s == Abandoning }

// ErrImpossible is wrapped by the error for an event that cannot happen in the
// present state. The state is then unchanged.
var ErrImpossible = errors.New("impossible event")

// Options say how a REPL's hook speaks.
type Options struct {
	// Opening and Closing are the two ends of a mark.
	Opening, Closing string
	// Trigger is the line that makes the hook run the code.
	Trigger string
	// InterruptStop is output which shows that code has taken an interrupt, or "".
	InterruptStop string
}

// A Conversation follows one process of a REPL from its start to its end.
type Conversation struct {
	options Options
	state   State
	entered time.Time // when the state began
	now     time.Time // the time of the event that is being handled
	actions []Action

	scanner  scanner
	hook     hookTraits
	keyboard keyboard
	idle     idleText
	pending  pendingCode    // used while the state AwaitsCode
	command  runningCommand // used while a command runs
}

// hookTraits are what a hook has shown of itself.
type hookTraits struct {
	pid int
	// enterStarts means that the hook cannot announce a typed command, so Enter does.
	enterStarts bool
	// marksDrawn means that the hook has said at least once that a prompt was drawn.
	marksDrawn bool
}

// A runningCommand is what is known of the command that runs now.
type runningCommand struct {
	question Question
	shared   *sharedPrompt
	tail     []byte // the latest output while Interrupting, to find InterruptStop in
}

// New returns the conversation with a REPL that is Starting.
func New(options Options) *Conversation {
	return &Conversation{
		options: options, state: Starting,
		scanner: scanner{opening: []byte(options.Opening), closing: []byte(options.Closing)},
	}
}

// State returns the present state.
func (c *Conversation) State() State { return c.state }

// PID returns the process id that the hook gave for the REPL, or 0.
func (c *Conversation) PID() int { return c.hook.pid }

func (c *Conversation) enter(state State) { c.state, c.entered = state, c.now }

func (c *Conversation) impossible(event string) error {
	return fmt.Errorf("%w: %s while %s", ErrImpossible, event, c.state)
}

// Exited is the event of the REPL's process going. It can happen in any state.
func (c *Conversation) Exited(now time.Time) {
	c.now = now
	if c.state == Ended {
		return
	}
	c.text(c.scanner.held)
	if c.state.AwaitsCode() && c.pending.unexplainedEnd {
		c.finishUnannouncedCode()
	}
	c.log(c.idle.flush())
	c.enter(Ended)
}

// promptPatience is how long a prompt may take to be drawn. One that goes to a
// redirected stderr is never seen.
const promptPatience = 250 * time.Millisecond

// Deadline returns when Tick is next due, or the zero time.
func (c *Conversation) Deadline() time.Time {
	if c.state == Prompting {
		return c.entered.Add(promptPatience)
	}
	if shared := c.command.shared; shared != nil && shared.isDrawn() && c.state.runsCommand() {
		return shared.drawnAt.Add(sharedPatience)
	}
	return time.Time{}
}

// Tick is the event of time passing. Before the Deadline it does nothing.
func (c *Conversation) Tick(now time.Time) {
	c.now = now
	deadline := c.Deadline()
	switch {
	case deadline.IsZero() || now.Before(deadline):
	case c.state == Prompting:
		if c.idle.exact {
			c.log(c.idle.beginPromptText()) // The prompt's text is yet to come.
		}
		c.awaitLine()
	default:
		c.adoptSharedPrompt()
	}
}
