package digest

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rank orders findings from the most telling to the least.
type rank int

const (
	rankError       rank = iota // It is a known tool's error, or a crash.
	rankLooseError              // The line merely says "error".
	rankConsequence             // The line says that something else failed.
	rankWarning
	rankInfo
	rankCount
)

func (r rank) severity() string {
	switch r {
	case rankWarning:
		return "warning"
	case rankInfo:
		return "info"
	}
	return "error"
}

// rankOf reads a tool's word or sign for a severity.
func rankOf(word string, otherwise rank) rank {
	switch word {
	case "error", "Error", "ERROR", "fatal", "FATAL", "E", "F", "✖", "×":
		return rankError
	case "warning", "Warning", "WARNING", "warn", "WARN", "W", "C", "R", "⚠", "‼", "!":
		return rankWarning
	case "info", "INFO", "note", "i", "ℹ":
		return rankInfo
	}
	return otherwise
}

// finding is one diagnostic. Its buffers are reused from one to the next.
type finding struct {
	rule   *rule
	rank   rank
	number int64
	line   []byte
	focus  int // The message starts here in line.
	fields [fieldCount][]byte
	// detail is a neighbouring line that completes this one, and detailNumber
	// its place in the log.
	detail       []byte
	detailNumber int64
	logged       []pastLine // These are the lines that its test printed earlier.
	source       []byte
	sourceID     uint64
	position     int // It is the line's place in the history.
	step         int
	placeInRun   int
	isAside      bool // It is set in a CI system's own lines, such as those of its clean-up.
}

// start fills f from a match of r.
func (f *finding) start(r *rule, number int64, m *match) {
	f.rule, f.number, f.detail, f.logged = r, number, f.detail[:0], nil
	f.line = append(f.line[:0], m.line...)
	f.focus, _ = m.span(messageField)
	for i := range f.fields {
		f.fields[i] = append(f.fields[i][:0], m.text(field(i))...)
	}
	f.rank = rankOf(string(f.fields[severityField]), rankOf(r.Severity, rankError))
	switch {
	case f.rank != rankError:
	case r.Consequence != "" && r.consequence().matches(m.line):
		f.rank = rankConsequence
	case r.Loose:
		f.rank = rankLooseError
	}
}

// complete adds what a match of the rule's detail expression found.
func (f *finding) complete(number int64, m *match) {
	f.detail, f.detailNumber = append(f.detail[:0], m.line...), number
	for i := range f.fields {
		if text := m.text(field(i)); len(text) > 0 {
			f.fields[i] = append(f.fields[i][:0], text...)
		}
	}
	f.rank = rankOf(string(m.text(severityField)), f.rank)
}

// isIncomplete reports whether f lacks what its rule needs to count it.
func (f *finding) isIncomplete() bool {
	return f.rule.NeedsFile && len(f.fields[fileField]) == 0 || f.rule.NeedsDetail && len(f.detail) == 0
}

// subject is the text by which f is compared with other findings.
func (f *finding) subject() []byte {
	if message := f.fields[messageField]; len(message) > 0 {
		return message
	}
	return f.line
}

// clip returns text as one printable line. Of a long one it shows the part at
// focus and the end.
func clip(text []byte, focus int) string {
	text = bytes.TrimRight(text, " \t\r━") // Biome fills its headings with a rule.
	var before, after string
	if len(text) > maxText+maxEnding && focus > maxText/2 {
		text, before = text[runeStart(text, focus-maxText/3):], "…"
	}
	if len(text) > maxText+maxEnding {
		after = "…" + string(text[runeStart(text, len(text)-maxEnding):])
		text = text[:runeStart(text, maxText)]
	}
	return before + strings.Map(printable, string(text)+after)
}

// appendClippable appends as much of text as clip needs to give the same result.
func appendClippable(kept, text []byte) []byte {
	const head, ending = maxText + utf8.UTFMax, maxEnding + utf8.UTFMax
	if len(text) <= head+ending {
		return append(kept, text...)
	}
	return append(append(kept, text[:head]...), text[len(text)-ending:]...)
}

func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return ' '
	}
	return r
}

// runeStart moves an offset back to the start of its character.
func runeStart(text []byte, at int) int {
	for back := 0; back < utf8.UTFMax-1 && at > 0 && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}
