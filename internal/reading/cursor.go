package reading

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// maxChanges is how many of a cursor's latest changes can be undone.
const maxChanges = 64

// A Cursor is what one client has been given of one session: how far it has read,
// and which command and process tree it knows of (progress.go).
//
// A reply can be lost after it has been written, when the connection drops or the
// call is cancelled just then. The client says so with its next call. A Cursor
// therefore keeps its latest changes, each with the call that made it, and Undo
// works it out again without those of the undelivered calls.
//
// Its methods may be called from any goroutine.
type Cursor struct {
	log *logstore.Log

	mu sync.Mutex
	// current is settled with the changes applied.
	current, settled progress
	changes          []change
}

type change struct {
	call  uint64 // 0 if the change holds whether or not a reply arrives
	apply func(*progress)
}

// NewCursor returns the cursor of a client that has read nothing of log.
// treeStarted is the start of the process tree that the client takes the session to have.
func NewCursor(log *logstore.Log, treeStarted time.Time) *Cursor {
	start := progress{treeStarted: treeStarted}
	return &Cursor{log: log, current: start, settled: start}
}

func (c *Cursor) snapshot() progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// Unread returns what the client has not read of a stream: some earlier parts of
// the log, and everything from a position on.
func (c *Cursor) Unread(stream logstore.Stream) (gaps []supervisor.Span, from logstore.Pos) {
	now := c.snapshot()
	for _, gap := range now.gaps {
		if gap.Stream == logstore.Both {
			gap.Stream = stream
		}
		if stream == logstore.Both || gap.Stream == stream {
			gaps = append(gaps, gap)
		}
	}
	return gaps, c.log.Resume(now.readCursor)
}

// Subject returns the command that a call with none of its own is about: the one
// that the client is following, or else the latest, unless the client knows how
// that ended. It returns nil if the call is about the session itself.
func (c *Cursor) Subject(s *supervisor.Session) *supervisor.Command {
	now, last := c.snapshot(), s.Last()
	switch {
	case now.following != nil && (!now.following.Running() || last.Outer() == nil):
		return now.following
	case last == nil || last == now.reported || !s.Live():
		return nil
	case !last.Running() && last.Info().Text == "": // It was only the REPL starting.
		return nil
	}
	return last
}

// Follows reports whether the client saw the command running, and has yet to be
// told of its end.
func (c *Cursor) Follows(command *supervisor.Command) bool { return c.snapshot().following == command }

// SkipTo takes everything before pos as read. It cannot be undone.
func (c *Cursor) SkipTo(pos logstore.Pos) {
	c.record(context.Background(), change{apply: func(p *progress) { p.skipTo(pos) }})
}

// Follow notes that the client waits for a command that is running. It cannot be
// undone: a client that missed the reply must hear of the command's end all the more.
func (c *Cursor) Follow(command *supervisor.Command) {
	c.record(context.Background(), change{apply: func(p *progress) { p.follow(command) }})
}

// Undo takes back what the replies to these calls had carried.
func (c *Cursor) Undo(calls []uint64) {
	undelivered := func(ch change) bool { return ch.call != 0 && slices.Contains(calls, ch.call) }
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.changes, undelivered) {
		return
	}
	c.changes = slices.DeleteFunc(c.changes, undelivered)
	c.current = c.settled
	for _, ch := range c.changes {
		ch.apply(&c.current)
	}
}

// record applies a change unless ctx has ended, and returns the progress before it.
func (c *Cursor) record(ctx context.Context, ch change) (before progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before = c.current
	// A call is cancelled before it is undone. Looking under the lock means that none
	// of its changes can come after Undo.
	if ctx.Err() != nil {
		return before
	}
	ch.apply(&c.current)
	if c.current.equal(before) {
		return before
	}
	c.changes = append(c.changes, ch)
	if len(c.changes) > maxChanges {
		c.changes[0].apply(&c.settled)
		c.changes = slices.Delete(c.changes, 0, 1)
	}
	return before
}

// A Delivery records in a Cursor what the reply to one call carries.
type Delivery struct {
	cursor *Cursor
	ctx    context.Context
	call   uint64
}

// Delivery returns the record of a call, whose number is what Undo takes. Once ctx
// has ended no reply will arrive, so nothing more is recorded.
func (c *Cursor) Delivery(ctx context.Context, call uint64) Delivery { return Delivery{c, ctx, call} }

// MarkRead notes that the reply carries the spans, or says that they were left out.
func (d Delivery) MarkRead(spans ...supervisor.Span) {
	log := d.cursor.log // The change outlives the call, and should not keep its context.
	for _, span := range spans {
		d.cursor.record(d.ctx, change{d.call, func(p *progress) { p.markRead(log, span) }})
	}
}

// ReportEnd notes that the reply tells how a command ended.
func (d Delivery) ReportEnd(command *supervisor.Command) {
	d.cursor.record(d.ctx, change{d.call, func(p *progress) { p.reportEnd(command) }})
}

// ReportTree notes that the reply is about the process tree that started then, and
// reports whether the client knew another.
func (d Delivery) ReportTree(started time.Time) (restarted bool) {
	before := d.cursor.record(d.ctx, change{d.call, func(p *progress) { p.reportTree(started) }})
	return !before.treeStarted.Equal(started)
}

// ReportSummary notes that the reply has a summary up to this many lines of the log. It returns
// how many there were at the client's last summary of fewer, or 0 if there was none.
func (d Delivery) ReportSummary(lines int64) (before int64) {
	known := d.cursor.record(d.ctx, change{d.call, func(p *progress) { p.reportSummary(lines) }})
	known.reportSummary(lines)
	return known.summarizedBefore
}
