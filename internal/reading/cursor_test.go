package reading

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

func unreadSpans(c *Cursor, stream logstore.Stream) []supervisor.Span {
	gaps, from := c.Unread(stream)
	return append(gaps, supervisor.Span{From: from, To: c.log.End(), Stream: stream})
}

func wantUnread(t *testing.T, c *Cursor, stream logstore.Stream, want string) {
	t.Helper()
	got := ""
	for _, span := range unreadSpans(c, stream) {
		got += Source{Log: c.log}.text(span)
	}
	if got != want {
		t.Errorf("unread is %q, want %q", got, want)
	}
}

func TestCursorKeepsWhatWasPassedOver(t *testing.T) {
	log := newSource(t, numbered(1, 10)).Log
	c := NewCursor(log, time.Time{})
	c.SkipTo(log.LinePos(2))
	c.Delivery(t.Context(), 1).MarkRead(lineSpan(log, 6, 8))
	wantUnread(t, c, logstore.Both, numbered(2, 5)+numbered(9, 10))
	c.Delivery(t.Context(), 2).MarkRead(lineSpan(log, 3, 4))
	wantUnread(t, c, logstore.Both, "line 2\nline 5\n"+numbered(9, 10))
	c.Delivery(t.Context(), 3).MarkRead(unreadSpans(c, logstore.Both)...)
	wantUnread(t, c, logstore.Both, "")
}

func TestCursorKeepsTheOtherStream(t *testing.T) {
	log := newSource(t, "out\n").Log
	log.Write(logstore.Stderr, []byte("err\n"))
	c := NewCursor(log, time.Time{})
	c.Delivery(t.Context(), 1).MarkRead(unreadSpans(c, logstore.Stdout)...)
	wantUnread(t, c, logstore.Stdout, "")
	wantUnread(t, c, logstore.Stderr, "err\n")
	wantUnread(t, c, logstore.Both, "err\n")
}

func TestCursorGivesARewrittenLineAgain(t *testing.T) {
	log := newSource(t, "start\n10%").Log
	c := NewCursor(log, time.Time{})
	c.Delivery(t.Context(), 1).MarkRead(unreadSpans(c, logstore.Both)...)
	log.Write(logstore.Stdout, []byte("\r99%\n"))
	wantUnread(t, c, logstore.Both, "99%\n")
}

func TestCursorForgetsItsOldestGaps(t *testing.T) {
	const lines = 2 * (maxGaps + 1)
	log := newSource(t, numbered(1, lines)).Log
	c := NewCursor(log, time.Time{})
	for line := int64(2); line <= lines; line += 2 {
		c.Delivery(t.Context(), 1).MarkRead(lineSpan(log, line, line))
	}
	if gaps, _ := c.Unread(logstore.Both); len(gaps) != maxGaps || gaps[0].From.Line+1 != 3 {
		t.Errorf("the gaps are %v", gaps)
	}
}

func TestUndoTakesBackOnlyTheUndeliveredCalls(t *testing.T) {
	const calls = maxChanges + 10
	log := newSource(t, numbered(1, calls)).Log
	c := NewCursor(log, time.Time{})
	for call := int64(1); call <= calls; call++ {
		c.Delivery(t.Context(), uint64(call)).MarkRead(lineSpan(log, call, call))
	}
	c.Undo([]uint64{20, calls})
	wantUnread(t, c, logstore.Both, numbered(20, 20)+numbered(calls, calls))
}

func TestCancelledCallReadsNothing(t *testing.T) {
	log := newSource(t, numbered(1, 3)).Log
	c := NewCursor(log, time.Time{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c.Delivery(ctx, 1).MarkRead(lineSpan(log, 1, 3))
	wantUnread(t, c, logstore.Both, numbered(1, 3))
}

func TestRestartIsReportedUntilItIsDelivered(t *testing.T) {
	old, restarted := time.Unix(1, 0), time.Unix(2, 0)
	c := NewCursor(newSource(t, "").Log, old)
	report := func(call uint64, started time.Time) bool { return c.Delivery(t.Context(), call).ReportTree(started) }
	got := []bool{report(1, old), report(2, restarted)}
	c.Undo([]uint64{2})
	got = append(got, report(3, restarted), report(4, restarted))
	if want := []bool{false, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSubjectIsFollowedUntilItsEndIsDelivered(t *testing.T) {
	s, log := startHelper(t, "ask", "go on?")
	c, command := NewCursor(log, time.Time{}), s.Last()
	if c.Subject(s) != command {
		t.Error("a running command is not the subject")
	}
	c.Follow(command)
	s.Stop(0)
	if c.Subject(s) != command || NewCursor(log, time.Time{}).Subject(s) != nil {
		t.Error("an ended session's command must be the subject only for a client that followed it")
	}
	c.Delivery(t.Context(), 1).ReportEnd(command)
	if c.Subject(s) != nil || c.Follows(command) {
		t.Error("the command is still the subject after its end was told")
	}
	c.Undo([]uint64{1})
	if c.Subject(s) != command || !c.Follows(command) {
		t.Error("an undelivered reply has used up the command's end")
	}
}
