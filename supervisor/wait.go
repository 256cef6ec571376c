package supervisor

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
)

const (
	// No OS announces that a process has begun to read or to listen, so those two
	// are looked for at growing intervals, and only while somebody waits.
	firstLook = 2 * time.Millisecond
	lastLook  = 100 * time.Millisecond

	// Until is tried on blocks of text that overlap by matchOverlap. A match
	// of up to a quarter of that is sure to be found.
	matchBlock   = 256 << 10
	matchOverlap = 4 << 10
)

// A Wait says what to wait for. It always ends with the Command, or with the
// session if there is none. Without Until or Port, it also ends when input is
// awaited, unless IgnoreInput is set.
type Wait struct {
	// Command is the command to wait for and report on.
	Command *Command
	// Until ends the wait when it matches the text in Earlier, or from From on.
	Until   *regexp.Regexp
	Earlier []Span
	From    logstore.Pos
	Stream  logstore.Stream
	// Echo is text at From that Until is not tried on.
	Echo string
	// Port ends the wait when it is listened to on loopback. With OwnPort, only
	// the session's own processes count.
	Port    int
	OwnPort bool
	// IgnoreInput goes on waiting while input is awaited.
	IgnoreInput bool
}

// Wait waits as w says, or until ctx ends, and returns the status then. It ends
// nothing.
func (s *Session) Wait(ctx context.Context, w Wait) Status {
	log, err := s.Log()
	if err != nil {
		return s.Info().Status // only an ended session can have no log
	}
	search := search{session: s, log: log, w: w, seen: w.From}
	pause := firstLook
	look := time.NewTimer(pause)
	defer look.Stop()
	if w.Port == 0 && (w.Until != nil || w.IgnoreInput) {
		look.Stop()
	}
	for activity := s.activity.Load(); ; {
		changed := s.changed.next()
		var printed <-chan struct{}
		if w.Until != nil {
			printed = s.printed.next()
		}
		over := s.over(w.Command)
		if matched := search.found(ctx); matched || over || ctx.Err() != nil {
			status := s.Status(w.Command)
			status.Matched = matched
			return status
		}
		select {
		case <-changed:
		case <-printed:
		case <-ctx.Done():
		case <-look.C:
			now := s.activity.Load()
			if w.Port != 0 && s.listening(w) {
				status := s.Status(w.Command)
				status.Matched = true
				return status
			}
			if w.Port == 0 && now == activity { // one that is printing is not waiting
				if status := s.Status(w.Command); status.State == Input {
					return status
				}
			}
			if pause = min(pause*3/2, lastLook); now != activity && w.Port == 0 {
				pause = min(pause, 10*firstLook) // a question tends to follow output
			}
			activity = now
			look.Reset(pause)
		}
	}
}

// AwaitCommand waits for input that was just sent to a REPL's prompt to start a
// command after last. It returns nil if the REPL reads on instead.
func (s *Session) AwaitCommand(ctx context.Context, last *Command) *Command {
	for reading := false; ; {
		changed := s.changed.next()
		if c := s.after(last); c != nil {
			return c
		}
		if reading || ctx.Err() != nil || !s.Live() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(10 * firstLook):
			waiting := s.Reading().Waiting
			reading = waiting == platform.Blocked || (waiting == platform.Maybe && time.Since(s.LastActive()) > 3*quietPeriod)
		}
	}
}

func (s *Session) over(c *Command) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c != nil {
		return !c.running()
	}
	return s.life == nil && !s.renewing
}

func (s *Session) listening(w Wait) bool {
	if !platform.Listening(w.Port) {
		return false
	}
	tree := s.Tree()
	return !w.OwnPort || (tree != nil && slices.Contains(tree.Ports(), w.Port))
}

// Status returns the status of c, or of the session if c is nil, and asks the OS
// whether it waits for input.
func (s *Session) Status(c *Command) Status {
	status := s.recorded(c)
	if status.State == Running {
		asking, hidden := s.asking()
		// Looking has delivered the output, which may have ended the command.
		if status = s.recorded(c); asking && status.State == Running && !s.explained() {
			status.State, status.Hidden = Input, hidden
		}
	}
	if status.State == Done && !status.Guessed && !s.Info().REPL {
		if tree := s.Tree(); tree != nil {
			status.Left = len(tree.Processes())
		}
	}
	return status
}

// recorded is the session's status for a plain session's command, since its
// leftover processes can still be stopped or time out.
func (s *Session) recorded(c *Command) Status {
	if info := s.Info(); c == nil || (!info.REPL && !c.Info().Nested) {
		return info.Status
	}
	return c.Info().Status
}

// explained reports whether a wait for input is no question: the running command
// is being ended, or is at the prompt that its owner looks for.
func (s *Session) explained() bool {
	s.mu.Lock()
	c := s.runningLocked()
	claimed := c != nil && c.claimed
	s.mu.Unlock()
	return claimed || (c != nil && c.prompt != nil && c.prompt(s.log.Load().LastLine()))
}

// A search looks for Wait.Until in text that it has not tried yet.
type search struct {
	session *Session
	log     *logstore.Log
	w       Wait
	seen    logstore.Pos
	tried   bool
}

func (m *search) found(ctx context.Context) bool {
	if m.w.Until == nil {
		return false
	}
	origin := m.session.SkipEcho(m.w.From, m.w.Echo).Offset
	from := max(origin, min(m.log.Resume(m.seen).Offset, m.seen.Offset-matchOverlap))
	if m.seen = m.log.End(); m.w.Command != nil {
		m.seen = m.w.Command.Span().To
	}
	if !m.tried {
		m.tried = true
		for _, span := range m.w.Earlier {
			if m.within(ctx, span.From.Offset, span.To.Offset, span.Stream, true) {
				return true
			}
		}
	}
	return m.within(ctx, from, m.seen.Offset, m.w.Stream, from == origin)
}

// within cuts blocks at line ends where it can, so that ^ and $ stay true.
func (m *search) within(ctx context.Context, from, to int64, stream logstore.Stream, atStart bool) bool {
	for ; from < to; from, atStart = from+matchBlock-matchOverlap, false {
		end := min(to, from+matchBlock)
		text := m.log.Slice(from, end, stream)
		if i := bytes.IndexByte(text[:min(len(text), matchOverlap/2)], '\n'); i >= 0 && !atStart && len(text) > matchOverlap/2 {
			text = text[i+1:]
		}
		if i := bytes.LastIndexByte(text, '\n'); end < to && i >= len(text)-matchOverlap/2 {
			text = text[:i+1]
		}
		if m.w.Until.Match(withoutNotes(text)) {
			return true
		}
		if end == to || ctx.Err() != nil {
			break
		}
	}
	return false
}
