//go:build windows

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// A windowsREPL is the same small programs in one language.
type windowsREPL struct {
	set, get   string // a variable, to 42
	fail, ask  string
	spin       string // prints "spinning", and never ends
	cd         string // to the folder %s
	echo       string // prints %s
	run, spawn func(argv []string) string
}

func quoted(argv []string) string {
	data, _ := json.Marshal(argv)
	return string(data)
}

var windowsREPLs = map[string]windowsREPL{
	"bash": {
		set: "x=42", get: "echo $x", fail: "false", ask: `read -r -p 'Name? ' name; echo "got $name"`,
		spin: "echo spinning; while :; do :; done", cd: "cd '%s'", echo: "echo '%s'",
		run:   func(argv []string) string { return "'" + strings.Join(argv, "' '") + "'" },
		spawn: func(argv []string) string { return "'" + strings.Join(argv, "' '") + "' &" },
	},
	"cmd": {
		set: "set /a X=6*7 >nul", get: "echo %X%", fail: "exit /b 1", ask: "set /p NAME=Name? \necho got %NAME%",
		spin: testkit.Quote(testkit.Helper("print", "spinning", "sleep")), cd: `cd "%s"`, echo: "echo %s",
		run: testkit.Quote,
		spawn: func(argv []string) string {
			return testkit.Quote(testkit.Helper(append([]string{"via", "group"}, argv[2:]...)...))
		},
	},
	"pwsh": {
		set: "$x = 6 * 7", get: "$x", fail: "throw 'no'", ask: `"got $(Read-Host 'Name?')"`,
		spin: "'spinning'; while ($true) {}", cd: "Set-Location '%s'", echo: "'%s'",
		run: func(argv []string) string { return "& " + testkit.Quote(argv) },
		spawn: func(argv []string) string {
			return fmt.Sprintf("Start-Process -NoNewWindow '%s' '%s'", argv[0], testkit.Quote(argv[1:]))
		},
	},
	"python": {
		set: "x = 6 * 7", get: "x", fail: "1 / 0", ask: "print('got', input('Name? '))",
		spin: "print('spinning')\nwhile True: pass", cd: "import os; os.chdir('%s')", echo: "print('%s')",
		run:   func(argv []string) string { return "import subprocess; subprocess.run(" + quoted(argv) + ")" },
		spawn: func(argv []string) string { return "import subprocess; p = subprocess.Popen(" + quoted(argv) + ")" },
	},
	"node": {
		set: "let x = 6 * 7", get: "x", fail: "null.x",
		ask:  "const rl = readline.promises.createInterface(process.stdin, process.stdout); const n = await rl.question('Name? '); rl.close(); console.log('got', n)",
		spin: "console.log('spinning'); for (;;);", cd: "process.chdir('%s')", echo: "console.log('%s')",
		run: func(argv []string) string {
			return "var [program, ...rest] = " + quoted(argv) + "; await events.once(child_process.spawn(program, rest), 'exit')"
		},
		spawn: func(argv []string) string {
			return "var [program, ...rest] = " + quoted(argv) + "; void child_process.spawn(program, rest, { stdio: 'inherit' })"
		},
	},
}

var windowsCases = map[string]func(t *testing.T, p *paddock, a *agent, preset string, r windowsREPL){
	"state, status and output": func(t *testing.T, p *paddock, a *agent, preset string, r windowsREPL) {
		a.eval(preset, r.set).is("state=done exit=0").prints("")
		a.eval(preset, r.fail).is("state=done exit=1")
		a.eval(preset, r.get).is("state=done exit=0").prints("42")
		for i := range 60 { // well past the first screenful
			line := strings.Repeat("word ", 11*i) + fmt.Sprint(i)
			a.eval(preset, fmt.Sprintf(r.echo, line)).is("exit=0").prints(line)
		}
		dir := filepath.Dir(p.write("a & (b)/file", ""))
		if got := a.eval(preset, fmt.Sprintf(r.cd, filepath.Base(dir))).is("exit=0"); got.status["cwd"] != dir {
			got.fail("want cwd=%s", dir)
		}
		id := a.eval(preset, r.ask).is("state=input").has("Name?").id
		a.call("send", args{"id": id, "text": "ada", "until": "got ada", "wait_s": long}).has("got ada")
		a.call("manage", args{"id": id, "action": "info"}).is("exit=0")
		if preset == "cmd" {
			testkit.SkipUnderWine(t, "cmd reads a batch file in the OEM code page")
		}
		a.eval(preset, fmt.Sprintf(r.echo, "é漢")).prints("é漢")
	},
	"Ctrl-C keeps variables": func(t *testing.T, _ *paddock, a *agent, preset string, r windowsREPL) {
		if preset == "cmd" {
			testkit.SkipUnderWine(t, "cmd has no Ctrl-C handler")
		}
		a.eval(preset, r.set)
		id := a.eval(preset, r.spin, "wait_s", 0.1).id
		testkit.Eventually(t, "it spins", func() bool { return strings.Contains(a.call("read", args{"id": id, "from": 1}).out, "spinning") })
		testkit.Eventually(t, "it is interrupted", func() bool {
			a.call("signal", args{"id": id, "signal": "INT"})
			return a.call("read", args{"id": id, "wait_s": 2}).status["state"] == "done"
		})
		a.eval(preset, r.get).is("restarted=").prints("42")
	},
	"a timeout ends one command": func(t *testing.T, _ *paddock, a *agent, preset string, r windowsREPL) {
		earlier, doomed := testkit.NewChild(t, "earlier"), testkit.NewRunaways(t)
		a.eval(preset, r.set)
		a.eval(preset, r.spawn(earlier.Argv())).is("exit=0")
		testkit.Eventually(t, "the earlier child runs", earlier.Started)
		id := a.eval(preset, r.run(doomed.Argv), "timeout_s", 8, "wait_s", 0.1).id
		doomed.AwaitStart(t)
		reply := a.call("read", args{"id": id, "wait_s": long}).is("state=timeout")
		doomed.AssertGone(t)
		if preset == "cmd" {
			testkit.SkipUnderWine(t, "cmd has no Ctrl-C handler")
		}
		if reply.is("restarted="); !earlier.Alive() {
			t.Error("an earlier command's child was hit")
		}
		a.eval(preset, r.get).prints("42")
	},
	"a half-typed line is abandoned": func(t *testing.T, _ *paddock, a *agent, preset string, r windowsREPL) {
		if preset == "cmd" {
			testkit.SkipUnderWine(t, "cmd has no Ctrl-C handler")
		}
		earlier := testkit.NewChild(t, "earlier")
		id := a.eval(preset, r.spawn(earlier.Argv())).is("exit=0").id
		testkit.Eventually(t, "the earlier child runs", earlier.Started)
		a.eval(preset, r.set)
		a.call("send", args{"id": id, "text": "half", "enter": false, "wait_s": 0})
		if a.eval(preset, r.get).is("exit=0").prints("42"); !earlier.Alive() {
			t.Error("an earlier command's child was hit")
		}
	},
	"a stop and the daemon's death": func(t *testing.T, p *paddock, a *agent, preset string, r windowsREPL) {
		stopped, orphaned := testkit.NewRunaways(t), testkit.NewRunaways(t)
		id := a.eval(preset, r.run(stopped.Argv), "session", "first", "wait_s", 0.1).id
		a.eval(preset, r.run(orphaned.Argv), "session", "second", "wait_s", 0.1)
		stopped.AwaitStart(t)
		a.call("stop", args{"id": id, "grace_s": 0.2}).is("state=stopped survivors=")
		stopped.AssertGone(t)
		orphaned.AwaitStart(t)
		p.kill(p.daemonPID())
		orphaned.AwaitGone(t)
		a.call("read", args{"id": "second"}).is("state=lost")
	},
}

func TestWindowsREPLs(t *testing.T) {
	t.Parallel()
	for preset, repl := range windowsREPLs {
		for name, test := range windowsCases {
			t.Run(preset+"/"+name, func(t *testing.T) {
				testkit.Need(t, preset)
				p := newPaddock(t)
				test(t, p, p.agent(), preset, repl)
			})
		}
	}
}

func TestCmdPromptsInsideACommand(t *testing.T) {
	p := newPaddock(t)
	p.write("noisy.cmd", "echo one\r\n"+testkit.Quote(testkit.Helper("print", "two"))+"\r\n")
	a := p.agent()
	a.eval("cmd", "cmd /c noisy.cmd\nset\necho three").is("state=done exit=0 guessed=").has("echo one", "two", "PROMPT=", "three")
	a.eval("cmd", "prompt $G\ncls\necho four").is("exit=0").prints("four")
	id := a.eval("cmd", "set X=five").id
	a.call("send", args{"id": id, "text": "echo %X%", "wait_s": long}).is("state=done guessed=true").has("five").lacks("echo")
	a.eval("cmd", "echo six").is("exit=0").prints("six")
}

// Wine paints at once, so the hook has to play the part of a console that does not.
func TestStartMarkErasedBeforeItIsPainted(t *testing.T) {
	testkit.Need(t, "python")
	a := newPaddock(t).agent()
	a.eval("python", "import _paddock, os; real = _paddock.mark; _paddock.mark = lambda m: os.system('cls') if m == 'T' else real(m)")
	a.eval("python", "6 * 7").is("state=done exit=0").prints("42")
}

func TestRunOnWindows(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("run", args{"command": `echo "a & b"& exit 3`, "shell": "cmd", "wait_s": long}).is("state=done exit=3").prints(`"a & b"`)
	id := a.call("run", args{"argv": testkit.Helper("sleep"), "background": true}).id
	a.call("signal", args{"id": id, "signal": "HUP"}).isRefused("HUP", "no meaning")
	if r := p.pipe("in\n", append([]string{"run", "--"}, testkit.Helper("cat", "warn", "err", "exit", "5")...)...); r != (result{5, "in\n", "err\n"}) {
		t.Errorf("in the foreground: %+v", r)
	}
	testkit.Need(t, "pwsh")
	a.call("run", args{"command": "'é' * 2", "wait_s": long}).is("state=done exit=0").prints("éé")
}
