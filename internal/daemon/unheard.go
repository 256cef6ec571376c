package daemon

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// A reply can be lost after it has been written: the connection drops, or the call
// is cancelled just then. The client says so with its next call. So a place keeps
// its latest changes, and can be worked out again without those of the lost calls.

// maxChanges is how many changes to a place can be taken back.
const maxChanges = 64

type change struct {
	call  uint64 // 0 if it holds whether or not the reply arrives
	apply func(*seen, *logstore.Log)
}

// begin takes back the calls that the client never heard from, and returns the
// context of this one, which ends if a later call says the same of it.
func (c *client) begin(ctx context.Context, header http.Header) (_ context.Context, number uint64, end func()) {
	number, _ = strconv.ParseUint(header.Get(api.CallHeader), 10, 64)
	ctx, cancel := context.WithCancel(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	var lost []uint64
	for word := range strings.FieldsSeq(header.Get(api.UnheardHeader)) {
		if n, _ := strconv.ParseUint(word, 10, 64); n != 0 && !slices.Contains(c.unheard, n) {
			if lost = append(lost, n); c.running[n] != nil {
				c.running[n]() // its connection may be dead without our knowing
			}
		}
	}
	if len(lost) > 0 {
		c.unheard = append(c.unheard[max(0, len(c.unheard)-api.MaxUnheard):], lost...)
		for s, p := range c.places {
			p.takeBack(s, lost)
		}
	}
	if c.running[number] = cancel; slices.Contains(c.unheard, number) {
		cancel() // it was held up on the way, and the client has gone on without it
	}
	return ctx, number, func() {
		cancel()
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, number)
	}
}

func (p *place) takeBack(s *supervisor.Session, lost []uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isLost := func(c change) bool { return slices.Contains(lost, c.call) }
	if !slices.ContainsFunc(p.changes, isLost) {
		return
	}
	log, err := s.Log()
	if err != nil {
		return // there is nothing left to read
	}
	p.seen, p.changes = p.settled, slices.DeleteFunc(p.changes, isLost)
	for _, c := range p.changes {
		c.apply(&p.seen, log)
	}
}

// A visit is one call's access to a place.
type visit struct {
	*place
	ctx  context.Context
	call uint64
	log  *logstore.Log
}

func (v visit) change(call uint64, apply func(*seen, *logstore.Log)) (before seen) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if before = v.seen; call != 0 && v.ctx.Err() != nil {
		return before
	}
	if apply(&v.seen, v.log); v.equal(before) {
		return before
	}
	if v.changes = append(v.changes, change{call, apply}); len(v.changes) > maxChanges {
		v.changes[0].apply(&v.settled, v.log)
		v.changes = slices.Delete(v.changes, 0, 1)
	}
	return before
}

// skipTo takes all before pos as read.
func (v visit) skipTo(pos logstore.Pos) {
	v.change(0, func(s *seen, _ *logstore.Log) { s.cursor = later(pos, s.cursor) })
}

func (v visit) markRead(read supervisor.Span) {
	v.change(v.call, func(s *seen, log *logstore.Log) { s.markRead(log, read) })
}

// told notes what the client has been told of a command, which may be nil.
func (v visit) told(c *supervisor.Command, over bool) {
	switch {
	case c == nil:
	case !over:
		v.change(0, func(s *seen, _ *logstore.Log) { s.following = c })
	default:
		v.change(v.call, func(s *seen, _ *logstore.Log) { s.toldEnd(c) })
	}
}

// restarted reports whether the session has another tree than the client knew.
func (v visit) restarted(started time.Time) bool {
	return !v.change(v.call, func(s *seen, _ *logstore.Log) { s.started = started }).started.Equal(started)
}
