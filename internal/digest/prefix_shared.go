package digest

import (
	"bytes"
	"slices"
)

// maxLabel is how many bytes a label may have.
const maxLabel = 80

// A sharedLabel finds a prefix of no known form, such as "(eu-west) " or "deploy web: ". Many tools start
// their own lines alike, so a label counts only when neighbouring lines share it and it hides a diagnostic
// from the patterns. It then counts for as long as the lines have it.
type sharedLabel struct {
	previous     [maxLabel]byte // This is the start of the previous line's text.
	previousSize int
	size         int // The label is this much of previous, without the space after it. It is 0 if there is none.
}

// takeSharedLabel moves past the label that a line's text starts with, if it has one.
func (s *prefixScanner) takeSharedLabel(split *splitLine) {
	label, text := &s.label, split.text
	shared := sharedStart(label.previous[:label.previousSize], text)
	label.previousSize = copy(label.previous[:], text)
	end := label.size
	isKnown := end > 0 && shared >= end && afterSpace(text, end) > 0
	if !isKnown {
		label.size = 0
		end = labelEnd(text, shared)
	}
	if end == 0 {
		return
	}
	// The label is no source of its own, because the lines before it was found still have it.
	behind := *split
	behind.take(prefix{size: afterSpace(text, end)})
	s.takeKnown(&behind)
	if isKnown || s.isHidden(behind.text, text) {
		label.size = end
		*split = behind
	}
}

// isHidden reports whether the patterns know more of a line's text than of the whole line.
func (s *prefixScanner) isHidden(text, whole []byte) bool {
	// No pattern takes these lines, but they decide how the next ones are read.
	if hasAt(text, 0, "=== RUN ") || opensExceptionGroup(text[skip(text, 0, isSpace):]) {
		return true
	}
	behind, _ := firstMatch(s.banks, text)
	if behind == nil {
		return false
	}
	before, _ := firstMatch(s.banks, whole)
	if before == nil {
		return true
	}
	isHarmless := behind.Ignore != "" && behind.ignore().matches(text)
	return before.Fallback && (!behind.Fallback || isHarmless)
}

// labelEnd returns the end of the label in the first size bytes of b, or 0. A label ends in a mark and a
// space. It holds no place in a file, and no word for a level.
func labelEnd(b []byte, size int) int {
	if !slices.ContainsFunc(b[:size], isLabelMark) {
		return 0
	}
	hasWord := false
	for i := 0; i < size; {
		if word := skip(b, i, isLetter); word > i {
			if isVerdict(b[i:word]) || isChatter(b[i:word]) {
				return 0
			}
			hasWord, i = true, word
			continue
		}
		if hasWord && (b[i] == ':' || b[i] == '(') && isDigit(at(b, i+1)) && bytes.IndexByte(b[:i], '.') >= 0 {
			return 0
		}
		isGutter := i == 0 && b[i] == '|'
		isEnd := hasWord && isLabelMark(b[i])
		i++
		if (isGutter || isEnd) && afterSpace(b, i) > 0 {
			return i
		}
	}
	return 0
}

// isChatter reports whether a word marks a line as harmless.
func isChatter(word []byte) bool {
	switch string(word) {
	case "info", "INFO", "debug", "DEBUG", "trace", "TRACE", "hint", "help", "notice", "NOTICE":
		return true
	}
	return false
}

func isLabelMark(c byte) bool {
	return c == ':' || c == '|' || c == '>' || c == ']' || c == ')' || c == '}'
}
