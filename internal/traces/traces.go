// Package traces finds the frames to leave out of long stack traces. A preset's
// patterns say what a frame looks like, or for other output those of common.go.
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
	// library, unless it is nil, matches the text of a frame that is not the user's own.
	library *regexp.Regexp
	// mark is in every trace, so a text without it needs no search.
	mark string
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

// A Limit says which frames of a trace stay. Its zero value keeps four at each end
// and, where the Syntax can tell them, the first and the last four of the user's own.
type Limit struct {
	// First, if positive, keeps only that many frames at the start of each trace.
	First int
}

// keptAtEachEnd is how many frames the zero Limit keeps at each end of a trace.
const keptAtEachEnd = 4

// kept says for each frame of a trace whether it stays. Frame i is text[bounds[i]:bounds[i+1]].
func (s *Syntax) kept(text string, bounds []int, limit Limit) []bool {
	n := len(bounds) - 1
	kept := make([]bool, n)
	atAnEnd := func(i, n int) bool { return i < keptAtEachEnd || i >= n-keptAtEachEnd }
	if limit.First > 0 {
		for i := range min(limit.First, n) {
			kept[i] = true
		}
		return kept
	}
	var own []int
	for i := range n {
		kept[i] = atAnEnd(i, n)
		if s.library != nil && !s.library.MatchString(text[bounds[i]:bounds[i+1]]) {
			own = append(own, i)
		}
	}
	for rank, i := range own {
		kept[i] = kept[i] || atAnEnd(rank, len(own))
	}
	for i := 1; i < n-1; i++ {
		kept[i] = kept[i] || (kept[i-1] && kept[i+1]) // A note in place of a single frame would save nothing.
	}
	return kept
}

// A Cut is a run of whole frames to leave out: text[Start:End].
type Cut struct {
	Start, End int
	Frames     int
}

// Cuts returns what to leave out of each trace in text, in order. A trace is a run
// of frames with no other line between them.
func (s *Syntax) Cuts(text string, limit Limit) []Cut {
	if s == nil || !strings.Contains(text, s.mark) {
		return nil
	}
	var cuts []Cut
	var starts []int // of the frames of the current trace
	traceEnd := 0    // Blank lines after the last frame are not part of the trace.
	endTrace := func() {
		if len(starts) == 0 {
			return
		}
		bounds := append(starts, traceEnd)
		kept := s.kept(text, bounds, limit)
		for i := range kept {
			if kept[i] {
				continue
			}
			if kept[i-1] { // The first frame always stays.
				cuts = append(cuts, Cut{Start: bounds[i]})
			}
			cuts[len(cuts)-1].End = bounds[i+1]
			cuts[len(cuts)-1].Frames++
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
