package supervisor

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/platform"
)

const (
	// screenSearchRest is the least time between two searches of a screen.
	screenSearchRest = 10 * time.Millisecond
	// oldMatchPatience is how long an event loop gets to replace a match from before the input.
	oldMatchPatience = 2 * time.Second
)

// A staleness says why a match on the screen may be no answer to the input.
type staleness int

const (
	notStale  staleness = iota
	echoMatch           // It is on a row that ends in the typed text.
	oldMatch            // It was there before the input.
)

// found reports whether the screen matches. A stale match counts only once the program has
// dealt with the input. Rest is how long to wait before the next look, or 0 for new output.
func (sw *ScreenWatch) found(until *regexp.Regexp) (matched bool, rest time.Duration) {
	s := sw.session
	if activity := s.activity.count.Load(); activity != sw.searched {
		frame := s.frame()
		if frame == nil {
			return false, 0
		}
		sw.searched, rest = activity, screenSearchRest
		matched, sw.staleMatch = sw.search(until, frame)
	}
	if matched || sw.staleMatch == notStale {
		return matched, rest
	}
	if sw.handledInput() && sw.settle() {
		matched = until.MatchString(sw.frame.text())
		if !matched {
			sw.frame = nil
		}
	}
	return matched, 2 * screenSearchRest
}

// handledInput reports whether the program has had its chance to replace a stale match.
func (sw *ScreenWatch) handledInput() bool {
	s := sw.session
	waiting, waited := s.Reading().Waiting, time.Since(s.LastInput())
	switch {
	case waiting == platform.Blocked:
		return !s.activity.silentSinceInput() || waited >= busySilence
	case waiting == platform.Maybe || sw.readsUnseen():
		return sw.staleMatch == oldMatch && waited >= oldMatchPatience
	}
	return false
}

// search reports whether the frame has a match that the input has brought about, and
// otherwise whether it has a stale one.
func (sw *ScreenWatch) search(until *regexp.Regexp, frame *Snapshot) (fresh bool, stale staleness) {
	if sw.before == nil {
		return until.MatchString(frame.text()), notStale
	}
	old := matchingRows(until, sw.before)
	for _, rows := range matchingRows(until, frame) {
		i := slices.Index(old, rows)
		switch {
		case i >= 0:
			old = slices.Delete(old, i, i+1)
			stale = max(stale, oldMatch)
		case sw.endsInEcho(rows):
			stale = max(stale, echoMatch)
		default:
			return true, notStale
		}
	}
	return false, stale
}

func (sw *ScreenWatch) endsInEcho(rows string) bool {
	for line := range strings.Lines(sw.typed) {
		line = strings.TrimSpace(line)
		if line != "" && strings.HasSuffix(rows, line) {
			return true
		}
	}
	return false
}

// matchingRows returns, for each match, the whole of the rows that it touches.
func matchingRows(until *regexp.Regexp, frame *Snapshot) (rows []string) {
	text := frame.text()
	for _, match := range until.FindAllStringIndex(text, -1) {
		start := strings.LastIndexByte(text[:match[0]], '\n') + 1
		rest, _, _ := strings.Cut(text[match[1]:], "\n")
		rows = append(rows, text[start:match[1]+len(rest)])
	}
	return rows
}
