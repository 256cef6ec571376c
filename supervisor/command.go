package supervisor

import (
	"io"
	"time"
)

// A Command is one piece of work in a session: the program of a plain session,
// or one evaluation in a REPL. A command at a nested prompt runs within another.
// Its methods may be called from any goroutine.
type Command struct {
	session *Session
	outer   *Command
	prompt  func(line string) bool // is the argument of BeginAtPrompt, or nil

	// The lock of the session's history guards the rest.
	info     CommandInfo
	span     Span // has no To while the command runs
	claimed  bool
	outlived bool             // it was claimed, and its tree has gone
	recorded *recordedCommand // is the latest line that was queued for the record

	firstWarning string // is the first that Session.Warn gave it
	warnings     int    // counts all of those
}

// CommandInfo describes a command.
type CommandInfo struct {
	Number int `json:"number"` // from 1
	// Text is the start of the command. Command.Code has more.
	Text string `json:"text"`
	// Bytes is the length of a command that Text does not hold whole, where that is known.
	Bytes int `json:"bytes,omitempty"`
	// Follows is set on the first command after the session has been started again.
	Follows Follows `json:"follows,omitempty"`
	// Typed means that it was typed at the prompt, rather than evaluated.
	Typed bool `json:"typed,omitempty"`
	// Nested means that it ran at a prompt that another command showed.
	Nested  bool      `json:"nested,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Line is where its output starts in the log, from 1.
	Line   int64  `json:"line"`
	Status Status `json:"status"`
}

// Follows says how a session was started again.
type Follows string

// A reset is a Restart within AsReset. A Restart policy counts as neither.
const (
	FollowsReset   Follows = "reset"
	FollowsRestart Follows = "restart"
)

// Begin starts a command, whose output is what is printed from now on. History
// leaves out a command without text. Begin waits for no file, so a Driver may call
// it from Output.
//
// Deprecated: It exists only for package repl.
func (s *Session) Begin(text string, typed bool) *Command { return s.BeginAtPrompt(text, typed, nil) }

// BeginAtPrompt is Begin for a command whose end only a prompt will show. While
// prompt accepts the last line, the command is not said to wait for input.
//
// Deprecated: It exists only for package repl.
func (s *Session) BeginAtPrompt(text string, typed bool, prompt func(line string) bool) *Command {
	_, _ = s.Log() // Only a loaded session has yet to open its log. Readers report a failure.
	from := s.output.settle(!typed || prompt == nil)
	c := &Command{session: s, prompt: prompt, span: Span{From: from}}
	code := s.Conceal(text)
	c.info = CommandInfo{
		Text: clip(code), Typed: typed,
		Started: time.Now(), Line: from.Line + 1, Status: Status{State: Running},
	}
	if text != "" {
		s.queueAudit("command", text) // Whoever sees the command must find this queued.
	}
	s.history.add(c, code)
	s.announce()
	return c
}

// Running reports whether c is a command that has not ended. It may be nil.
func (c *Command) Running() bool { return c != nil && c.Info().Ended.IsZero() }

func (c *Command) runningLocked() bool { return c.info.Ended.IsZero() }

// isProgram reports whether c is the program of a session that is no REPL.
func (c *Command) isProgram() bool { return !c.session.Info().REPL && !c.Info().Nested }

// Outer returns the command within which this one runs, or nil.
func (c *Command) Outer() *Command { return c.outer }

// Claim keeps the command running through its session's end, until Finish. It
// reports false if the command has ended already. The caller is about to end the command,
// so what that shows on the alternate screen is logged.
//
// Deprecated: It exists only for package repl.
func (c *Command) Claim() bool {
	c.session.history.mu.Lock()
	claimed := c.runningLocked()
	c.claimed = claimed
	c.session.history.mu.Unlock()
	if claimed {
		c.session.output.logAltScreen()
	}
	return claimed
}

func (c *Command) isClaimed() bool {
	c.session.history.mu.Lock()
	defer c.session.history.mu.Unlock()
	return c.claimed
}

// Finish ends the command, unless it is nil or has ended. It waits for no file, so
// a Driver may call it from Output.
//
// Deprecated: It exists only for package repl.
func (c *Command) Finish(status Status) {
	if c == nil {
		return
	}
	s := c.session
	seal := c.prompt == nil && s.Info().REPL && s.Live()
	if c.Running() {
		s.output.logAltScreen()
		if seal {
			s.output.leaveAltScreen()
		}
	}
	c.finish(status, s.output.settle(seal))
}

// FinishAtPrompt is Finish for a command whose output ends where prompt begins.
//
// Deprecated: It exists only for package repl.
func (c *Command) FinishAtPrompt(status Status, prompt string) {
	end := c.session.output.settle(false)
	end.Offset = max(c.Span().From.Offset, end.Offset-int64(len(prompt)))
	c.finish(status, end)
}

func (c *Command) finish(status Status, pos Pos) {
	status.Dir, status.Warning = c.session.Conceal(status.Dir), c.session.Conceal(status.Warning)
	c.session.history.finish(c, ending{status: status, time: time.Now(), pos: pos})
	c.session.announce()
}

// Info describes the command as it is now.
func (c *Command) Info() CommandInfo {
	c.session.history.mu.Lock()
	defer c.session.history.mu.Unlock()
	return c.info
}

// Span returns the part of the log that the command has printed so far. That holds
// also after the supervisor has been opened again. The span is empty if the log
// cannot be opened, for which Output gives the reason.
func (c *Command) Span() Span {
	log, err := c.session.Log()
	if err != nil {
		return Span{}
	}
	c.session.history.mu.Lock()
	span, running := c.span, c.runningLocked()
	c.session.history.mu.Unlock()
	if running {
		span.To = log.End()
	}
	return span
}

// Lines returns the numbers of the first and the last line that the command has printed so
// far, from 1. Both are 0 if it has printed nothing.
func (c *Command) Lines() (first, last int64) {
	span := c.Span()
	log, err := c.session.Log()
	if err != nil || span.To.Offset <= span.From.Offset {
		return 0, 0
	}
	first, last = span.From.Line+1, span.To.Line
	if log.LinePos(last+1).Offset < span.To.Offset {
		last++ // Its last line has no newline.
	}
	return first, max(first, last)
}

// Output returns the clean text that the command has printed so far.
func (c *Command) Output() io.Reader { return c.session.reader(c.Span()) }
