package repl_test

import (
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func TestLibeditWithoutAHook(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		preset  string
		prepare func(*testing.T, *desk)
		// print prints the text that stands for TEXT, and shell runs the command that follows it.
		print, shell string
	}{
		{"psql", serveLogins, `\echo 'TEXT'`, `\! `},
		{"sqlite3", func(*testing.T, *desk) {}, "select\n\t'TEXT';", ".shell "},
	} {
		for mode, editrc := range map[string]string{"emacs": "", "vi": "bind -v\n", "off": "edit off\n"} {
			t.Run(c.preset+"/"+mode, func(t *testing.T) {
				t.Parallel()
				testkit.Need(t, c.preset)
				d := newDesk(t)
				c.prepare(t, d)
				preloadLibedit(t, d)
				// Only libedit reads this file, so its complaint shows which editor is in use.
				writeFiles(t, d.home, ".editrc", editrc+"bind proof\n")
				console := d.start(t, c.preset, "")
				if !strings.Contains(console.logged(0), "proof") {
					t.Fatalf("libedit has not read .editrc: %q", console.logged(0))
				}
				prints := func(text string) {
					t.Helper()
					console.eval(strings.Replace(c.print, "TEXT", text, 1)).in(supervisor.Done).is(text)
				}
				prints("a\tb (c)")
				prints(strings.Repeat("wide ", 100) + "end")

				console.awaitPrompt()
				console.send("half")
				console.awaitScreen("the line is half typed", func(row string) bool { return strings.HasSuffix(row, "half") })
				prints("whole")

				console.evalWithin(200*time.Millisecond, c.shell+"sleep 60").in(supervisor.Timeout)
				prints("after")
			})
		}
	}
}
