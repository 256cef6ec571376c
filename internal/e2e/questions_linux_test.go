package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestProgramsThatAsk(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ program, command, prompt, answer, shows, quit string }{
		{"python3", `python3 -c 'x = 41; breakpoint()'`, "(Pdb)", "p x + 1", "42", "c"},
		{"sqlite3", "sqlite3", "sqlite>", "select 6 * 7;", "42", ".quit"},
		{"gdb", "gdb -q -nx", "(gdb)", "p 6 * 7", "42", "quit"},
		{"node", "node", ">", "6 * 7", "42", ".exit"},
		{"less", "seq 500 | less", "", "G", "", "q"},
	} {
		t.Run(c.program, func(t *testing.T) {
			testkit.Need(t, c.program)
			a := newPaddock(t).agent()
			id := a.onTerminal(c.command).is("state=input hidden=").has(c.prompt).id
			a.send(id, c.answer).is("state=input").has(c.shows)
			a.send(id, c.quit).is("state=done exit=0")
		})
	}
}

func TestProgramsThatOnlySleep(t *testing.T) {
	testkit.Need(t, "node")
	a := newPaddock(t).agent()
	a.onTerminal(`printf 'Working: '; sleep 1; echo ok`).is("state=done").prints("Working: ok")
	a.onTerminal(`node -e 'process.stdin.resume(); console.log("serving"); setTimeout(process.exit, 1000)'`).is("state=done")
}

func TestSecretsReachNothing(t *testing.T) {
	testkit.Need(t, "ssh-keygen")
	p := newPaddock(t)
	p.configure(`audit_log = "audit.log"`)
	a := p.agent()
	id := a.eval("bash", "read -rs -p 'Pin: ' pin; echo; echo ${#pin} $pin").is("state=input hidden=true").prints("Pin: ").id
	a.eval("bash", "true").isRefused("waits for input")
	a.send(id, "lemon-tree").is("state=done").prints("10 [secret]")
	a.eval("bash", "read -r -p 'Token: ' token; echo ${#token}").is("state=input hidden=")
	a.send(id, "melon-vine", "secret", true).is("state=done").has("10").lacks("melon")
	a.send(id, "key=olive-wood", "secret", true).is("state=done")
	a.eval("bash", "echo ${#key}").prints("10")
	a.call("list", args{"id": id}).lacks("olive")
	a.call("read", args{"id": id, "view": "screen"}).lacks("melon").lacks("olive")

	a.eval("bash", "read -rs -n 10 -p 'Code> ' code").is("state=input")
	a.send(id, "mango-leaf", "enter", false).is("state=done")

	keygen := a.onTerminal("ssh-keygen -q -t ed25519 -f key").is("state=input hidden=true").id
	a.send(keygen, "peach-stone").is("state=input hidden=true")
	a.send(keygen, "peach-stone").is("state=done exit=0")
	p.cli("daemon", "stop")
	for _, secret := range []string{"lemon-tree", "melon-vine", "olive-wood", "peach-stone", "mango-leaf"} {
		if p.stored(secret) {
			t.Errorf("%s is stored", secret)
		}
	}
}

func TestLongLineArrivesWholeOrIsRefused(t *testing.T) {
	a := newPaddock(t).agent()
	line := strings.Repeat("x", 20000)
	id := a.onTerminal("head -n 1 | wc -c").is("state=input").id
	a.send(id, line).is("state=done")
	a.call("read", args{"id": id, "tail": 1}).has("20001")
	id = a.call("run", args{"command": "sleep 100", "tty": true, "background": true}).id
	a.send(id, line).isRefused("nothing was sent", "4095")
}

func TestScreenKeysAndResize(t *testing.T) {
	testkit.Need(t, "vim")
	p := newPaddock(t)
	a := p.agent()
	id := a.onTerminal("vim -u NONE -N -n note; cat note; stty size").is("state=input").id
	a.send(id, "ione\n山 two", "enter", false, "keys", []string{"Escape", "Up", "0"}).is("state=input")
	a.call("manage", args{"id": id, "action": "resize", "value": "60x10"}).is("")
	testkit.Eventually(t, "vim has redrawn", func() bool {
		r := a.call("read", args{"id": id, "view": "screen"})
		return strings.HasPrefix(r.out, "one\n山 two\n~") && r.status["cursor"] == "1,1" && strings.Count(r.out, "\n") < 10
	})
	a.send(id, ":wq").is("state=done exit=0").has("one\n山 two\n10 60")
}

func TestEvalWithoutAHook(t *testing.T) {
	testkit.Need(t, "sqlite3")
	a := newPaddock(t).agent()
	id := a.eval("sqlite3", "create table t(n);\ninsert into t\nvalues (41);").is("state=done guessed=true exit=").prints("").id
	a.eval("sqlite3", "select n + 1 from t;\nselect 'sqlite> ';\nselect '"+strings.Repeat("w", 300)+"';").prints("42\nsqlite> \n" + strings.Repeat("w", 300))
	a.eval("sqlite3", "select 1").is("state=input").has("...>")
	a.send(id, ";").is("state=done guessed=true").prints("1")
	a.send(id, "select 2;").is("state=done guessed=true").prints("2")
	a.eval("sqlite3", "with recursive r(n) as (select 1 union all select n from r) select count(*) from r;", "timeout_s", 0.5).is("state=timeout restarted=")
	a.eval("sqlite3", "select n from t;").prints("41")
	a.call("read", args{"id": id}).is("state=idle").lacks("select")
}

func TestEvalAtNestedPrompts(t *testing.T) {
	testkit.Need(t, "python3")
	a := newPaddock(t).agent()
	a.eval("python", "def f():\n    x = 41\n    breakpoint()\n    return x\nf()").is("state=input").has("(Pdb)")
	a.eval("python", "x + 1").is("state=done guessed=true exit=").prints("42")
	a.eval("python", "continue").is("state=done exit=0").prints("41")
	a.eval("python", "1 + 1").is("exit=0 guessed=").prints("2")

	a.eval("bash", "python3 -q", "env", args{"PYTHON_BASIC_REPL": "1"}).is("state=input")
	a.eval("bash", "for i in (1, 2):\n    print(i)").is("guessed=true").prints("1\n2")
	a.eval("bash", "exit()").is("state=done exit=0")
	a.eval("bash", "exec bash --norc").is("state=input")
	a.eval("bash", "echo $((6 * 7))").is("state=done guessed=true").prints("42")
	a.eval("bash", "sleep 100", "timeout_s", 0.3).is("state=timeout restarted=")
	a.eval("bash", "echo back").prints("back")
}

func TestTeachingAPrompt(t *testing.T) {
	p := newPaddock(t)
	script := p.write("odd", `while read -r -p "odd[$((++n))]~ " line; do echo "<$line>"; done`)
	p.write(filepath.Join(p.home, "presets", "odd", "preset.toml"), "command = ['bash', '"+script+"']\nprompt = 'never> '")
	a := p.agent()
	a.call("run", args{"argv": []string{"bash", script}, "tty": true, "name": "plain", "wait_s": long}).is("state=input")
	a.call("eval", args{"session": "plain", "code": "one"}).isRefused("odd[1]~", "manage action=prompt")
	a.call("manage", args{"id": "plain", "action": "prompt", "value": `odd\[\d+\]~`}).is("")
	a.call("eval", args{"session": "plain", "code": "one\ntwo"}).is("state=done guessed=true").prints("<one>\n<two>")

	a.eval("odd", "one", "session", "preset").isRefused("odd[1]~", "manage action=prompt")
	a.call("manage", args{"id": "preset", "action": "prompt", "value": "[1]~ "}).is("")
	a.eval("odd", "one", "session", "preset").is("state=input").has("<one>", "odd[2]~", "manage action=prompt")
	a.call("manage", args{"id": "preset", "action": "prompt", "value": "]~"}).is("")
	a.eval("odd", "two", "session", "preset").is("state=done guessed=true").prints("<two>")
}

func TestTimeoutAtAQuestionKeepsVariables(t *testing.T) {
	testkit.Need(t, "pwsh")
	a := newPaddock(t).agent()
	id := a.eval("pwsh", "$v = 'kept'").id
	if r := a.eval("pwsh", "Read-Host Name; $v = 'lost'", "timeout_s", 1); r.status["state"] != "timeout" {
		a.call("read", args{"id": id, "until": "never", "wait_s": long}).is("state=timeout restarted=")
	}
	a.eval("pwsh", "$v").is("restarted=").prints("kept")
}
