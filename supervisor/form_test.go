package supervisor

import (
	"strings"
	"testing"
)

func TestFindForm(t *testing.T) {
	for _, c := range []struct {
		name, output, cursorRow string
		want                    Awaited
	}{
		{"inquirer's list", "? Size\n  small\n❯ large\n\n↑↓ navigate", "", AwaitsChoice},
		{"inquirer's boxes", "? Size\n ◉ small\n❯◯ large", "", AwaitsChoice},
		{"inquirer in ASCII", "? Size\n> small\n  large", "", AwaitsChoice},
		{"inquirer's complaint", "? Size\n> A value is needed", "? Size", AwaitsAnswer},
		{"prompts' list", "? Size › - Use arrow-keys.\n❯   small\n    large", "", AwaitsChoice},
		{"prompts' boxes", "? Size ›\nInstructions:\n    a: all\n◯   small\n◯   large", "", AwaitsChoice},
		{"enquirer's list", "? Size …\n▸ small\n  large", "", AwaitsChoice},
		{"enquirer's boxes", "? Size …\n✔ small\n✔ large", "", AwaitsChoice},
		{"clack's list", "│\n◆  Size\n│  ● small\n│  ○ large\n└", "", AwaitsChoice},
		{"clack's text", "│\n◆  Size\n│  _\n└", "", AwaitsAnswer},
		{"clack's complaint", "▲  Size\n│  _\n└  A value is needed", "", AwaitsAnswer},
		{"a list without a heading", "❯ small\n  large", "", AwaitsChoice},
		{"a list with help", "Size\n> small\n  large\n\n↑/↓ move", "", AwaitsChoice},

		{"an answered question", "? Size large\nserving", "", AwaitsUnknown},
		{"an answered question, last", "? Size large", "", AwaitsUnknown},
		{"clack's success", "◆  Made\n│\n◒  Installing", "", AwaitsUnknown},
		{"clack's farewell", "◆  Made\n│\n└  Done", "", AwaitsUnknown},
		{"a test watcher", " ❯ cart.test.ts (1)\n   × adds\n\n FAIL  Watching...\n   press h to show help", "", AwaitsUnknown},
		{"a list of tasks", "❯ Building\n  ✔ styles", "", AwaitsUnknown},
		{"npm's banner", "> shop@1.0.0 dev\n> vite", "", AwaitsUnknown},
		{"source code", "  1 let a\n> 2 a.b\n  3 end", "", AwaitsUnknown},
		{"untracked files", "? a.txt\n? b.txt", "", AwaitsUnknown},
	} {
		got := findForm(strings.Split(c.output, "\n"), func() string { return c.cursorRow })
		if got.kind != c.want {
			t.Errorf("%s: got %+v, want kind %d", c.name, got, c.want)
		}
	}
}
