package supervisor

import (
	"io"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
)

// maxHistory is how many of a session's commands are remembered.
const maxHistory = 200

// A Command is one piece of work in a session: the program of a plain session,
// or one evaluation in a REPL. A command at a nested prompt runs within another.
type Command struct {
	session *Session
	from    logstore.Pos
	outer   *Command

	// Under Session.mu.
	info    CommandInfo
	to      logstore.Pos
	claimed bool
	prompt  func(line string) bool // see BeginAtPrompt
}

// CommandInfo describes a command.
type CommandInfo struct {
	Number int `json:"number"` // from 1
	// Text is the start of the command.
	Text string `json:"text"`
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

// Begin starts a command, whose output is what is printed from now on. It is for
// a Driver. History leaves out a command without text.
func (s *Session) Begin(text string, typed bool) *Command { return s.BeginAtPrompt(text, typed, nil) }

// BeginAtPrompt is Begin for a command whose end only a prompt will show. While
// prompt accepts the last line, the command is not said to wait for input.
func (s *Session) BeginAtPrompt(text string, typed bool, prompt func(line string) bool) *Command {
	c := &Command{session: s, from: s.settleLog(!typed || prompt == nil), prompt: prompt}
	c.info = CommandInfo{
		Number: 1, Text: clip(s.secrets.conceal(text)), Typed: typed,
		Started: time.Now(), Line: c.from.Line + 1, Status: Status{State: Running},
	}
	s.mu.Lock()
	c.outer = s.runningLocked()
	c.info.Nested = c.outer != nil
	if n := len(s.history); n > 0 {
		c.info.Number = s.history[n-1].info.Number + 1
	} else if text == "" {
		c.info.Number = 0 // so that the history starts at 1
	}
	if s.history = append(s.history, c); len(s.history) > maxHistory {
		// An outer command stays for as long as it runs.
		if i := slices.IndexFunc(s.history, func(c *Command) bool { return !c.running() }); i >= 0 {
			s.history = slices.Delete(s.history, i, i+1)
		}
	}
	_ = s.recordLocked(c) // the session matters more than its record
	s.mu.Unlock()
	if text != "" {
		s.Audit("command", text)
	}
	s.announce()
	return c
}

// Running reports whether c is a command that has not ended.
func (c *Command) Running() bool { return c != nil && c.Info().Ended.IsZero() }

func (c *Command) running() bool { return c.info.Ended.IsZero() }

// Outer returns the command within which this one runs, or nil.
func (c *Command) Outer() *Command { return c.outer }

// Claim keeps the command running through its session's end, until Finish. It
// reports false if the command has ended already.
func (c *Command) Claim() bool {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	c.claimed = c.running()
	return c.claimed
}

// Finish ends the command, unless it is nil or has ended. It is for a Driver.
func (c *Command) Finish(status Status) {
	if c != nil {
		s := c.session
		c.finish(status, s.settleLog(c.prompt == nil && s.Info().REPL && s.Live()))
	}
}

// FinishAtPrompt is Finish for a command whose output ends where prompt begins.
func (c *Command) FinishAtPrompt(status Status, prompt string) {
	end := c.session.settleLog(false)
	end.Offset = max(c.from.Offset, end.Offset-int64(len(prompt)))
	c.finish(status, end)
}

func (c *Command) finish(status Status, end logstore.Pos) {
	s := c.session
	s.mu.Lock()
	c.finishLocked(status, end)
	if s.life == nil && !s.renewing {
		s.journal.close()
	}
	s.mu.Unlock()
	s.announce()
}

func (c *Command) finishLocked(status Status, end logstore.Pos) {
	if c.running() {
		c.info.Status, c.info.Ended, c.to = status, time.Now(), end
		_ = c.session.recordLocked(c) // the session matters more than its record
	}
}

// Info describes the command as it is now.
func (c *Command) Info() CommandInfo {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	return c.info
}

// Span returns the part of the log that the command has printed so far.
func (c *Command) Span() Span {
	c.session.mu.Lock()
	running, to := c.running(), c.to
	c.session.mu.Unlock()
	if log := c.session.log.Load(); running && log != nil {
		to = log.End()
	}
	return Span{From: c.from, To: to}
}

// Output returns the clean text that the command has printed so far.
func (c *Command) Output() io.Reader { return c.session.reader(c.Span()) }

// Last returns the innermost running command, or else the one that ended last,
// or nil.
func (s *Session) Last() *Command {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.runningLocked(); c != nil || len(s.history) == 0 {
		return c
	}
	return slices.MaxFunc(s.history, func(a, b *Command) int { return a.info.Ended.Compare(b.info.Ended) })
}

// after returns the first command at the REPL's own prompt that followed c.
func (s *Session) after(c *Command) *Command {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, next := range s.history {
		if !next.info.Nested && (c == nil || next.info.Number > c.info.Number) {
			return next
		}
	}
	return nil
}

// Newest returns the command that began last, or nil. At a nested prompt that is
// not Last, which is the command that shows the prompt.
func (s *Session) Newest() *Command {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.history) == 0 {
		return nil
	}
	return s.history[len(s.history)-1]
}

func (s *Session) runningLocked() *Command {
	for _, c := range slices.Backward(s.history) {
		if c.running() {
			return c
		}
	}
	return nil
}

// History describes the session's latest commands, oldest first.
func (s *Session) History() []CommandInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]CommandInfo, 0, len(s.history))
	for _, c := range s.history {
		if c.info.Text != "" {
			list = append(list, c.info)
		}
	}
	return list
}
