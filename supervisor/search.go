package supervisor

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
)

const (
	// Until is tried on blocks of text that overlap by matchOverlap. A match
	// of up to a quarter of that is sure to be found.
	matchBlock   = 256 << 10
	matchOverlap = 4 << 10

	// A search that is behind may go on for this long after the command's end, and after
	// the wait's. Even a wait of no time looks at what is there.
	searchAfterEnd  = 250 * time.Millisecond
	searchAfterWait = 100 * time.Millisecond
	// checksAfterEnd is how often giveUp is called after the command's end before that time
	// starts. It is some megabytes for a usual pattern, however busy the machine is.
	checksAfterEnd = 40

	// A search rests for restFactor times as long as it spent on text that it had tried
	// before, so that output that trickles in cannot keep it busy.
	restFactor  = 4
	longestRest = 2 * time.Second
)

// unsearchedWarning is the Warning of a wait whose search was cut short.
const unsearchedWarning = "until was too slow to be tried on all of the output: use a simpler pattern, or grep"

// A search looks for Wait.Until in text that it has not tried yet.
type search struct {
	session *Session
	log     *logstore.Log
	wait    Wait
	matcher *logstore.Matcher // is nil if the wait has no Until

	begun  bool
	origin int64         // is where the text that counts began, at the last look
	seen   Pos           // is how far the log has been searched
	tried  int64         // counts the bytes given to the matcher
	rest   time.Duration // is how long new output should wait for the next look

	waitOver   func() bool
	deadline   time.Time // is zero until the command or the wait has ended
	portTried  time.Time
	lateChecks int // counts the calls of giveUp since the command ended
	cutShort   bool
}

func (s *Session) newSearch(ctx context.Context, log *logstore.Log, w Wait) *search {
	if w.Began.IsZero() {
		w.Began = time.Now()
	}
	se := &search{session: s, log: log, wait: w, seen: w.From, waitOver: logstore.WhenDone(ctx), portTried: time.Now()}
	if w.Until != nil {
		se.matcher = logstore.NewMatcher(w.Until, se.giveUp)
	}
	return se
}

// giveUp reports whether a long search has to make way for the wait's reply.
func (se *search) giveUp() bool {
	now := time.Now()
	endWithin := func(limit time.Duration) {
		if se.deadline.IsZero() || now.Add(limit).Before(se.deadline) {
			se.deadline = now.Add(limit)
		}
	}
	switch {
	case se.waitOver():
		endWithin(searchAfterWait)
	case se.session.hasEnded(se.wait.Command):
		se.lateChecks++
		if se.lateChecks > checksAfterEnd {
			endWithin(searchAfterEnd)
		}
	case se.wait.Port != 0 && now.Sub(se.portTried) >= slowestPoll:
		se.portTried = now
		if se.session.listening(se.wait) {
			endWithin(0)
		}
	}
	se.cutShort = se.cutShort || !se.deadline.IsZero() && !now.Before(se.deadline)
	return se.cutShort
}

// found reports whether the pattern matches now, in the text or on a screen that is followed.
func (se *search) found() bool {
	if se.matcher == nil {
		return false
	}
	matched := se.foundInText()
	if matched || !se.wait.Screen.following() {
		return matched
	}
	matched, rest := se.wait.Screen.found(se.wait.Until)
	se.rest = max(se.rest, rest)
	return matched
}

func (se *search) foundInText() bool {
	origin := se.session.SkipEcho(se.wait.From, se.wait.Echo).Offset
	before, unchanged := se.seen.Offset, se.log.Resume(se.seen).Offset
	se.seen = se.end()
	treeStart := se.treeStart() // It is taken after the end, so no replaced tree prints between the two.
	origin = max(origin, treeStart)
	continues := se.begun && origin == se.origin
	if continues && unchanged >= max(before, se.seen.Offset) {
		return false
	}
	if !se.begun && slices.ContainsFunc(se.wait.Earlier, func(span Span) bool {
		return se.matchesBetween(max(span.From.Offset, treeStart), min(span.To.Offset, se.seen.Offset), span.Stream, true)
	}) {
		return true
	}
	se.begun, se.origin = true, origin

	from := max(origin, min(unchanged, before-matchOverlap))
	atStart := from == origin
	if continues && se.matcher.WithinLine() && se.wait.Stream == Both {
		old := se.log.Slice(from, unchanged, Both)
		if i := bytes.LastIndexByte(old, '\n'); i >= 0 {
			from, atStart = unchanged-int64(len(old[i+1:])), true
		}
	}
	started := time.Now()
	matched := se.matchesBetween(from, se.seen.Offset, se.wait.Stream, atStart)
	if se.cutShort && !matched { // What is awaited is most often the last thing printed.
		end := se.end().Offset
		return se.matchesBetween(max(from, end-matchOverlap), end, se.wait.Stream, end-matchOverlap <= from && atStart)
	}
	oldShare := float64(max(min(before, se.seen.Offset)-from, 0)) / float64(max(se.seen.Offset-from, 1))
	se.rest = min(time.Duration(restFactor*oldShare*float64(time.Since(started))), longestRest)
	return matched
}

// treeStart returns the offset before which nothing counts. A REPL's command belongs to one
// tree, so all of its output does.
func (se *search) treeStart() int64 {
	if c := se.wait.Command; c != nil && !c.isProgram() && len(se.wait.Earlier) == 0 && se.wait.From.Offset >= c.Span().From.Offset {
		return 0
	}
	return se.session.treeStartFor(se.wait.Began).Offset
}

// end returns where the text that counts ends now. The drawings of a program whose screen
// is being searched do not count.
func (se *search) end() Pos {
	if se.wait.Screen != nil {
		if logged, taken := se.session.takenOver(); taken && logged != nil {
			return *logged
		}
	}
	if c := se.wait.Command; c != nil && !c.isProgram() {
		return c.Span().To
	}
	return se.log.End()
}

// matchesBetween tries the pattern on the text between two offsets, block by block.
// It cuts blocks at line ends where it can, so that ^ and $ stay true. AtStart
// means that no text before from counts, so the first line is kept.
func (se *search) matchesBetween(from, to int64, stream Stream, atStart bool) bool {
	for ; from < to; from, atStart = from+matchBlock-matchOverlap, false {
		end := min(to, from+matchBlock)
		text := se.log.Slice(from, end, stream)
		if i := bytes.IndexByte(text[:min(len(text), matchOverlap/2)], '\n'); i >= 0 && !atStart && len(text) > matchOverlap/2 {
			text = text[i+1:]
		}
		if i := bytes.LastIndexByte(text, '\n'); end < to && i >= len(text)-matchOverlap/2 {
			text = text[:i+1]
		}
		se.tried += int64(len(text))
		if se.matcher.Match(withoutNotes(text)) {
			return true
		}
		if end == to || se.giveUp() {
			break
		}
	}
	return false
}
