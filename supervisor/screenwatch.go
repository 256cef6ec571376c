package supervisor

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
)

// No program says that it has finished drawing. These are the silences that show it, by
// what the OS knows of the program, and how long one that is never silent may go on.
const (
	readerSilence, readerDrawing = 30 * time.Millisecond, 300 * time.Millisecond
	loopSilence, loopDrawing     = quietPeriod, time.Second
	busySilence                  = time.Second
	longestDrawing               = 2 * time.Second

	// framePause is the least silence between two frames of a program that reads no keys.
	framePause = 10 * time.Millisecond
	// loopReaction is how long an event loop gets to begin drawing after input.
	loopReaction = 400 * time.Millisecond
	// escapeDelay is longer than curses and vim wait to see whether Escape begins another key.
	escapeDelay = 1200 * time.Millisecond
	// longestCapture is how far the wait for a whole frame may overrun a match or a deadline.
	longestCapture = 500 * time.Millisecond
)

// A ScreenWatch makes a Wait follow a full-screen program, if one runs or comes to. Until is
// then tried on its screen, and a wait without a condition ends once that has settled, if the program
// reads keys or was just sent some. It costs nothing while no such program runs. It is not safe for concurrent use.
type ScreenWatch struct {
	session *Session
	began   time.Time
	// firstDrawn is when output was first seen to have followed the watch's start and the input.
	firstDrawn time.Time
	frame      *Snapshot

	// ExpectInput sets these.
	before       *Snapshot
	typed        string
	endsInEscape bool
	readsKeys    bool

	// These belong to the search of the screen.
	searched   int64 // is the count of the session's activity at the last look
	staleMatch staleness
}

// WatchScreen returns a watch for Wait.Screen.
func (s *Session) WatchScreen() *ScreenWatch {
	return &ScreenWatch{session: s, began: time.Now()}
}

// ExpectInput notes the screen just before text and keys are sent, so that neither it nor
// the echo of the text passes for the program's answer.
func (sw *ScreenWatch) ExpectInput(text string, endsInEscape bool) {
	sw.typed, sw.endsInEscape = text, endsInEscape
	sw.before = sw.session.frame()
	sw.readsKeys = sw.before != nil && sw.session.Reading().Waiting != platform.Busy
}

// Snapshot returns the screen with which the wait ended, or nil if no full-screen program had it.
func (sw *ScreenWatch) Snapshot() *Snapshot {
	if sw == nil {
		return nil
	}
	return sw.frame
}

// restart forgets what an earlier wait has found.
func (sw *ScreenWatch) restart() {
	if sw != nil {
		sw.frame, sw.searched = nil, -1
	}
}

// following reports whether there is a watch, and a full-screen program for it to follow.
func (sw *ScreenWatch) following() bool {
	return sw != nil && sw.session.TakenOver()
}

func (sw *ScreenWatch) silence() time.Duration { return time.Since(sw.session.LastActive()) }

// drawing returns how long ago the program was first seen to draw, or 0.
func (sw *ScreenWatch) drawing() time.Duration {
	activity := &sw.session.activity
	if activity.silentSinceInput() || activity.lastRead.Load() < sw.began.UnixNano() {
		return 0
	}
	if sw.firstDrawn.IsZero() {
		sw.firstDrawn = time.Now()
	}
	return max(time.Since(sw.firstDrawn), 1)
}

// settle takes the frame and reports true, if the program has dealt with its input and
// finished drawing.
func (sw *ScreenWatch) settle() bool {
	s := sw.session
	activity := s.activity.count.Load()
	waiting := s.Reading().Waiting
	if waiting == platform.Busy && sw.before == nil {
		return false // It neither reads nor owes an answer, so the wait is for its end.
	}
	silence, drawing := sw.silence(), sw.drawing()
	neverRests := drawing >= longestDrawing && silence < loopSilence
	if !neverRests && !sw.rests(waiting, silence, drawing) {
		return false
	}
	frame := s.frame()
	switch {
	case frame == nil:
		return false
	case neverRests:
	case s.activity.count.Load() != activity, sw.holdsEscape(frame):
		return false
	case frame.blank() && (waiting == platform.Busy || silence < busySilence):
		return false // It has yet to draw its first frame.
	}
	sw.frame = frame
	return true
}

// rests reports whether the program seems to be between two frames.
func (sw *ScreenWatch) rests(waiting platform.Waiting, silence, drawing time.Duration) bool {
	switch {
	case waiting == platform.Blocked:
		return silence >= readerSilence || drawing >= readerDrawing
	case waiting == platform.Maybe && sw.session.activity.silentSinceInput():
		return silence >= loopReaction
	case waiting == platform.Maybe:
		return silence >= loopSilence || (drawing >= loopDrawing && silence >= framePause)
	case sw.readsUnseen() && drawing > 0:
		return silence >= loopSilence || (drawing >= readerDrawing && silence >= framePause)
	case sw.readsUnseen():
		return silence >= busySilence
	}
	return false // It is at work, and has more to show.
}

// readsUnseen reports whether input went to a program that the OS did not show to be reading.
// The keys of tmux are read by its server, and some programs only look for them now and then.
func (sw *ScreenWatch) readsUnseen() bool { return sw.before != nil && !sw.readsKeys }

// holdsEscape reports whether the program may still be waiting for a key to follow Escape. It
// has then drawn nothing, or only the key itself on its last row. What one that reads unseen has drawn
// may be no answer to the key.
func (sw *ScreenWatch) holdsEscape(frame *Snapshot) bool {
	waited := time.Since(sw.session.LastInput())
	if !sw.endsInEscape || waited >= escapeDelay {
		return false
	}
	showsKey := strings.Contains(frame.Lines[len(frame.Lines)-1], "^[")
	return waited < loopSilence || showsKey || sw.readsUnseen() || sw.session.activity.silentSinceInput()
}

// capture takes the frame when something else has ended the wait, once no drawing is under way.
func (sw *ScreenWatch) capture(ctx context.Context) {
	for began := time.Now(); sw.following() && !errors.Is(ctx.Err(), context.Canceled); time.Sleep(framePause / 2) {
		waiting := sw.session.Reading().Waiting
		silence, waited := sw.silence(), time.Since(began)
		betweenFrames := waiting == platform.Blocked || silence >= framePause
		if silence >= loopSilence || (waiting == platform.Blocked && silence >= readerSilence) ||
			(waited >= readerDrawing && betweenFrames) || waited >= longestCapture {
			sw.frame = sw.session.frame()
			return
		}
	}
}

// status is Session.Status, except that a full-screen program that listens for keys awaits
// input even though it goes on drawing. A command that has ended has no frame.
func (sw *ScreenWatch) status(c *Command) Status {
	s := sw.session
	status := s.Status(c)
	switch {
	case sw.frame == nil || status.State == Input:
	case status.State != Running:
		sw.frame = nil
	case !s.expectsInput() && s.Reading().Waiting != platform.Busy:
		status.State = Input
	}
	return status
}
