package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows/registry"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// newSDKPaddock has exactly the variables that MCP's TypeScript SDK gives a server, and so
// the default home.
func newSDKPaddock(t *testing.T) *paddock {
	p := newPaddock(t)
	own := append(os.Environ(), p.env...)
	p.env, p.home = nil, filepath.Join(p.userHome, ".paddock")
	for _, name := range []string{
		"APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PROCESSOR_ARCHITECTURE",
		"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE", "PROGRAMFILES",
	} {
		p.env = append(p.env, name+"="+platform.Getenv(own, name))
	}
	if os.Getenv("PADDOCK_HOME") != "" {
		p.env = append(p.env, "PADDOCK_HOME=") // The home of whoever runs the tests must not be filled in.
	}
	return p
}

// inTerminal is the same user and home with a whole environment.
func (p *paddock) inTerminal() *paddock {
	terminal := *p
	terminal.env = platform.MergeEnv(platform.MergeEnv(os.Environ(), "PADDOCK_HOME"), p.env...)
	return &terminal
}

func TestPowerShellFindsProgramsForAnSDKClient(t *testing.T) {
	testkit.Need(t, "pwsh", "python")
	p := newSDKPaddock(t)
	a := p.agent()
	const code = "python -c 'print(6 * 7)'"
	t.Run("run", func(t *testing.T) {
		a := &agent{t: t, ClientSession: a.ClientSession}
		a.call("run", args{"command": code, "shell": "pwsh", "wait_s": long}).is("state=done exit=0").prints("42")
	})
	t.Run("eval", func(t *testing.T) {
		a := &agent{t: t, ClientSession: a.ClientSession}
		a.eval("pwsh", code).is("state=done exit=0").prints("42")
	})
	if ours, theirs := p.daemonPID(), p.inTerminal().daemonPID(); ours == 0 || ours != theirs {
		t.Errorf("the client has daemon %d, and a terminal %d", ours, theirs)
	}
}

func TestOwnVariablesBeatTheDefaults(t *testing.T) {
	p := newSDKPaddock(t)
	p.env = append(p.env, "pathext=.EXE;.OWN", "tmp=")
	a := p.agent()
	show := testkit.Helper("env", "PATHEXT", "env", "TMP", "env", "OS", "env", "ComSpec", "env", "windir")
	r := a.call("run", args{"argv": show, "env": args{"os": "", "COMSPEC": "mine"}, "wait_s": long})
	r.prints(".EXE;.OWN\n\n\nmine\n" + os.Getenv("windir"))
}

func TestOnlyATrimmedEnvironmentIsFilledIn(t *testing.T) {
	testkit.OnlyUnderWine(t, "it would change the user's registry")
	p := newSDKPaddock(t)
	key, _, err := registry.CreateKey(registry.CURRENT_USER, "Environment", registry.SET_VALUE)
	if err != nil {
		t.Fatal(err)
	}
	defer key.Close()
	name := "PADDOCK_TEST_" + rand.Text()
	if err := key.SetStringValue(name, "café"); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = key.DeleteValue(name) }()

	show := append([]string{"run", "--"}, testkit.Helper("env", name)...)
	if r := p.cli(show...); strings.TrimSpace(r.stdout) != "café" {
		t.Errorf("a client that left the variable out: %+v", r)
	}
	if r := p.inTerminal().cli(show...); r.status != 0 || strings.TrimSpace(r.stdout) != "" {
		t.Errorf("a terminal in which the variable is unset: %+v", r)
	}
}

func TestARemoteHostFillsInItsOwnDefaults(t *testing.T) {
	p := newSDKPaddock(t)
	far := newSerialPaddock(t)
	// cmd stands for a login that passes on few variables.
	login := far.write("login.cmd", "@set PATHEXT=\r\n@set OS=\r\n@set PADDOCK_HOME="+far.home+"\r\n@"+testkit.Quote([]string{p.binary})+" proxy\r\n")
	p.configure("[hosts.far]\ncommand = " + quoted([]string{"cmd", "/c", login}))
	p.agent().call("run", args{"host": "far", "argv": testkit.Helper("env", "OS"), "wait_s": long}).prints("Windows_NT")
}
