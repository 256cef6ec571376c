package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// mark handles one message of the hook. A kind that is not known is ignored, so that
// a hook written for a later release still works.
func (c *Conversation) mark(message string) {
	if c.state == Ended {
		return
	}
	kind, rest, _ := strings.Cut(message, ";")
	switch kind {
	case "H":
		c.markHello(rest)
	case "A":
		c.markPrompt(rest == "shared")
	case "B":
		c.markPromptText(rest)
	case "P":
		c.markPromptDrawn()
	case "X":
		c.markRefusal(rest)
	case "W":
		c.markStartUpError(rest)
	case "I":
		c.markInput(rest)
	case "S":
		c.markTypedStart(rest)
	case "T":
		c.markCodeStart()
	case "Q":
		c.markQuestion(rest)
	case "E":
		c.markEnd(rest)
	case "F":
		c.markPicture(rest)
	}
}

func (c *Conversation) report(kind string) {
	c.act(Action{Kind: Report, Text: fmt.Sprintf("the hook printed mark %s while %s", kind, c.state)})
}

func (c *Conversation) markHello(fields string) {
	if c.state != Starting {
		c.report("H")
		return
	}
	pid, option, _ := strings.Cut(fields, ";")
	c.hook.pid, _ = strconv.Atoi(pid) // Without one, the session's own program is the REPL.
	c.hook.enterStarts = option == "enter"
}

func (c *Conversation) markRefusal(reason string) {
	if c.state != Starting {
		c.report("X")
		return
	}
	c.act(Action{Kind: Refuse, Text: reason})
}

func (c *Conversation) markStartUpError(message string) {
	if c.state != Starting {
		c.report("W")
		return
	}
	c.act(Action{Kind: Warn, Text: message})
}

// maxInput bounds the text of one typed command.
const maxInput = 1 << 20

// markInput gathers the text of the typed command that is about to start.
func (c *Conversation) markInput(piece string) {
	if !c.state.runsCommand() && len(c.idle.input) < maxInput {
		c.idle.input = append(c.idle.input, piece...)
	}
}

// inputEscapes undoes the few escapes that keep control characters out of an I mark.
var inputEscapes = strings.NewReplacer("%0A", "\n", "%09", "\t", "%25", "%")

func (c *Conversation) markPrompt(shared bool) {
	switch {
	case shared && c.state.runsCommand():
		c.command.shared = &sharedPrompt{} // This replaces one that Ctrl-C cut short.
	case c.state.AwaitsCode():
		c.enter(Doubted)
	default:
		c.beginPrompt()
	}
}

func (c *Conversation) beginPrompt() {
	switch {
	case c.state == Starting || c.state.runsCommand():
		// The start-up has no end mark. A command's was lost, to Ctrl-C at the wrong
		// moment or to code that damaged the hook.
		c.finish(End{Guessed: true})
	case c.state == Prompting || c.state == AtPrompt:
		// A theme that wraps the hook can announce one prompt twice. Only a prompt that
		// follows a drawn one shows that the REPL has taken a line, which was empty.
		if c.idle.drawn || !c.hook.marksDrawn {
			c.keyboard.take(1)
		}
	}
	c.keyboard.sincePrompt = false
	lines := c.idle.flush()
	if c.state == Between {
		lines = c.keyboard.withoutEarlyEcho(lines)
	}
	c.log(lines)
	c.enter(Prompting)
}

// markPromptText may be given the prompt's text, whose end then stands for mark P.
func (c *Conversation) markPromptText(text string) {
	if c.state == Between {
		c.beginPrompt() // The prompt's first mark was lost.
	}
	switch c.state {
	case Prompting:
		c.log(c.keyboard.withoutEarlyEcho(c.idle.beginPromptText()))
	case AtPrompt, Triggered, Doubted:
		c.idle.redrawing = !c.lineInUse()
	default:
		return // A child that has inherited the prompt prints its marks too.
	}
	c.idle.undrawn = text
}

func (c *Conversation) markPromptDrawn() {
	if c.state == Between {
		c.beginPrompt() // The prompt's first mark was lost.
	}
	c.hook.marksDrawn = true
	c.idle.drawn, c.idle.redrawing = true, false
	switch {
	case c.command.shared != nil:
		c.command.shared.drawnAt = c.now
	case c.state == Prompting:
		c.awaitLine()
	}
}

func (c *Conversation) awaitLine() {
	c.keyboard.promptAt = c.now
	c.enter(AtPrompt)
}

func (c *Conversation) markTypedStart(text string) {
	if len(c.idle.input) > 0 {
		text, c.idle.input = inputEscapes.Replace(string(c.idle.input)), nil
	}
	switch {
	case c.state.AwaitsCode():
		// This is the trigger's own line in a hook that announces every line, or a line
		// that was typed ahead of it.
		c.pending.lineAnnounced = true
	case c.state.readsLine() || c.state == Between:
		c.beginTyped(text, "", RunningTyped)
	}
}

// beginTyped starts a command that somebody typed. Its text is best known from the hook,
// then from plain keys, and last from the echo, which a line editor scrambles where it
// wraps. Unechoed is the end of the line, if the terminal has yet to show that.
func (c *Conversation) beginTyped(text, unechoed string, next State) {
	echo := c.idle.takeEcho() + unechoed
	keys, exact, _ := c.keyboard.line.TakeEntered()
	if text == "" && exact && !strings.Contains(keys, "\n") {
		text = keys
	}
	text = strings.TrimSpace(cmp.Or(text, echo))
	if exact && closesWithEmptyLine(keys, text) {
		c.keyboard.take(1)
	}
	switch {
	case c.keyboard.secret:
		text = "[secret]"
	case text == "":
		text = "(typed)"
	}
	c.keyboard.take(1 + strings.Count(text, "\n"))
	c.act(Action{Kind: BeginTyped, Text: text})
	c.enter(next)
}

// closesWithEmptyLine reports whether the entered lines are those of a block, and then the
// empty line that ended it, which the block's text leaves out.
func closesWithEmptyLine(entered, block string) bool {
	breaks := strings.Count(block, "\n")
	return breaks > 0 && strings.HasSuffix(entered, "\n") && strings.Count(entered, "\n") == breaks+1 &&
		slices.Equal(strings.Fields(entered), strings.Fields(block))
}

func (c *Conversation) markCodeStart() {
	if !c.state.AwaitsCode() {
		c.report("T")
		return
	}
	c.beginCode()
}

// markPicture holds in every state, since a background thread can draw as it can print.
func (c *Conversation) markPicture(name string) {
	c.act(Action{Kind: Picture, Text: name})
	c.scanner.pausing = true
}

func (c *Conversation) markEnd(fields string) {
	switch {
	case c.state.runsCommand():
		status, dir, _ := strings.Cut(fields, ";")
		end := End{Dir: dir}
		if exit, err := strconv.Atoi(status); err == nil {
			end.Exit = &exit
		}
		c.finish(end)
	case c.state.AwaitsCode():
		c.pending.unexplainedEnd = c.pending.unexplainedEnd || !c.pending.lineAnnounced
		c.pending.lineAnnounced = false
	default:
		// Some hooks cannot tell an empty line from a command, and mark its end too.
	}
}

func (c *Conversation) finish(end End) {
	c.act(Action{Kind: Finish, End: end})
	c.command = runningCommand{}
	c.enter(Between)
}

// A Question is what a hook has said of the running command's interest in input.
type Question uint8

// The questions.
const (
	// Unsaid means that the hook has said nothing, or that it cannot tell.
	Unsaid Question = iota
	// NotAsking means that the command does not wait for input.
	NotAsking
	// Asking means that the command waits for input.
	Asking
	// AskingHidden means that the command waits for a password.
	AskingHidden
)

func (c *Conversation) markQuestion(answer string) {
	if c.state.runsCommand() {
		c.command.question = map[string]Question{"no": NotAsking, "yes": Asking, "hidden": AskingHidden}[answer]
	}
}

// Question returns what the hook has said of the running command, and whether one runs.
func (c *Conversation) Question() (question Question, running bool) {
	return c.command.question, c.state.runsCommand()
}
