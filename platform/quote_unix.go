//go:build unix

package platform

// QuoteKey is the key that makes a line editor take the next one as text, which is
// Ctrl-V. It is "" while the terminal itself gathers lines, and on Windows.
func (t *Tree) QuoteKey() string {
	if t.terminal == nil || t.LineLimit() > 0 {
		return ""
	}
	return "\x16"
}
