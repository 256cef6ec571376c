package digest

import "slices"

const (
	// halfDistance is how many meaningful lines from the end halve a complaint's weight.
	halfDistance = 80
	// plainLastLines is how many last lines count whatever they say.
	plainLastLines = 10
)

// lastWords weighs the meaningful lines before a position, back to the start of
// their step. It takes those of the given source, or if that is 0 or has none, all.
func (h *history) lastWords(position int, source uint64) []clue {
	var lines []*pastLine
	for p := position - 1; p >= h.start(); p-- {
		l := h.at(p)
		if (source == 0 || l.source == source) && h.isMeaningful(p) {
			lines = append(lines, l)
		}
		if l.startsStep && len(lines) > 0 {
			break
		}
	}
	if len(lines) == 0 && source != 0 {
		return h.lastWords(position, 0)
	}
	clues := make([]clue, len(lines))
	for distance, l := range slices.Backward(lines) {
		weight := lastWordWeight(l, distance)
		if distance+1 < len(lines) && continues(l, lines[distance+1]) {
			weight = max(weight, clues[distance+1].weight*weightComplaint)
		}
		clues[distance] = clue{l, weight}
		if distance+1 < len(lines) && l.is(complains) && l.indent > lines[distance+1].indent {
			heading := &clues[distance+1] // It names the test or the task that complains.
			heading.weight = max(heading.weight, weight*weightComplaint)
		}
	}
	return clues
}

// isMeaningful reports whether the line at a position can be one of the last
// words. Consequences and firm errors are shown as findings instead.
func (h *history) isMeaningful(position int) bool {
	l := h.at(position)
	if l.rule != nil && (l.rank == rankConsequence || l.rank == rankError && l.rule.isFirm()) {
		return false
	}
	if l.is(stackFrame) { // The top of a stack is of use if it is the user's own.
		return !l.is(inLibrary) && position > h.start() && h.at(position-1).is(complains)
	}
	return !l.isIgnored && !l.is(routine) && !isMarker(l.text)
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
	case l.is(compares | mentions):
		forWords = weightOpening
	}
	return max(forPlace, forWords*halfDistance/float64(halfDistance+distance))
}

// continues reports whether l goes on with what the line before it began.
func continues(l, before *pastLine) bool {
	return before.announces() || l.indent > 0 && l.indent >= before.indent && !l.afterBlank
}
