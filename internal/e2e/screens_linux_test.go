package e2e

import "testing"

func TestAREPLWithoutAHookGetsItsScreenBack(t *testing.T) {
	p, a := withNotes(t, "sqlite3")
	p.write("crash", "\x1b[?1049hboom\n")
	a.eval("sqlite3", ".shell cat crash", "until", "never").is("state=done view=").prints("boom")
	a.eval("sqlite3", "select 1;").prints("1")
}
