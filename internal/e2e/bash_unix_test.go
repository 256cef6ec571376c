//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestBashCodeOfAnyShape(t *testing.T) {
	a := newPaddock(t).agent()
	for _, c := range []struct{ code, exit, out string }{
		{"", "0", ""},
		{"echo pear; (exit 6)", "6", "pear"},
		{"echo $?", "0", "6"},
		{"cat <<'END'\n$HOME\n\n\tx\nEND", "0", "$HOME\n\n\tx"},
		{`echo "a!b" '!!' # it's (`, "0", "a!b !!"},
		{"echo a\r\necho b\r\n", "0", "a\nb"},
		{"printf 'no newline'", "0", "no newline"},
		{"declare -i n=41; declare -a list=(x)", "0", ""},
		{"echo $((n + 1)) ${list[0]}", "0", "42 x"},
		{"alias hi='echo hello'", "0", ""},
		{"hi", "0", "hello"},
		{"return 3; echo not reached", "3", ""},
		{"v=" + strings.Repeat("A", 1<<20) + "; echo ${#v}", "0", "1048576"},
		{`printf '$ \n> \n\033]133;D;0\007'; sleep 0.1; echo after`, "0", "$ \n> \nafter"},
		{`for i in 1 2 3; do printf '\r%s%%' $i; done; echo`, "0", "3%"},
		{`stty -echo; IFS= read -r -d R -p $'\033[6n' at; stty echo; echo answered; stty -icanon; sleep 0.2; read -t 0 || echo once; stty icanon`, "0", "answered\nonce"},
		{`echo "$PAGER $TERM $(stty size) ${!PADDOCK_HOOK*}"`, "0", "cat xterm-256color 43 132 "},
		{"echo $BASH_SILENCE_DEPRECATION_WARNING", "0", "1"},
	} {
		a.eval("bash", c.code).is("state=done restarted= exit=" + c.exit).prints(c.out)
	}
}

func TestBashSurvivesWhatCodeDoesToIt(t *testing.T) {
	p := newPaddock(t)
	p.write(filepath.Join(p.userHome, ".bashrc"), "echo from rc\ntheme() { PS1=\"[$RANDOM]\\n❯ \"; printf '\\033]0;title\\007'; }\nPROMPT_COMMAND=theme\n")
	a := p.agent()
	id := a.eval("bash", "v=kept").prints("").id
	a.call("read", args{"id": id}).is("state=idle").prints("from rc")
	for _, code := range []string{
		`echo "open`, "if true; then", "cat <<END", "PROMPT_COMMAND='PS1=x'; PS0=", "unset PROMPT_COMMAND PS1 PS0", "unalias -a",
		"shopt -u expand_aliases", "set -o vi", "set -o emacs", "IFS=x", "unset IFS", "printf() { :; }", "stty -echo", "stty sane",
		"set -x; set +x", "set -C", "trap 'true' DEBUG", "trap - DEBUG", "clear", "tput smcup", "bash -ic true",
		"exec 3>&1 4>&2 >file 2>&1; echo hidden", "exec >&3 2>&4", "kill -INT $$", "set -euo pipefail",
	} {
		a.eval("bash", code).is("state=done restarted=")
		if !strings.HasPrefix(code, "exec 3") {
			a.eval("bash", `echo "$v"; (exit 7)`).is("state=done exit=7 restarted=").prints("kept")
		}
	}
	// Under set -e a failure ends the code, and not the shell.
	a.eval("bash", "set -e; f() { false; echo no; }; echo yes; f; echo no").is("state=done exit=1").prints("yes")
	// Bash 3 is the exception to its lasting.
	a.eval("bash", "false || echo handled; [[ $- == *e* || $BASH_VERSINFO == 3 ]] && echo strict").is("exit=0").prints("handled\nstrict")
	a.eval("bash", "set +eu; set -x; true").lacks("__pdk")
}

func TestBashDirectoryAndExit(t *testing.T) {
	p := newPaddock(t)
	a, dir := p.agent(), filepath.Dir(p.write("a ]folder/file", ""))
	if got := a.eval("bash", "cd a*", "session", "s").status["cwd"]; got != dir {
		t.Errorf("cwd is %q", got)
	}
	a.eval("bash", "true", "session", "s", "cwd", dir).is("exit=0 cwd=")
	a.eval("bash", "true", "session", "s", "cwd", p.folder).isRefused("cwd")
	a.eval("bash", "true", "session", "s", "env", args{"NEW": "x"}).isRefused("NEW")
	a.eval("node", "1", "session", "s").isRefused("bash")
	id := a.eval("bash", "echo bye; exit 23", "session", "s").is("state=exited exit=23").has("bye").id
	a.call("eval", args{"session": "s", "code": "pwd"}).is("restarted=true id=" + id).prints(p.folder)
}

func TestOverlappingEvalsQueue(t *testing.T) {
	a := newPaddock(t).agent()
	replies := make([]reply, 24)
	var running sync.WaitGroup
	for n := range replies {
		running.Go(func() { replies[n] = a.eval("bash", fmt.Sprintf("echo %d; (exit %[1]d)", n)) })
	}
	running.Wait()
	for n, r := range replies {
		r.is(fmt.Sprintf("exit=%d id=%s", n, replies[0].id)).prints(strconv.Itoa(n))
	}
}

func TestRefusedCodeNeverRuns(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "echo one; until [ -e cue ]; do sleep 0.01; done; echo two; false", "wait_s", 0).is("state=running").id
	a.eval("bash", "touch ran", "wait_s", 0.1).isRefused("busy", "send")
	p.write("cue", "")
	a.call("read", args{"id": id, "wait_s": long}).is("state=done exit=1").has("two")
	a.call("read", args{"id": id, "wait_s": long}).is("state=idle").prints("")
	a.eval("bash", "true").is("exit=0")
	if _, err := os.Stat(filepath.Join(p.folder, "ran")); err == nil {
		t.Error("the refused code ran later")
	}
}

func TestBackgroundOutputBetweenEvalsIsKept(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "( { until [ -e cue ]; do sleep 0.01; done; echo late news; } & )").prints("").id
	p.write("cue", "")
	p.cli("wait", id, "--until", "late news")
	a.eval("bash", "echo mine").prints("mine")
	a.call("read", args{"id": id}).prints("late news")
	a.call("read", args{"id": id, "from": 1}).prints("late news\nmine")
}

func TestStubbornREPLIsRestarted(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.eval("bash", "v=1").id
	a.eval("bash", "trap '' INT; while :; do read -rt 0.1 </dev/zero -N 1 || :; sleep 0.1; done", "timeout_s", 0.5).is("state=timeout restarted=true id=" + id)
	a.eval("bash", `echo "[$v]"`).is("restarted=").prints("[]")
}

func TestSendAtThePrompt(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.eval("bash", "true").id
	a.call("send", args{"id": id, "text": "echo typed; (exit 3)", "wait_s": long}).is("state=done exit=3").prints("typed")
	a.call("send", args{"id": id, "text": `echo "unfinished`, "wait_s": long}).is("state=idle")
	a.eval("bash", "echo whole").is("exit=0").prints("whole")
	a.call("list", args{"id": id}).has("echo typed; (exit 3)  (typed)", "echo whole").lacks("__pdk")
}

func TestEvalsSentTogetherRunInOrder(t *testing.T) {
	p := newPaddock(t)
	p.cli("eval", "bash", "true")
	var calls, want string
	for n := range 10 {
		calls += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"eval","arguments":{"session":"bash","code":"order+=%[1]d"}}}`+"\n", n)
		want += strconv.Itoa(n)
	}
	cmd := p.command("mcp")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, calls)
	for replies, n := bufio.NewScanner(out), 0; n < 10 && replies.Scan(); n++ {
		continue
	}
	in.Close()
	exitOf(cmd)
	if got := p.cli("eval", "bash", "echo $order").stdout; got != want+"\n" {
		t.Errorf("they ran as %s", got)
	}
}

func TestTypingDuringATimeout(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.eval("bash", "(trap '' INT TERM; sleep 50) & sleep 50", "timeout_s", 1, "wait_s", 0).id
	a.call("send", args{"id": id, "text": "v=typed", "wait_s": long})
	a.eval("bash", "echo $v").prints("typed")
}

func TestStopAlsoEndsQueuedCode(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "sleep 50", "wait_s", 0).id
	queued := &mcp.CallToolParams{Name: "eval", Arguments: args{"code": "touch ran", "wait_s": long}}
	queued.SetProgressToken("token")
	go func() { <-a.progress; a.call("stop", args{"id": id}) }()
	if result, err := a.CallTool(t.Context(), queued); err != nil || !result.IsError {
		t.Errorf("the queued code gave %v, %v", result, err)
	}
	a.call("read", args{"id": id}).is("state=stopped")
}

func TestBashrcThatDoesNotFinish(t *testing.T) {
	p := newPaddock(t)
	rc := p.write(filepath.Join(p.userHome, ".bashrc"), "read -r -p 'Passphrase: ' x")
	a := p.agent()
	a.eval("bash", "true", "session", "asks").isRefused("while it starts", "Passphrase")
	a.call("signal", args{"id": "asks", "signal": "INT"})
	a.eval("bash", "(exit 3)", "session", "asks").is("exit=3")
	p.write(rc, "exec bash --norc")
	r := a.eval("bash", "echo other", "session", "execs").is("exit=0 guessed= restarted=").prints("other")
	if !strings.Contains(r.status["warning"], rc) {
		t.Errorf("no warning names the file: %v", r.status)
	}
}

func TestUnreadAnswerOfTheTerminal(t *testing.T) {
	a := newPaddock(t).agent()
	a.eval("bash", `printf '\033[6n\033[c'`).is("exit=0")
	a.eval("bash", "echo fine").is("exit=0").prints("fine")
}

func TestBackgroundLinesAmongEvalsAreAllLogged(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "( { for i in {1..200}; do echo L$i; sleep 0.002; done; touch over; } & )").id
	for a.eval("bash", "[ -e over ]").status["exit"] != "0" {
		continue
	}
	if got := strings.Fields(strings.ReplaceAll(p.cli("logs", id).stdout, "L", "")); strings.Join(got, "\n")+"\n" != numbers(1, 200) {
		t.Errorf("the log has %v", got)
	}
}

func TestTypedLinesAndHistory(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "true").id
	a.call("send", args{"id": id, "text": "echo 1\necho 2\nsleep 0.1; echo 3; (exit 4)", "wait_s": long}).is("state=done exit=4").prints("1\n2\n3")
	a.call("send", args{"id": id, "text": "key=olive-wood", "secret": true, "wait_s": long}).is("state=done")
	a.eval("bash", "exit").is("state=exited")
	if history, _ := os.ReadFile(filepath.Join(p.userHome, ".bash_history")); len(history) > 0 {
		t.Errorf("the history file has %q", history)
	}
}

func TestOutputOfAFilterIsNotLost(t *testing.T) {
	newPaddock(t).agent().call("run", args{"command": "exec > >(tr a-z A-Z); echo hello", "wait_s": long}).is("exit=0").prints("HELLO")
}

func TestSuspendedREPLSaysSo(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.eval("bash", "v=kept").id
	a.call("signal", args{"id": id, "signal": "TSTP"})
	a.eval("bash", "v=lost").isRefused("suspended", "CONT")
	a.call("signal", args{"id": id, "signal": "CONT"})
	a.eval("bash", "echo $v").prints("kept")
}

func TestSendBehindLinesThatAreWaiting(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "until [ -e cue ]; do sleep 0.01; done", "wait_s", 0).id
	a.send(id, "y=5", "wait_s", 0)
	a.send(id, "sleep 0.2", "wait_s", 0)
	replied := make(chan reply)
	go func() { replied <- a.send(id, "echo $((y * 7)); (exit 3)") }()
	p.cli("wait", id, "--until", "exit 3")
	p.write("cue", "")
	(<-replied).is("state=done exit=3").has("35")
}

func (a *agent) send(id, text string, more ...any) reply {
	a.t.Helper()
	return a.call("send", with(args{"id": id, "text": text, "wait_s": long}, more))
}
