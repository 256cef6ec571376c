package conversation

// An Action is something that the caller must do to the session.
type Action struct {
	Kind ActionKind
	// Data is the output of the four kinds that pass it on. It may be part of what
	// was given to Output.
	Data []byte
	// Text is the command of BeginTyped, the file of Picture, or the message of Refuse, Warn or Report.
	Text string
	// End is the outcome of Finish.
	End End
}

// An ActionKind says what an Action is.
type ActionKind uint8

// The kinds of Action.
const (
	// Print passes Data to the log and the viewers.
	Print ActionKind = iota
	// Log passes Data to the log alone.
	Log
	// Show passes Data to the viewers alone.
	Show
	// Hide shows nothing of Data, but lets the terminal answer its queries.
	Hide
	// BeginTyped starts the command Text, which somebody typed.
	BeginTyped
	// BeginCode starts the code for which the trigger was typed.
	BeginCode
	// Finish ends the command that began last, or the start-up.
	Finish
	// Refuse ends the start-up, since the hook cannot work after the user's start-up
	// files for the reason in Text.
	Refuse
	// Report tells of a mark that a hook which follows the protocol cannot have printed.
	Report
	// Picture stores and shows the file that Text names. It is the last action of its event.
	Picture
	// Warn tells of the error in Text, at which one of the user's start-up files stopped.
	Warn
)

// An End says how a command ended.
type End struct {
	// Guessed means that the end mark was lost, so that nothing more is known.
	Guessed bool
	// Unannounced means that the start mark was lost, so that it is not even certain
	// that what ended was the code.
	Unannounced bool
	// Exit is the exit status, if the hook gave one.
	Exit *int
	// Dir is the working directory, if the hook gave one.
	Dir string
}

// TakeActions returns, in order, the actions that the events since the last call
// have called for. They are valid until the next event.
func (c *Conversation) TakeActions() []Action {
	actions := c.actions
	c.actions = c.actions[:0]
	return actions
}

func (c *Conversation) act(action Action) { c.actions = append(c.actions, action) }

func (c *Conversation) pass(kind ActionKind, data []byte) {
	if len(data) > 0 {
		c.act(Action{Kind: kind, Data: data})
	}
}

func (c *Conversation) log(lines []byte) { c.pass(Log, lines) }
