package digest

import "bytes"

// A splitLine is a line of a log, told apart from the prefixes that CI systems, process managers
// and build tools put before it. Its slices point into the line.
type splitLine struct {
	// text is what the tool itself printed, with its indentation. It is empty for a line that is only a prefix.
	text []byte
	// tagged is text with the level's tag still before it, as in "[error] no such file". It is text if there is no tag.
	tagged []byte
	// level is "error", "warning" or "info" if a prefix gave one, and empty otherwise.
	level string
	// source is the innermost name in the prefixes: a service, a task, or a CI job and its step with a tab between.
	source []byte
	// sourceID is the same for lines whose prefixes hold the same names, and 0 if they hold none.
	sourceID uint64
}

// splitPrefix takes the prefixes off a line. It goes by shape alone, so a caller that finds nothing
// in the text must still search the whole line.
func splitPrefix(line []byte) splitLine {
	text := bytes.TrimPrefix(line, []byte("\ufeff"))
	return splitLine{text: text, tagged: text}
}
