package supervisor

import (
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/logstore"
)

// maxHistory is how many of a session's commands are remembered.
const maxHistory = 200

// A history holds a session's latest commands, and queues each change to them for
// the record. Its lock also guards the commands, and is never held during file I/O.
type history struct {
	journal   *journal
	codeFiles writeQueue[codeFile]

	mu       sync.Mutex
	commands []*Command // oldest first
	follows  Follows    // is for the next command
}

// markStart says that the session starts again. It reports false if there is no earlier
// command to set the next apart from, as when a REPL's first start is repeated.
func (h *history) markStart(follows Follows) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.follows = ""
	if follows == FollowsReset || slices.ContainsFunc(h.commands, func(c *Command) bool { return c.info.Text != "" }) {
		h.follows = follows
	}
	return h.follows != ""
}

// add numbers a new command, and nests it in the one that is running, if any. Code is
// its whole text, without secrets.
func (h *history) add(c *Command, code string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if outer := h.runningLocked(); outer != nil && !outer.outlived {
		c.outer = outer
	}
	c.info.Nested = c.outer != nil
	switch n := len(h.commands); {
	case n > 0:
		c.info.Number = h.commands[n-1].info.Number + 1
	case c.info.Text != "":
		c.info.Number = 1
	default:
		c.info.Number = 0 // History leaves it out, and should still start at 1.
	}
	c.info.Follows, h.follows = h.follows, ""
	if len(code) > maxText {
		c.info.Bytes = len(code)
		h.codeFiles.add(codeFile{c.info.Number, code[:min(len(code), maxCode)]})
	}
	h.commands = append(h.commands, c)
	if len(h.commands) > maxHistory {
		// An outer command stays for as long as it runs.
		if i := slices.IndexFunc(h.commands, func(c *Command) bool { return !c.runningLocked() }); i >= 0 {
			if old := h.commands[i].info; old.Bytes > 0 {
				h.codeFiles.add(codeFile{number: old.Number})
			}
			h.commands = slices.Delete(h.commands, i, i+1)
		}
	}
	h.recordLocked(c, &recordedCommand{CommandInfo: c.info, From: newRecordedPos(c.span.From)})
}

func (h *history) recordLocked(c *Command, recorded *recordedCommand) {
	c.recorded = recorded
	h.journal.add(recordLine{Command: recorded})
}

// recordEndLocked queues the line for c's end, without ending c.
func (h *history) recordEndLocked(c *Command, end ending) {
	info := c.info
	info.Status, info.Ended = end.status, end.time
	info.Status.Warning = joinWarnings(end.status.Warning, c.info.Status.Warning)
	h.recordLocked(c, &recordedCommand{CommandInfo: info, From: c.recorded.From, To: newRecordedPos(end.pos)})
}

// finish ends c, unless it has ended.
func (h *history) finish(c *Command, end ending) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if c.runningLocked() {
		h.recordEndLocked(c, end)
		c.info, c.span.To = c.recorded.CommandInfo, end.pos
	}
}

// recordEnd queues the lines for what finishUnclaimed is about to do.
func (h *history) recordEnd(end ending) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.commands {
		if c.runningLocked() && !c.claimed {
			h.recordEndLocked(c, end)
		}
	}
}

// finishUnclaimed ends the commands that end with their session.
func (h *history) finishUnclaimed(end ending) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.commands {
		if !c.runningLocked() || c.claimed {
			c.outlived = c.claimed
			continue
		}
		if !c.recorded.Ended.Equal(end.time) { // It has begun since recordEnd.
			h.recordEndLocked(c, end)
		}
		c.info, c.span.To = c.recorded.CommandInfo, end.pos
	}
}

// warnRunning gives the running commands a warning, which stays whoever ends them.
func (h *history) warnRunning(warning string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.commands {
		if c.runningLocked() {
			c.info.Status.Warning = warning
		}
	}
}

// restore takes the commands from a record. They have no spans until locate.
func (h *history) restore(s *Session, commands []recordedCommand) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, recorded := range commands {
		h.commands = append(h.commands, &Command{session: s, info: recorded.CommandInfo, recorded: &recorded})
	}
}

// markLost ends the restored commands that were running when their supervisor died.
func (h *history) markLost(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.commands {
		if c.runningLocked() {
			c.info.Status, c.info.Ended = Status{State: Lost}, now
			h.recordLocked(c, &recordedCommand{CommandInfo: c.info, From: c.recorded.From})
		}
	}
}

// locate gives the restored commands their spans, in a log that has just been
// opened. No command can begin before that, so the list is the same throughout.
func (h *history) locate(log *logstore.Log) {
	spans := locateCommands(h.recorded(), log)
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, span := range spans {
		h.commands[i].span = span
	}
}

// recorded returns the latest line of the record for each command.
func (h *history) recorded() []*recordedCommand {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := make([]*recordedCommand, len(h.commands))
	for i, c := range h.commands {
		list[i] = c.recorded
	}
	return list
}

// running returns the innermost running command, or nil.
func (h *history) running() *Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.runningLocked()
}

func (h *history) runningLocked() *Command {
	for _, c := range slices.Backward(h.commands) {
		if c.runningLocked() {
			return c
		}
	}
	return nil
}

// after returns the first command at the REPL's own prompt that followed c, or nil.
func (h *history) after(c *Command) *Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, next := range h.commands {
		if !next.info.Nested && (c == nil || next.info.Number > c.info.Number) {
			return next
		}
	}
	return nil
}

func (h *history) last() *Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	if c := h.runningLocked(); c != nil || len(h.commands) == 0 {
		return c
	}
	return slices.MaxFunc(h.commands, func(a, b *Command) int { return a.info.Ended.Compare(b.info.Ended) })
}

func (h *history) newest() *Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.commands) == 0 {
		return nil
	}
	return h.commands[len(h.commands)-1]
}

func (h *history) describe() []CommandInfo {
	h.mu.Lock()
	defer h.mu.Unlock()
	list := make([]CommandInfo, 0, len(h.commands))
	for _, c := range h.commands {
		if c.info.Text != "" {
			list = append(list, c.info)
		}
	}
	return list
}

// Last returns the innermost running command, or else the one that ended last,
// or nil.
func (s *Session) Last() *Command { return s.history.last() }

// Newest returns the command that began last, or nil. At a nested prompt that is
// not Last, which is the command that shows the prompt.
func (s *Session) Newest() *Command { return s.history.newest() }

// History describes the session's latest commands, oldest first.
func (s *Session) History() []CommandInfo { return s.history.describe() }

// Commands returns the session's latest commands, oldest first. Unlike History it includes
// those without text, such as a REPL's start-up.
func (s *Session) Commands() []*Command {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	return slices.Clone(s.history.commands)
}

// HistoryIsCut reports whether the session has had commands that it no longer remembers.
func (s *Session) HistoryIsCut() bool {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	n := len(s.history.commands)
	return n > 0 && s.history.commands[n-1].info.Number > n
}
