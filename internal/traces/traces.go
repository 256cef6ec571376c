// Package traces finds the frames to leave out of long stack traces. It knows no
// language: a preset's patterns say what a frame looks like.
package traces

import (
	"regexp"
	"strings"
	"sync"
)

// A Syntax recognises one language's stack frames. A nil Syntax recognises none.
type Syntax struct {
	frame  *regexp.Regexp
	detail *regexp.Regexp // nil if a frame is one line
}

// compiled maps each pair of patterns that Compile has seen to its *Syntax.
var compiled sync.Map

// Compile returns the Syntax in which frame matches the first line of a frame,
// and detail, which may be empty, the lines that follow it. It returns nil if
// frame is empty or a pattern is invalid; presets.Load reports the latter. A pair
// of patterns is compiled once.
func Compile(frame, detail string) *Syntax {
	if frame == "" {
		return nil
	}
	key := [2]string{frame, detail}
	if known, ok := compiled.Load(key); ok {
		return known.(*Syntax)
	}
	syntax := &Syntax{}
	var err error
	syntax.frame, err = regexp.Compile(frame)
	if err == nil && detail != "" {
		syntax.detail, err = regexp.Compile(detail)
	}
	if err != nil {
		return nil
	}
	compiled.Store(key, syntax)
	return syntax
}

// A Limit says which frames of a trace stay. Its zero value keeps four at each end.
type Limit struct {
	// First, if positive, keeps only that many frames at the start of each trace.
	First int
}

// keptAtEachEnd is how many frames the zero Limit keeps at each end of a trace.
const keptAtEachEnd = 4

// cut returns the range of frames to leave out of a trace of n, which may be empty.
func (l Limit) cut(n int) (from, to int) {
	switch {
	case l.First > 0:
		return min(l.First, n), n
	case n > 2*keptAtEachEnd+1: // A note in place of a single frame would save nothing.
		return keptAtEachEnd, n - keptAtEachEnd
	}
	return 0, 0
}

// A Cut is a run of whole frames to leave out: text[Start:End].
type Cut struct {
	Start, End int
	Frames     int
}

// Cuts returns what to leave out of each trace in text, in order. A trace is a run
// of frames with no other line between them.
func (s *Syntax) Cuts(text string, limit Limit) []Cut {
	if s == nil {
		return nil
	}
	var cuts []Cut
	var starts []int // of the frames of the current trace
	traceEnd := 0    // Blank lines after the last frame are not part of the trace.
	endTrace := func() {
		if from, to := limit.cut(len(starts)); from < to {
			bounds := append(starts, traceEnd)
			cuts = append(cuts, Cut{Start: bounds[from], End: bounds[to], Frames: to - from})
		}
		starts = starts[:0]
	}
	offset := 0
	for line := range strings.Lines(text) {
		bare := strings.TrimSuffix(line, "\n")
		mayBeDetail := len(starts) > 0 && s.detail != nil
		switch {
		case s.frame.MatchString(bare):
			starts = append(starts, offset)
			traceEnd = offset + len(line)
		case mayBeDetail && bare == "":
		case mayBeDetail && s.detail.MatchString(bare):
			traceEnd = offset + len(line)
		default:
			endTrace()
		}
		offset += len(line)
	}
	endTrace()
	return cuts
}
