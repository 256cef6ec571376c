package digest

import (
	"cmp"
	"iter"
	"slices"
)

const (
	linesBelow    = 200 // A finding is explained once this many lines have followed it.
	maxUntil      = 80  // A block that a pattern's "until" ends has at most this many lines.
	maxContiguous = 8   // A block has at most this many lines that are not indented.
	maxLoose      = 3   // This many of those may count whatever they say.
	frameDistance = 60  // The user's own frame may be this far from a finding.
	maxClues      = 16  // An explanation keeps this many lines.
)

// The weights of clues, from 0 to 1, say how surely each tells the cause.
const (
	weightDecisive   = 0.95 // It is a root cause, or what the pattern asks for.
	weightComparison = 0.9
	weightComplaint  = 0.85
	weightOwnFrame   = 0.8
	weightOpening    = 0.75 // It is one of the first lines of a block.
	weightMention    = 0.55
	weightPlain      = 0.35
	// fading is the share of its weight that a clue keeps for each better one.
	fading = 0.95
)

// A clue is a line that may explain a failure.
type clue struct {
	line   *pastLine
	weight float64
}

// A keptClue is a clue that no longer depends on the history.
type keptClue struct {
	Hit
	weight float64
}

// keep returns the best clues, best first. Of equal ones the earlier in clues wins.
func keep(clues []clue) []keptClue {
	slices.SortStableFunc(clues, func(a, b clue) int { return cmp.Compare(b.weight, a.weight) })
	var kept []keptClue
	share := 1.0
	for _, c := range clues {
		if c.weight == 0 || len(kept) == maxClues {
			break
		}
		hit := c.line.hit()
		if !slices.ContainsFunc(kept, func(k keptClue) bool { return k.Text == hit.Text }) {
			kept = append(kept, keptClue{hit, c.weight * share})
			share *= fading
		}
	}
	return kept
}

// explain returns the lines that explain the finding at a position. logged is
// what its test printed before the verdict.
func (h *history) explain(position int, logged []pastLine) []keptClue {
	head := h.at(position)
	if head.rank == rankConsequence {
		return keep(h.lastWords(position, head.source))
	}
	var earlier []*pastLine
	for i := range logged {
		earlier = append(earlier, &logged[i])
	}
	clues := slices.Concat(weigh(head, earlier, len(earlier)), h.blockClues(position))
	if head.rule.Above {
		clues = append(clues, h.lastWords(position, head.source)...)
	}
	for l := range h.above(position, 1) { // Such as "In function 'main':", or a test's name.
		if l.announces() && !head.afterBlank && !l.isFinding() && !l.is(routine|stackFrame|inLibrary) {
			clues = append(clues, clue{l, weightMention})
		}
	}
	if frame := h.ownFrame(position); frame != nil {
		clues = append(clues, clue{frame, weightOwnFrame})
	}
	return keep(clues)
}

// blockClues weighs the lines below a finding that belong to it: those that are
// indented under it, its causes, and a few that follow without a blank line.
func (h *history) blockClues(position int) []clue {
	head := h.at(position)
	if head.rule.Until != "" {
		block := h.blockUntil(position)
		return weigh(head, block, len(block))
	}
	var block []*pastLine
	// certain counts the lines that surely belong, which come first.
	certain, contiguous := 0, 0
	introduces := head.announces() || head.rule.Category == "test"
	// isOver is set after a stack, when what is not indented may be another's.
	isOver := false
	for l := range h.below(position, linesBelow) {
		isOver = isOver || l.is(stackFrame)
		if l.indent <= head.indent && !l.is(causedBy) {
			isParted := l.afterBlank && (len(block) > 0 || !introduces)
			isNext := l.isFinding() && (l.rank != rankLooseError || !introduces)
			isAnothers := h.isOrdinary(l) && (len(block) > 0 || !introduces)
			if isParted || isNext || isAnothers || contiguous == maxContiguous || l.indent < head.indent && !introduces {
				break
			}
			contiguous++
		} else if l.rule == head.rule && head.rule.Category == "test" {
			break // A subtest has its own finding.
		}
		block = append(block, l)
		if contiguous == 0 || introduces && !isOver {
			certain = len(block)
		}
	}
	return weigh(head, block, certain)
}

func (h *history) blockUntil(position int) []*pastLine {
	head := h.at(position)
	var block []*pastLine
	for l := range h.below(position, maxUntil) {
		if l.rule == head.rule && l.indent <= head.indent || head.rule.until().matches(l.text) {
			break
		}
		block = append(block, l)
	}
	return block
}

// weigh gives each line of head's block its weight. The lines from certain on
// may be another's, and count only if they look like part of a failure.
func weigh(head *pastLine, block []*pastLine, certain int) []clue {
	clues := make([]clue, len(block))
	openings, root := 2, -1
	for i, l := range block {
		weight := weightPlain
		switch {
		case head.rule.Explain != "" && head.rule.explain().matches(l.text):
			weight = weightDecisive
		case l.is(routine|stackFrame) || isMarker(l.text) || l.rule != nil && l.rank == rankConsequence:
			weight = 0
		case isExcerpt(l.text):
			weight = excerptWeight(l, i)
		case l.is(compares) || i < certain && isDifference(l.text[l.indent:]):
			weight = weightComparison
		case l.is(complains):
			weight = weightComplaint
		case i >= certain && (i >= maxLoose || head.is(located)):
			weight = 0
		case i >= certain: // An error that names no place often has it in the next lines.
		case i > 0 && block[i-1].announces() && clues[i-1].weight > weightPlain:
			weight = clues[i-1].weight
		case openings > 0:
			weight = weightOpening
		case l.is(mentions):
			weight = weightMention
		}
		if weight > 0 {
			openings--
		}
		if i >= certain {
			weight *= weightOpening
		}
		if l.is(causedBy) {
			root = i
		}
		clues[i] = clue{l, weight}
	}
	if root >= 0 {
		if block[root].announces() && root+1 < len(block) {
			root++
		}
		clues[root].weight = 1
	}
	return clues
}

// excerptWeight prefers the marked line and the compiler's labels to the source
// around them. The line is the nth of its block.
func excerptWeight(l *pastLine, nth int) float64 {
	switch {
	case l.text[l.indent] == '|' && l.is(compares|complains):
		return weightComplaint
	case l.text[l.indent] == '|' || l.text[l.indent] == '>':
		return weightMention
	case nth < 3:
		return weightPlain
	}
	return 0
}

// isDifference recognises a changed line of a diff.
func isDifference(text []byte) bool {
	return len(text) > 1 && (text[0] == '-' || text[0] == '+') && text[1] != text[0]
}

// isMarker recognises the line on which a compiler only underlines the source.
func isMarker(text []byte) bool {
	return isExcerpt(text) && !slices.ContainsFunc(text, func(b byte) bool { return b|0x20-'a' < 26 })
}

// ownFrame returns the innermost frame in the user's own code, or nil if there
// is none or the finding itself is there.
func (h *history) ownFrame(position int) *pastLine {
	head := h.at(position)
	if head.is(located) && !head.is(inLibrary) {
		return nil
	}
	// Python's frames and GCC's instantiations come first; all others follow.
	above := firstOwnFrame(h.above(position, frameDistance), 3, func(l *pastLine) bool { return l.is(leadsUp) })
	if above != nil {
		return above
	}
	return firstOwnFrame(h.below(position, frameDistance), maxContiguous, func(l *pastLine) bool {
		return l.is(stackFrame) && !l.is(leadsUp) || head.is(located) && l.is(located)
	})
}

// firstOwnFrame searches up to the next finding, or until more than maxGap lines
// in a row are no frames.
func firstOwnFrame(lines iter.Seq[*pastLine], maxGap int, isFrame func(*pastLine) bool) *pastLine {
	gap := 0
	for l := range lines {
		gap++
		if l.isFinding() && l.indent == 0 || gap > maxGap+1 {
			break
		}
		if !isFrame(l) {
			continue
		}
		if l.is(located) && !l.is(inLibrary) {
			return l
		}
		gap = 0
	}
	return nil
}
