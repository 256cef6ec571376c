//go:build unix

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// newSDKPaddock has the variables that MCP's TypeScript SDK gives a server, and so the
// default home. It has no others but those that keep the interpreters working and offline.
func newSDKPaddock(t *testing.T) *paddock {
	p := newPaddock(t)
	p.home = filepath.Join(p.userHome, ".paddock")
	p.env = platform.MergeEnv(p.env, "LANG", "PADDOCK_HOME", "APPDATA", "LOCALAPPDATA", "USERPROFILE")
	p.env = append(p.env, testkit.Inherit("LOGNAME", "SHELL", "TERM", "USER")...)
	return p
}

func TestAnSDKClientAndATerminalShareADaemon(t *testing.T) {
	p := newSDKPaddock(t)
	p.agent().call("run", args{"name": "greeter", "argv": testkit.Helper("print", "hello"), "wait_s": long}).is("exit=0")
	terminal := *p
	terminal.env = platform.MergeEnv(p.env, "LANG=C.UTF-8", "TMPDIR="+t.TempDir(), "XDG_RUNTIME_DIR="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir())
	if r := terminal.cli("logs", "greeter"); r.stdout != "hello\n" || terminal.daemonPID() != p.daemonPID() {
		t.Errorf("the terminal has another daemon: %+v", r)
	}
}

func TestNonASCIITextWithoutALocale(t *testing.T) {
	for _, c := range []struct{ preset, program, code string }{
		{"bash", "bash", `s=é日本; echo "${#s} $s"`},
		{"zsh", "zsh", `s=é日本; echo "${#s} $s"`},
		{"python", "python3", `s = "é日本"; print(len(s), s)`},
		{"node", "node", `var s = "é日本"; console.log(s.length + " " + s)`},
		{"irb", "irb", `s = %x(printf é日本); puts "#{s.length} #{s}"`},
		{"pwsh", "pwsh", `$s = "é日本"; "$($s.Length) $s"`},
	} {
		t.Run(c.preset, func(t *testing.T) {
			testkit.Need(t, c.program)
			a := newSDKPaddock(t).agent()
			id := a.eval(c.preset, c.code).is("state=done exit=0").has("3 é日本").id
			a.call("send", args{"id": id, "text": c.code, "wait_s": long}).has("3 é日本")
		})
	}
}

func TestAChosenLocaleIsKept(t *testing.T) {
	a := newSDKPaddock(t).agent()
	show := testkit.Helper("env", "LANG", "print", "end")
	a.call("run", args{"argv": show, "wait_s": long}).has("UTF-8")
	a.call("run", args{"argv": show, "env": args{"LANG": "C"}, "wait_s": long}).prints("C\nend")
	a.call("run", args{"argv": show, "env": args{"LANG": ""}, "wait_s": long}).is("exit=0").lacks("UTF-8")
	a.call("run", args{"argv": show, "env": args{"LC_ALL": "C"}, "wait_s": long}).is("exit=0").lacks("UTF-8")
}
