//go:build unix

package platform

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:,@%+-][\w./:,@%+=-]*$`)

// CommandLine writes argv so that a POSIX shell reads the same words from it.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		isAssignment := i == 0 && strings.Contains(word, "=")
		if isAssignment || !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
