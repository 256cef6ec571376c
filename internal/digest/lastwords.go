package digest

import "slices"

const (
	// halfDistance is how many meaningful lines from the end halve a complaint's weight.
	halfDistance = 80
	// plainLastLines is how many last lines count whatever they say.
	plainLastLines = 10
	// ordinaryLastLines is how many of those may be ordinary, and weightOrdinary what they count for.
	ordinaryLastLines = 3
	weightOrdinary    = 0.3
	// stderrLastLines is how many last lines of the standard error count wherever they are.
	stderrLastLines = 4
)

// lastWords weighs the meaningful lines before a position, back to the start of
// their step. It takes those of the given source, or if that is 0 or has none, all.
func (h *history) lastWords(position int, source uint64) []clue {
	lines := h.meaningfulBefore(position, source)
	if len(lines) == 0 && source != 0 {
		return h.lastWords(position, 0)
	}
	clues := make([]clue, len(lines))
	for distance, l := range slices.Backward(lines) {
		weight := lastWordWeight(l, distance)
		if h.isOrdinary(l) {
			weight = weightOrdinary
		}
		if distance+1 < len(lines) && continues(l, lines[distance+1]) {
			weight = max(weight, clues[distance+1].weight*weightComplaint)
		}
		clues[distance] = clue{l, weight}
		if distance+1 < len(lines) && l.is(complains) && l.indent > lines[distance+1].indent {
			heading := &clues[distance+1] // It names the test or the task that complains.
			heading.weight = max(heading.weight, weight*weightComplaint)
		}
	}
	favourFirstOfLists(clues)
	return clues
}

// favourFirstOfLists gives the first of neighbouring lines that each name a place in the source the
// best weight among them, as an unknown compiler's first error deserves. The clues are nearest first.
func favourFirstOfLists(clues []clue) {
	for i := 1; i < len(clues); i++ {
		later, earlier := &clues[i-1], &clues[i]
		if isListed(later.line) && isListed(earlier.line) {
			earlier.weight = max(earlier.weight, later.weight)
			later.weight *= fading
		}
	}
}

func isListed(l *pastLine) bool { return l.is(located) && !l.is(stackFrame|minor) && l.rule == nil }

// meaningfulBefore returns the lines that lastWords weighs, nearest first.
func (h *history) meaningfulBefore(position int, source uint64) []*pastLine {
	earlier := slices.Collect(h.before(position))
	var lines []*pastLine
	hasVerdict := false // What a Go test logged before its verdict explains only that.
	for i, l := range earlier {
		text := l.text[l.indent:]
		hasVerdict = hasVerdict || hasAt(text, 0, "--- PASS: ") || hasAt(text, 0, "--- FAIL: ")
		if hasVerdict && l.indent > 0 && startsWithGoPlace(text) {
			continue
		}
		above := &pastLine{}
		if i+1 < len(earlier) {
			above = earlier[i+1]
		}
		isWanted := (source == 0 || l.source == source) && isMeaningful(l, above)
		if isWanted && (len(lines) < ordinaryLastLines || !h.isOrdinary(l) || above.announces()) {
			lines = append(lines, l)
		}
		if l.startsStep && len(lines) > 0 {
			break
		}
	}
	return lines
}

// isMeaningful reports whether l, which follows above, can be one of the last
// words. Consequences and firm errors are shown as findings instead.
func isMeaningful(l, above *pastLine) bool {
	if l.rule != nil && (l.rank == rankConsequence || l.rank == rankError && l.rule.isFirm()) {
		return false
	}
	if l.is(stackFrame) { // The top of a stack is of use if it is the user's own.
		return !l.is(inLibrary) && above.is(complains)
	}
	return !l.isIgnored && !l.is(routine) && !isMarker(l.text)
}

// lastOfStderr weighs the last meaningful lines of the standard error.
func (h *history) lastOfStderr() []clue {
	var clues []clue
	for l := range h.stderr.latest() {
		if len(clues) == stderrLastLines {
			break
		}
		if l.isFinding() || !isMeaningful(l, &pastLine{}) || len(clues) > 0 && h.isOrdinary(l) {
			continue
		}
		clues = append(clues, clue{l, weightComparison})
	}
	return clues
}

func lastWordWeight(l *pastLine, distance int) float64 {
	var forPlace, forWords float64
	if distance < plainLastLines {
		forPlace = weightOwnFrame * plainLastLines / float64(plainLastLines+distance)
		if l.afterBlank || l.startsStep { // A message's first line says the most.
			forPlace = weightOwnFrame
		}
	}
	switch {
	case l.rule != nil && l.rank >= rankWarning || isExcerpt(l.text):
		return forPlace / 2
	case l.is(complains):
		forWords = 1
	case l.is(compares):
		forWords = weightComplaint
	case l.is(mentions):
		forWords = weightOpening
	}
	if l.is(minor) {
		forWords *= weightOpening
	}
	return max(forPlace, forWords*halfDistance/float64(halfDistance+distance))
}

// continues reports whether l goes on with what the line before it began.
func continues(l, before *pastLine) bool {
	return before.announces() || l.indent > 0 && l.indent >= before.indent && !l.afterBlank
}
