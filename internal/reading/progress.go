package reading

import (
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// maxGaps bounds the parts of a log that a client has passed over. The oldest
// count as read.
const maxGaps = 32

// progress is all that a client knows of a session. Each event is a method. A copy
// is independent, because gaps is replaced and never changed in place.
type progress struct {
	// Everything from readCursor on is unread, and so are the gaps before it: what a
	// background job printed between two evals, or the stream that a read left out.
	readCursor logstore.Pos
	gaps       []supervisor.Span
	// following is the command that the client last saw running, and reported is the
	// last one whose end it was told of. Either may be nil.
	following, reported *supervisor.Command
	// treeStarted is the start of the process tree that the client knows.
	treeStarted time.Time
	// summarized is the number of lines that the log had at the client's last summary, and
	// summarizedBefore at the last one before that with fewer.
	summarized, summarizedBefore int64
}

func (p *progress) equal(other progress) bool {
	return p.readCursor == other.readCursor && slices.Equal(p.gaps, other.gaps) &&
		p.summarized == other.summarized && p.summarizedBefore == other.summarizedBefore &&
		p.following == other.following && p.reported == other.reported && p.treeStarted.Equal(other.treeStarted)
}

// skipTo moves on to pos without leaving a gap.
func (p *progress) skipTo(pos logstore.Pos) { p.readCursor = later(pos, p.readCursor) }

// markRead takes a span out of what is unread.
func (p *progress) markRead(log *logstore.Log, read supervisor.Span) {
	unread := p.gaps
	if cursor := log.Resume(p.readCursor); read.To.Offset >= cursor.Offset {
		unread = append(slices.Clip(unread), supervisor.Span{From: cursor, To: read.To})
		p.readCursor = read.To
	}
	var gaps []supervisor.Span
	for _, gap := range unread {
		gaps = appendGap(gaps, gap.From, earlier(gap.To, read.From), gap.Stream)
		if read.Stream != logstore.Both && read.Stream != gap.Stream {
			gaps = appendGap(gaps, later(gap.From, read.From), earlier(gap.To, read.To), otherStream(read.Stream))
		}
		gaps = appendGap(gaps, later(gap.From, read.To), gap.To, gap.Stream)
	}
	p.gaps = gaps[max(0, len(gaps)-maxGaps):]
}

// appendGap ignores an empty gap, and joins one to the last if they touch.
func appendGap(gaps []supervisor.Span, from, to logstore.Pos, stream logstore.Stream) []supervisor.Span {
	last := len(gaps) - 1
	switch {
	case from.Offset >= to.Offset:
	case last >= 0 && gaps[last].To.Offset == from.Offset && gaps[last].Stream == stream:
		gaps[last].To = to
	default:
		gaps = append(gaps, supervisor.Span{From: from, To: to, Stream: stream})
	}
	return gaps
}

func otherStream(stream logstore.Stream) logstore.Stream {
	if stream == logstore.Stdout {
		return logstore.Stderr
	}
	return logstore.Stdout
}

func (p *progress) follow(c *supervisor.Command) { p.following = c }

// reportEnd keeps following another command that still runs, such as the one at
// whose nested prompt c ran.
func (p *progress) reportEnd(c *supervisor.Command) {
	p.reported = c
	if p.following == c || !p.following.Running() {
		p.following = nil
	}
}

func (p *progress) reportTree(started time.Time) { p.treeStarted = started }

func (p *progress) reportSummary(lines int64) {
	if lines > p.summarized {
		p.summarizedBefore, p.summarized = p.summarized, lines
	}
}
