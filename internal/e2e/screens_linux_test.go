package e2e

import "testing"

func TestAFullScreenProgramThatReadsNoKeysIsWaitedFor(t *testing.T) {
	p, a := withNotes(t, "bash")
	p.write("build", `printf '\033[?1049h'; for n in {1..30}; do printf '\033[Hstep %d' $n; sleep 0.1; done; printf '\033[?1049lbuilt\n'`)
	a.runOnTerminal("bash build").is("exit=0 view=").has("built")
}

func TestAREPLWithoutAHookGetsItsScreenBack(t *testing.T) {
	p, a := withNotes(t, "sqlite3")
	p.write("crash", "\x1b[?1049hboom\n")
	a.eval("sqlite3", ".shell cat crash", "until", "never").is("state=done view=").prints("boom")
	a.eval("sqlite3", "select 1;").prints("1")
}
