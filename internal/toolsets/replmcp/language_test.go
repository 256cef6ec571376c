package replmcp

import (
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestIsWhole(t *testing.T) {
	shell := map[string]bool{"if a; then\nb\nfi": true, "if a; then\nb": false, "cat <<E\nb": false, "a\nb &&": false, "a\nb \\": false}
	for name, cases := range map[string]map[string]bool{
		"python": {"if a:\n  b": true, "%time a\nawait b": true, "a\nif b:": false, "a(\nb,": false, "a = '''\nb": false},
		"irb":    {"if a\n'é'\nend": true, "if a\nb": false, "a\nb.": false, "a <<E\nb": false},
		"node":   {"a\nawait b": true, "if (a) {\nb": false, "a\nif (b)": false, "a = `\nb": false},
		"bash":   shell, "zsh": shell,
		"custom": {"a\nb": false},
	} {
		t.Run(name, func(t *testing.T) {
			lang := languageOf(name)
			if lang.parser != nil {
				testkit.Need(t, lang.parser[0])
			}
			for code, want := range cases {
				if got := lang.isWhole(t.Context(), code); got != want {
					t.Errorf("%q: got %v", code, got)
				}
			}
		})
	}
}
