package terminal

import (
	"bytes"
	"strings"
)

// shownLines and shownBytes bound the code that viewers are shown.
const shownLines, shownBytes = 200, 16 << 10

// AsTyped shows code on a screen as text, whatever control characters it holds. Lines after
// the first are indented, and long code ends in an ellipsis.
func AsTyped(code, indent string) []byte {
	code = strings.TrimRight(code, "\r\n")
	lines := strings.SplitN(code[:min(len(code), shownBytes)], "\n", shownLines+1)
	if len(lines) > shownLines || len(code) > shownBytes {
		lines[len(lines)-1] = "…"
	}
	var shown bytes.Buffer
	for i, line := range lines {
		if i > 0 {
			shown.WriteString(indent)
		}
		shown.WriteString(strings.Map(replaceControl, strings.TrimSuffix(line, "\r")) + "\r\n")
	}
	return shown.Bytes()
}

func replaceControl(r rune) rune {
	if (r < ' ' && r != '\t') || (r >= 0x7f && r <= 0x9f) {
		return '\ufffd'
	}
	return r
}
