package supervisor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/paddock/paddock/platform"
)

const (
	// No OS announces that a process has begun to read or to listen, so those two
	// are polled for at growing intervals, and only while somebody waits.
	firstPoll   = 2 * time.Millisecond
	slowestPoll = 100 * time.Millisecond
)

// A Wait says what to wait for. It always ends with the Command, or with the
// session if there is none. Without Until or Port, it also ends when input is
// awaited, unless IgnoreInput is set.
type Wait struct {
	// Command is the command to wait for and report on. If it is the program of a session that
	// is no REPL, the wait goes on with the program that a Restart puts in its place.
	Command *Command
	// Until ends the wait when it matches the text in Earlier, or from From on. Only what
	// the current tree has printed counts: see Session.TreeStart.
	Until   *regexp.Regexp
	Earlier []Span
	From    Pos
	Stream  Stream
	// Echo is text at From that Until is not tried on.
	Echo string
	// Port ends the wait when it is listened to on loopback. With OwnPort, only
	// the session's own processes count.
	Port    int
	OwnPort bool
	// IgnoreInput goes on waiting while input is awaited.
	IgnoreInput bool
	// Began is when the caller did what it now waits for, if that was before Wait. A program
	// that has exited since still counts for Until, until its policy has started it again.
	Began time.Time
	// Screen, unless it is nil, follows a full-screen program. It serves one Wait at a time.
	Screen *ScreenWatch
}

// Wait waits as w says, or until ctx ends, and returns the status then. It ends
// nothing. A search for Until that is behind gets a tenth of a second after ctx has ended,
// or about a second after the command has. If that is not enough, the status has a Warning.
func (s *Session) Wait(ctx context.Context, w Wait) Status {
	log, err := s.Log()
	if err != nil {
		return s.Info().Status // Only an ended session can have no log.
	}
	w.Screen.restart()
	search := s.newSearch(ctx, log, w)
	pause := firstPoll
	poll := time.NewTimer(pause)
	defer poll.Stop()
	if w.Port == 0 && (w.Until != nil || w.IgnoreInput) {
		poll.Stop()
	}
	for activity := s.activity.count.Load(); ; {
		changed := s.Changed()
		var printed <-chan struct{}
		if w.Until != nil {
			printed = s.Printed()
		}
		ended := s.hasEnded(w.Command)
		if matched := search.found(); matched || ended || search.cutShort || ctx.Err() != nil {
			status := s.finalStatus(ctx, w)
			status.Matched = matched || (search.cutShort && w.Port != 0 && s.listening(w))
			if search.cutShort && !status.Matched {
				status.Warning = cmp.Or(status.Warning, unsearchedWarning)
			}
			return status
		}
		var rested <-chan time.Time
		if search.rest > time.Millisecond {
			printed, rested, search.rest = nil, time.After(search.rest), 0
		}
		select {
		case <-rested:
		case <-changed:
		case <-printed:
		case <-ctx.Done():
		case <-poll.C:
			now := s.activity.count.Load()
			if w.Port != 0 && s.listening(w) {
				status := s.finalStatus(ctx, w)
				status.Matched = true
				return status
			}
			switch {
			case w.Port != 0:
			case w.Screen.following():
				if w.Screen.settle() {
					return s.finalStatus(ctx, w)
				}
			case now == activity: // A program that is printing is not waiting.
				if status := s.Status(w.Command); status.State == Input && !w.Screen.following() {
					return status
				}
			}
			pause = min(pause*3/2, slowestPoll)
			if now != activity && w.Port == 0 {
				pause = min(pause, 10*firstPoll) // A question tends to follow output.
			}
			activity = now
			poll.Reset(pause)
		}
	}
}

// finalStatus returns the status with which a wait ends, and gives its ScreenWatch the frame.
func (s *Session) finalStatus(ctx context.Context, w Wait) Status {
	status := s.Status(w.Command) // This delivers pending output, which may take the screen over.
	if w.Screen.Snapshot() == nil {
		if !w.Screen.following() || (status.State != Running && status.State != Input) {
			return status
		}
		w.Screen.capture(ctx)
	}
	return w.Screen.status(w.Command)
}

// AwaitCommand waits for input that was just sent to a REPL's prompt to start a
// command after last. It returns nil if the REPL reads on instead.
func (s *Session) AwaitCommand(ctx context.Context, last *Command) *Command {
	for readsOn := false; ; {
		changed := s.Changed()
		if c := s.history.after(last); c != nil {
			return c
		}
		if readsOn || ctx.Err() != nil || !s.Live() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(10 * firstPoll):
			waiting := s.Reading().Waiting
			readsOn = waiting == platform.Blocked || (waiting == platform.Maybe && time.Since(s.LastActive()) > 3*quietPeriod)
		}
	}
}

// hasEnded reports whether c has ended, or the session if c is nil. A program that Restart
// replaces lives on in its successor.
func (s *Session) hasEnded(c *Command) bool {
	switch {
	case c == nil:
		return !s.Live()
	case c.Running():
		return false
	}
	return !c.isProgram() || !s.lifecycle.programGoesOn()
}

// listening reports whether the port that w waits for is listened to.
func (s *Session) listening(w Wait) bool {
	if s.Phase().awaitsTree() || !platform.Listening(w.Port) { // The tree that is being replaced may still listen.
		return false
	}
	tree := s.Tree()
	return !w.OwnPort || (tree != nil && slices.Contains(tree.Ports(), w.Port))
}

// Status returns the status of c, or of the session if c is nil, and asks the OS
// whether it waits for input.
func (s *Session) Status(c *Command) Status {
	status := s.knownStatus(c)
	if status.State == Running {
		asking, hidden := s.asking()
		// Looking has delivered the output, which may have ended the command.
		status = s.knownStatus(c)
		if asking && status.State == Running && !s.expectsInput() {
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

// knownStatus is Status without asking the OS. A plain session's command has the
// session's status, since its leftover processes can still be stopped or time out.
func (s *Session) knownStatus(c *Command) Status {
	if info := s.Info(); c == nil || (!info.REPL && !c.Info().Nested) {
		return info.Status
	}
	return c.Info().Status
}

// expectsInput reports whether a wait for input is no question: the running command
// is being ended, or is at the prompt that its owner looks for.
func (s *Session) expectsInput() bool {
	c := s.history.running()
	return c != nil && (c.isClaimed() || (c.prompt != nil && c.prompt(s.output.lastLine())))
}
