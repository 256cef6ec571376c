//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

// holdsNone checks the session's screen, history and log, and then every file of the home.
func (p *paddock) holdsNone(a *agent, id string, secrets ...string) {
	p.t.Helper()
	for _, secret := range secrets {
		a.call("read", args{"id": id, "view": "screen"}).lacks(secret)
		a.call("list", args{"id": id}).lacks(secret)
		if p.stored(secret) {
			p.t.Errorf("%q is stored; the log is:\n%s", secret, p.cli("logs", id).stdout)
		}
	}
}

func TestSecretPrintedInDisguise(t *testing.T) {
	p := newPaddock(t)
	p.configure(`audit_log = "audit.log"`)
	a := p.agent()
	id := a.eval("bash", `IFS= read -rsp 'Key? ' x; echo; x=$(echo $x)`).is("state=input").id
	a.send(id, "  plum7-orchard9 ").is("state=done")
	a.eval("bash", `echo "$x" | grep --color=always -e 7-or`).prints("[secret]")
	a.eval("bash", `printf %s "<${x:0:5}"; read -rs; echo "${x:5}>"`).is("state=input").prints("<plum7")
	a.call("send", args{"id": id, "keys": []string{"Enter"}, "wait_s": long}).is("state=done").has("<[secret]>")
	a.eval("bash", `printf %s "<${x:0:13}"; read -rs; echo "${x:13}>"`).is("state=input").prints("<")
	a.call("send", args{"id": id, "keys": []string{"Enter"}, "wait_s": long}).is("state=done").has("[secret]>")
	a.eval("bash", `mkdir "$x"; cd "$x"`).is("state=done").lacks("orchard")
	a.eval("bash", "true", "cwd", "/").isRefused("[secret]")
	a.eval("bash", `echo plum7-orchard9`).prints("[secret]")
	testkit.Eventually(t, "the code is erased", func() bool { return !p.stored("orchard") })
	p.holdsNone(a, id, "plum7", "orchard")

	a.eval("bash", `printf %s "${x:0:6}"`).prints("plum7-")
	a.eval("bash", `echo "${x:6}"`).prints("[secret]")
	a.eval("bash", `read -rs; printf 'pick a plum'; sleep 100`).is("state=input")
	a.call("send", args{"id": id, "keys": []string{"Enter"}, "until": "a plum$", "wait_s": long}).is("matched=true")
}

func TestSecretSentInParts(t *testing.T) {
	p := newPaddock(t)
	p.configure(`audit_log = "audit.log"`)
	a := p.agent()
	id := a.eval("bash", `read -rsp 'Key? ' x; echo "$x has ${#x}"`).is("state=input").id
	a.send(id, "fig", "enter", false)
	a.call("send", args{"id": id, "keys": []string{"7", "Q", "Backspace", "-"}, "wait_s": long})
	a.send(id, "oak").is("state=done").prints("[secret] has 8")

	a.eval("bash", `read -rp 'Token? ' x; echo "$x has ${#x}"`).is("state=input hidden=")
	a.send(id, "yew", "enter", false, "secret", true).lacks("yew")
	a.send(id, "5-elm").is("state=done").has("[secret] has 8").lacks("elm")
	a.send(id, "echo ordinary").prints("ordinary")
	p.holdsNone(a, id, "fig", "oak", "yew", "elm")
}

func TestSecretWrappedByALineEditor(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.onTerminal(`read -rep "$(printf %120s Key) " x; echo "${#x}"`).is("state=input").id
	a.send(id, "walnut-grove-by-the-river", "secret", true).is("state=done").has("[secret]", "25")
	p.holdsNone(a, id, "walnut", "river")
}

func TestPasswordCorrectedInALineEditor(t *testing.T) {
	for program, command := range map[string]string{
		"bash":    `read -rep "Password: " x; echo ${#x}`,
		"python3": `python3 -c 'import readline; print(len(input("Password: ")))'`,
		"node": `node -e 'const r = require("readline").createInterface(process.stdin, process.stdout)
			r.question("Password: ", x => { console.log(String(x.length)); r.close() })'`,
	} {
		t.Run(program, func(t *testing.T) {
			testkit.Need(t, program)
			p := newPaddock(t)
			a := p.agent()
			id := a.onTerminal(command).is("state=input").id
			press := func(keys ...string) {
				a.call("send", args{"id": id, "keys": keys, "enter": false, "wait_s": 0.2}).lacks("ossing")
			}
			a.call("send", args{"id": id, "text": "ZXebraCrossing5", "enter": false, "until": "secret", "wait_s": long})
			press(append(slices.Repeat([]string{"Left"}, 13), "Backspace")...)
			press("Q", "Home", "Delete", "End")
			a.send(id, "").is("state=done")
			a.call("read", args{"id": id, "from": 1}).prints("Password: [secret]\n14")
			p.holdsNone(a, id, "ebra", "ossing")
		})
	}
}

func TestMaskedValueTypedIntoPowerShell(t *testing.T) {
	testkit.Need(t, "pwsh")
	p := newPaddock(t)
	p.configure("mask_env = ['*_TOKEN']")
	a := p.agent()
	id := a.call("run", args{
		"argv": []string{"pwsh", "-NoLogo", "-NoProfile", "-NoExit", "-Command", "Set-PSReadLineOption -HistorySaveStyle SaveNothing"},
		"env":  args{"A_TOKEN": "Zq8vLm3Kx9Tw2Rb7", "TERM": "xterm"}, "tty": true, "until": "PS .*> ", "wait_s": long,
	}).id
	a.call("send", args{"id": id, "text": "'Zq8vLm3Kx9Tw2Rb7'.Length * 1001", "until": "16016", "wait_s": long}).has("[secret]", "16016")
	p.holdsNone(a, id, "Zq8v", "2Rb7")
}

func TestPersonCorrectsAPassword(t *testing.T) {
	p := newPaddock(t)
	p.configure(`audit_log = "audit.log"`)
	a := p.agent()
	ask := func(flags string) string {
		return a.eval("bash", `read -r `+flags+` -p 'Password: ' x; echo; echo "$x has ${#x}"`).is("state=input").id
	}
	id := ask("-s")
	person, other := p.attach(id), p.attach(id)
	answers := func(keys, length string) {
		t.Helper()
		for _, key := range keys {
			person.types(string(key))
		}
		person.sees("[secret] has " + length)
		a.call("read", args{"id": id, "wait_s": long}).is("state=done")
	}
	answers("oops\x15wrong \x17birch-x\x7f1\r", "7")
	ask("-s")
	answers("\x1b[200~cedar-22\x1b[201~\r", "20")
	ask("")
	answers("larch-333\r", "9")

	ask("-s")
	person.types("aspen\x03")
	a.call("read", args{"id": id, "wait_s": long, "until": "never"}).is("state=done")
	other.enters("echo plain words")
	other.sees("\nplain words")
	a.eval("bash", "echo echo plain words").prints("echo plain words")
	p.holdsNone(a, id, "birch", "cedar", "larch", "aspen")
}

func TestMaskEnv(t *testing.T) {
	p := newPaddock(t)
	p.configure("audit_log = 'audit.log'\nmask_env = ['*_TOKEN', 'PEM']")
	a := p.agent()
	env := args{"A_TOKEN": `made"up-77`, "B_TOKEN": "1", "C_TOKEN": "true", "PEM": "first-line\nsecond-line\n", "OTHER": "in-the-open"}
	const show, shown = `echo "$A_TOKEN $B_TOKEN $C_TOKEN $OTHER $PEM"`, "[secret] 1 true in-the-open [secret]\n[secret]"
	a.call("run", args{"command": show, "env": env, "wait_s": long}).has(shown)
	a.call("run", args{"command": "#" + strings.Repeat("x", 200<<10) + "\necho first-line", "env": env, "wait_s": long}).prints("[secret]")
	a.call("run", args{"command": `printf 'firstX\b-line\n'`, "env": env, "wait_s": long}).prints("[secret]")
	a.call("run", args{"argv": []string{"/no/first-line"}, "env": env}).isRefused("/no/[secret]")

	id := a.call("run", args{"argv": []string{"sh", "-c", "echo up; read x", `made"up-77`}, "env": env, "background": true, "until": "up"}).id
	a.call("list", args{"id": id}).has("[secret]").lacks("up-77")

	a.eval("bash", show, "env", env, "session", "shell").has(shown)
	a.eval("bash", "exit", "session", "shell").is("state=exited")
	a.eval("bash", show, "env", args{"A_TOKEN": "new-value-88"}, "session", "shell").is("restarted=true").has("[secret]")

	run := p.command("run", "--", "sh", "-c", "echo $D_TOKEN")
	run.Env = append(run.Env, "D_TOKEN=from-the-caller")
	if out, err := run.Output(); err != nil || string(out) != "from-the-caller\n" {
		t.Errorf("a foreground run gave %q, %v", out, err)
	}
	p.holdsNone(a, id, "up-77", "first-line", "second-line", "new-value", "from-the-caller")
}

func (a *agent) onTerminal(command string) reply {
	a.t.Helper()
	return a.call("run", args{"command": command, "tty": true, "wait_s": long})
}
