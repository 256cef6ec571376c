package daemon

import (
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// maxGaps bounds the parts of a log that a client has passed over. The oldest
// are taken as read.
const maxGaps = 32

// A place is what one client has seen of one session.
type place struct {
	release func() // under client.mu

	mu sync.Mutex
	// seen is settled with the changes applied.
	seen
	settled seen
	changes []change
}

// seen is a value: its gaps are replaced, never changed.
type seen struct {
	// All from cursor on is unread, and so are the gaps: what a background job
	// printed between two evals, or the stream that a read did not ask for.
	cursor logstore.Pos
	gaps   []supervisor.Span
	// following is the command that the client last saw running, and reported the
	// last whose end it was told of.
	following, reported *supervisor.Command
	started             time.Time // the start of the tree that it knows
}

// unread returns the gaps that hold the stream, and where the rest begins.
func (p *place) unread(log *logstore.Log, stream logstore.Stream) (gaps []supervisor.Span, from logstore.Pos) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, gap := range p.gaps {
		if gap.Stream == logstore.Both {
			gap.Stream = stream
		}
		if stream == logstore.Both || gap.Stream == stream {
			gaps = append(gaps, gap)
		}
	}
	return gaps, log.Resume(p.cursor)
}

func (p *seen) equal(other seen) bool {
	return p.cursor == other.cursor && slices.Equal(p.gaps, other.gaps) &&
		p.following == other.following && p.reported == other.reported && p.started.Equal(other.started)
}

func (p *seen) markRead(log *logstore.Log, read supervisor.Span) {
	gaps := slices.Clone(p.gaps)
	if cursor := log.Resume(p.cursor); read.To.Offset >= cursor.Offset {
		gaps, p.cursor = append(gaps, supervisor.Span{From: cursor, To: read.To}), read.To
	}
	p.gaps = nil
	keep := func(from, to logstore.Pos, stream logstore.Stream) {
		if n := len(p.gaps); n > 0 && p.gaps[n-1].To.Offset == from.Offset && p.gaps[n-1].Stream == stream && from.Offset < to.Offset {
			p.gaps[n-1].To = to
		} else if from.Offset < to.Offset {
			p.gaps = append(p.gaps, supervisor.Span{From: from, To: to, Stream: stream})
		}
	}
	for _, gap := range gaps {
		keep(gap.From, earlier(gap.To, read.From), gap.Stream)
		if read.Stream != logstore.Both && read.Stream != gap.Stream {
			keep(later(gap.From, read.From), earlier(gap.To, read.To), logstore.Stdout+logstore.Stderr-read.Stream)
		}
		keep(later(gap.From, read.To), gap.To, gap.Stream)
	}
	p.gaps = p.gaps[max(0, len(p.gaps)-maxGaps):]
}

func earlier(a, b logstore.Pos) logstore.Pos {
	if b.Offset < a.Offset {
		return b
	}
	return a
}

func later(a, b logstore.Pos) logstore.Pos {
	if b.Offset > a.Offset {
		return b
	}
	return a
}

// subject returns the command that a call with none of its own is about: the one
// that the client is following, or else the latest, unless it knows how that ended.
func (p *place) subject(s *supervisor.Session) *supervisor.Command {
	last, live := s.Last(), s.Live()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.following != nil && (!p.following.Running() || last.Outer() == nil):
		return p.following
	case last == nil || last == p.reported || !live || (!last.Running() && last.Info().Text == ""):
		return nil
	}
	return last
}

func (p *place) follows(c *supervisor.Command) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.following == c
}

func (p *seen) toldEnd(c *supervisor.Command) {
	if p.reported = c; p.following == c || !p.following.Running() {
		p.following = nil
	}
}
