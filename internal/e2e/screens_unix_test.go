//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// withNotes gives the workspace a file of 299 rows, and returns an agent.
func withNotes(t *testing.T, programs ...string) (*paddock, *agent) {
	testkit.Need(t, programs...)
	p := newPaddock(t)
	var notes strings.Builder
	for n := 1; n < 300; n++ {
		fmt.Fprintf(&notes, "row %d.\n", n)
	}
	p.write("notes", notes.String())
	return p, p.agent()
}

func (a *agent) runOnTerminal(command string, more ...any) reply {
	a.t.Helper()
	return a.call("run", with(args{"command": command, "tty": true, "wait_s": long}, more))
}

// typeKeys types text without Enter.
func (a *agent) typeKeys(id, text string, more ...any) reply {
	a.t.Helper()
	return a.call("send", with(args{"id": id, "text": text, "enter": false, "wait_s": long}, more))
}

func TestEachStepInVimIsOneCall(t *testing.T) {
	p, a := withNotes(t, "vim", "bash")
	id := a.eval("bash", "echo before; vim --clean -n notes; echo after").
		is("state=input view=screen cursor=1,1").has("before\n[the screen:]\nrow 1.\n").id
	a.typeKeys(id, "ihello ").is("view=screen cursor=1,7").has("hello row 1.", "-- INSERT --").lacks("before")
	a.typeKeys(id, "", "keys", []string{"Escape"}).is("view=screen cursor=1,6").lacks("-- INSERT --").lacks("^[")
	a.call("read", args{"id": id}).is("state=input view=screen").has("hello row 1.")
	a.call("read", args{"id": id, "view": "text"}).is("view= cursor=").prints("")
	a.call("signal", args{"id": id, "signal": "INT", "wait_s": 1}).is("view=screen").has("hello row 1.")
	a.typeKeys(id, ":wq\n", "until", "after").is("view=").has("after")
	if saved, _ := os.ReadFile(filepath.Join(p.folder, "notes")); !strings.HasPrefix(string(saved), "hello row 1.") {
		t.Errorf("vim saved %.20q", saved)
	}
}

func TestPagersShowTheirScreens(t *testing.T) {
	for _, pager := range []string{"less notes", "less -X notes", "LESS=FRX less <notes"} {
		t.Run(pager, func(t *testing.T) {
			_, a := withNotes(t, "less")
			id := a.runOnTerminal("echo before; " + pager + "; echo after").is("state=input view=screen").has("before\n[the screen:]\nrow 1.\n").id
			a.typeKeys(id, "/row 250\n", "until", `row 260\.`).is("matched=true view=screen").has("row 250.").lacks("row 1.")
			a.call("read", args{"id": id, "until": `row 1\.`}).is("matched= view=screen").lacks("[the screen:]")
			a.typeKeys(id, "q", "until", "after").is("view=").has("after")
			a.call("read", args{"id": id}).lacks("row 250.")
		})
	}
}

func TestUntilFollowsTypedLinesToAScreen(t *testing.T) {
	_, a := withNotes(t, "bash", "less")
	id := a.eval("bash", "true").id
	a.typeKeys(id, "less notes\n", "until", `row 9\.`).is("matched=true view=screen").has("row 9.")
}

// slowScreen draws in pieces, and takes its time over each key.
const slowScreen = `stty -icanon -echo; printf '\033[?1049h\033[H'
n=0
while printf '\033[H\033[2Jrea'; sleep 0.1; printf '\033[2;1Hkeys: %d\033[1;4Hdy' $n; read -r -n1; do
  sleep 0.3; n=$((n+1))
done`

func TestUntilWaitsOutAStaleScreen(t *testing.T) {
	p, a := withNotes(t, "bash")
	p.write("slow", slowScreen)
	id := a.runOnTerminal("bash slow", "until", "ready").is("matched=true view=screen").prints("ready\nkeys: 0").id
	a.typeKeys(id, "x", "until", "ready").is("matched=true").prints("ready\nkeys: 1")
}

func TestAScreenThatNeverRestsIsShown(t *testing.T) {
	p, a := withNotes(t, "bash")
	p.write("busy", `printf '\033[?1049h'; for n in {1..3000}; do printf '\033[Hframe %d' $n; sleep 0.02; done`)
	id := a.runOnTerminal("bash busy", "until", "frame 3").is("view=screen matched=true").has("frame ").id
	a.typeKeys(id, "x").is("view=screen").has("frame ")
}

func TestWhatIsNoFullScreenProgram(t *testing.T) {
	_, a := withNotes(t, "bash")
	a.runOnTerminal(`printf '\033[H\033[2J\033[?25l\r1%%\r100%%\ngo on? '; read x`).is("state=input view=").has("100%\ngo on?")
	// A program that is killed leaves the terminal on its alternate screen.
	a.eval("bash", `printf '\033[?1049h'`).is("exit=0 view=")
	a.eval("bash", `read -p 'name? '`).is("state=input view=").has("name?")
}

func TestAScreenThatIsNeverLeftIsLogged(t *testing.T) {
	p, a := withNotes(t, "bash")
	p.write("crash", `printf '\033[?1049h\033[Hmenu\033[3;1H'; echo 'a.c:1:1: error: no flour'; seq $1; exit 1`)
	id := a.runOnTerminal("echo before; bash crash 1").is("exit=1").prints("before\nmenu\n\na.c:1:1: error: no flour\n1").id
	a.call("read", args{"id": id, "view": "summary"}).has("1 error", "no flour")
	a.call("read", args{"id": id, "view": "screen"}).has("menu").lacks("before")
	a.eval("bash", "bash crash 100").is("exit=1").has("no flour\n1\n2\n", "99\n100")
	a.eval("bash", "echo next").is("exit=0 view=").prints("next")

	p.write("stuck", `trap 'printf "\033[?1049l"; exit' INT TERM; printf '\033[?1049hloading'; sleep 60 & wait`)
	a.runOnTerminal("bash stuck", "timeout_s", 1, "until", "never").is("state=timeout").has("loading")
	a.eval("bash", "bash stuck", "timeout_s", 1, "until", "never").is("state=timeout").has("loading")
	a.eval("bash", "echo next").is("exit=0 view=").prints("next")
}

func TestAnImpliedEnterDoesNotOutliveTheScreen(t *testing.T) {
	for _, pager := range []string{"less notes", "less -X notes"} {
		t.Run(pager, func(t *testing.T) {
			_, a := withNotes(t, "bash", "less")
			code := pager + `; read -p 'Delete all? ' a; echo "got [$a]"`
			id := a.eval("bash", code).is("view=screen").id
			a.call("send", args{"id": id, "text": "/row 250", "wait_s": long}).is("view=screen").has("row 260.")
			a.call("send", args{"id": id, "text": "q", "wait_s": long}).is("state=input view=").has("Delete all?")
			a.call("send", args{"id": id, "text": "n", "wait_s": long}).is("exit=0").has("got [n]")
			a.eval("bash", code).is("view=screen")
			a.call("send", args{"id": id, "text": "q", "enter": true, "until": "got", "wait_s": long}).has("got []")
		})
	}
}

func TestAScreenKeepsSecretsAndItsBudget(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	p.configure("reply_bytes = 1000")
	p.write("draw", `read -r -s -p 'Password: ' word; printf '\033[?1049h\033[1;4H%s\033[1;1H%s\n' "${word:3}" "${word:0:3}"
for n in {1..30}; do printf '%0100d\n' $n; done; read -r`)
	a := p.agent()
	id := a.runOnTerminal("bash draw").is("state=input").id
	screen := a.typeKeys(id, "swordfish\n", "secret", true, "until", "0030").is("view=screen").has("[secret]").lacks("swordfish")
	if len(screen.out) > 1000 || screen.status["omitted"] == "" {
		screen.fail("want at most 1000 bytes, and the rest counted")
	}
}

func TestViewsOfACommandsOutput(t *testing.T) {
	p, a := withNotes(t, "bash")
	a.call("run", args{"command": "touch ran", "view": "screen"}).isRefused("tty")
	if _, err := os.Stat(filepath.Join(p.folder, "ran")); err == nil {
		t.Error("a refused command ran")
	}
	a.runOnTerminal(`printf 'one\n\033[1;2Hwl\n'`, "view", "screen").is("exit=0 view=screen cursor=2,1").prints("owl")

	a.eval("bash", "echo 'a.c:1:1: error: no flour'")
	id := a.eval("bash", "seq 500; echo 'a.c:3:1: error: no oven'; seq 500", "view", "summary").is("view=summary").has("no oven").lacks("no flour").lacks("499").id
	a.call("read", args{"id": id}).is("view=").prints("")
	a.call("read", args{"id": id, "view": "summary"}).is("view=summary").has("no oven")

	id = a.call("run", args{"command": "cat", "background": true}).id
	a.call("send", args{"id": id, "text": "refused", "view": "screen"}).isRefused("tty")
	a.call("send", args{"id": id, "text": "b.c:2:1: error: no salt", "eof": true, "until": "never", "wait_s": long, "view": "summary"}).has("1 error", "no salt")
	a.call("read", args{"id": id, "from": 1}).lacks("refused")
}

func TestUntilOnEvalSeesOnlyItsOutput(t *testing.T) {
	for _, c := range []struct{ preset, program, earlier, code string }{
		{"bash", "bash", "echo old", "sleep 0.1; echo new; until [ -e go ]; do sleep 0.01; done; echo end"},
		{"python", "python3", "print('old')", "import os, time\ntime.sleep(0.1); print('new')\nwhile not os.path.exists('go'): time.sleep(0.01)\nprint('end')"},
		{"sqlite3", "sqlite3", "select 'old';", ".shell sleep 0.1; echo new; until [ -e go ]; do sleep 0.01; done; echo end"},
	} {
		t.Run(c.preset, func(t *testing.T) {
			p, a := withNotes(t, c.program)
			a.eval(c.preset, c.earlier).prints("old")
			id := a.eval(c.preset, c.code, "until", `\S`).is("matched=true").prints("new").id
			p.write("go", "")
			a.call("read", args{"id": id, "wait_s": long, "until": "end"}).is("matched=true").has("end")
		})
	}
}
