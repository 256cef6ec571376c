package e2e

import (
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func (r reply) hints(want string) reply {
	if r.status["hint"] != want {
		r.fail("want the hint %q", want)
	}
	return r
}

func TestHintsAtQuestionsAndPrompts(t *testing.T) {
	a := newPaddock(t).agent()
	for command, want := range map[string]string{
		"read -p 'Continue? [y/N] '":  "answer with send",
		"echo 'Your name?'; read":     "answer with send",
		"read -p 'Port [8080]: '":     "answer with send",
		"read -p 'Token name: '":      "answer with send",
		"select x in a b; do :; done": "answer with send",
		"read -p 'Password: '":        "answer with send and secret",
		"read -s -p 'Code> '":         "answer with send and secret",
		"read -p 'db> '":              "to eval at 'db> ', teach it: manage action=prompt (paddock prompt)",
		"read -p '(Pdb) '":            "",
		"read -p 'copying 45% '":      "",
		"echo serving; cat":           "",
	} {
		a.onTerminal(command).is("state=input").hints(want)
	}
}

func TestHintsOfAMissingTerminal(t *testing.T) {
	a := newPaddock(t).agent()
	a.call("run", args{"command": "stty size", "wait_s": long}).is("exit=1").hints("it wants a terminal: run it with tty")
	a.call("run", args{"command": "stty size; true", "wait_s": long}).is("exit=0").hints("")
	a.onTerminal("stty size </dev/null").is("exit=1").hints("")
}

func TestAnEditorOnPipesEndsTheWait(t *testing.T) {
	testkit.Need(t, "vim")
	a := newPaddock(t).agent()
	// The first vim finishes by itself, and the pause after it is nobody's wait for keys.
	a.call("run", args{"command": "vim -u NONE -n -c q; sleep 1", "wait_s": long}).is("state=done")
	// Only a wait that ends early finds it still running.
	a.call("run", args{"command": "vim -u NONE -n note", "timeout_s": long, "wait_s": 2 * long}).
		is("state=running").hints("it wants a terminal: run it with tty")
}

func TestASecretsLengthIsNoSecret(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.onTerminal("read -p 'Password length [16]: ' n; echo got $n").hints("answer with send").id
	a.send(id, "2048").has("got 2048")
}

func TestHintsOfAnEarlierCommand(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.eval("bash", "mkfifo gate").id
	leave := func(rest string) {
		a.eval("bash", "echo READY; read <gate; "+rest, "until", "READY\n").is("state=running")
		p.cli("run", "echo >gate").want(t, 0, "")
	}
	leave("echo late; false")
	a.eval("bash", "echo second").prints("second").
		hints("the earlier command failed (exit 1); for its unread output: read id=" + id + " from=2 lines=1")
	a.call("read", args{"id": id, "from": 2, "lines": 1}).has("late")
	a.eval("bash", "true").hints("")
	leave("(exit 3)")
	a.eval("bash", "true").hints("the earlier command failed (exit 3)")
	leave("printf late")
	a.eval("bash", "true").has("the earlier command has ended; for its unread output")
	leave("true")
	a.eval("bash", "true").hints("")
	leave("false")
	a.call("read", args{"id": id, "wait_s": long}).is("exit=1")
	a.eval("bash", "true").hints("")
}

func TestHintsOfHeldLines(t *testing.T) {
	testkit.Need(t, "python3")
	a := newPaddock(t).agent()
	id := a.eval("python", "breakpoint()").is("state=input").hints("").id
	a.eval("python", "input('name? ')\np 1\np 2").is("state=input").
		hints("answer with send; 2 lines of the code held back, to be typed when the prompt returns")
	a.send(id, "ada").is("state=done").has("'ada'\n1\n2").hints("")
	a.eval("python", "continue\np 3").is("state=done").hints("1 line of the code held back, and now dropped")
}

func TestQuestionsOfAnEventLoop(t *testing.T) {
	testkit.Need(t, "node")
	p := newPaddock(t)
	a := p.agent()
	// The second answer is followed by silence, in which neither its echo nor the old question asks.
	script := p.write("ask.js", `const answer = () => new Promise((done) => process.stdin.once('data', done))
console.log('What is your name?')
answer().then(() => { console.log('Please enter your age'); return answer() }).then(() => setTimeout(process.exit, 500))`)
	for _, tty := range []bool{true, false} {
		id := a.call("run", args{"argv": []string{"node", script}, "tty": tty, "background": true}).id
		a.call("read", args{"id": id, "wait_s": long}).is("state=input").hints("answer with send")
		a.send(id, "ada").is("state=input").has("Please enter your age")
		a.send(id, "why?").is("state=done")
	}
}

func TestMenuOfAnEventLoop(t *testing.T) {
	testkit.Need(t, "node")
	p := newPaddock(t)
	a := p.agent()
	script := p.write("menu.js", `process.stdin.setRawMode(true)
process.stdout.write('? Size …\n▸ small\n  large\n')
process.stdin.on('data', (key) => {
  if (key.includes('\r')) process.exit()
  if (key.includes('B')) process.stdout.write('\x1b[2A\x1b[J  small\n▸ large\n')
})`)
	const choose = "choose with send and keys: Up, Down, Space, Enter"
	id := a.onTerminal("node " + script).is("state=input").hints(choose).id
	a.call("send", args{"id": id, "keys": []string{"Down"}, "wait_s": long}).is("state=input").has("▸ large").hints(choose)
	a.call("send", args{"id": id, "keys": []string{"Left"}, "wait_s": long}).is("state=input")
	a.call("send", args{"id": id, "keys": []string{"Enter"}, "wait_s": long}).is("state=done")
}

func TestEvalInNodeInspect(t *testing.T) {
	testkit.Need(t, "node")
	p := newPaddock(t)
	a := p.agent()
	script := p.write("app.js", "globalThis.n = 41\n")
	id := a.call("run", args{"command": "node inspect --port=0 " + script, "tty": true, "until": `(?s)Break on start.*debug> `, "wait_s": long}).id
	eval := func(code string) reply { return a.call("eval", args{"session": id, "code": code, "wait_s": long}) }
	eval("6 * 7").is("state=done guessed=true").has("42")
	eval("repl").is("state=done guessed=true")
	eval("6 * 8").is("state=done guessed=true").has("48")
}

func TestBarePromptCountsOnlyAfterItsBanner(t *testing.T) {
	testkit.Need(t, "node")
	a := newPaddock(t).agent()
	a.eval("bash", "bash --norc").is("state=input")
	a.eval("bash", "node").is("state=done guessed=true")
	a.eval("bash", "6 * 7").is("state=done guessed=true").has("42")
	a.eval("bash", ".exit").is("state=done guessed=true")
	a.eval("bash", "echo 'open").is("state=input").hints("the code is incomplete: send the rest")
}
