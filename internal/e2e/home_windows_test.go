package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/platform"
)

// formerHomes are where the first release kept its files, below %LOCALAPPDATA%.
var formerHomes = map[string]string{"plain": `paddock`, "packaged": `Packages\Claude_pzs8sxrjxfjjc\LocalCache\Local\paddock`}

// withFormerHome stores a home of the first release, and returns a client that names it.
func (p *paddock) withFormerHome(place string) *paddock {
	former := *p
	former.home = filepath.Join(platform.Getenv(p.env, "LOCALAPPDATA"), place)
	former.env = platform.MergeEnv(p.env, "PADDOCK_HOME="+former.home)
	if err := os.CopyFS(former.home, os.DirFS(filepath.Join("testdata", "home-v1"))); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { former.cli("daemon", "stop") })
	return &former
}

// history is all that the commands show of the stored home.
func (p *paddock) history() (shown []string) {
	for _, id := range []string{"6vpbe7", "7txcqv", "ctp9fm"} {
		r := p.cli("logs", id)
		if r.status != 0 || r.stdout == "" {
			p.t.Errorf("logs %s: %+v", id, r)
		}
		shown = append(shown, r.stdout)
	}
	if r := p.cli("presets"); !strings.Contains(r.stdout, "greeter") {
		p.t.Errorf("presets: %+v", r)
	}
	return shown
}

func TestFormerHomeIsMovedWhole(t *testing.T) {
	for name, place := range formerHomes {
		t.Run(name, func(t *testing.T) {
			p := newSDKPaddock(t)
			former := p.withFormerHome(place)
			want := quoted(former.history())
			former.cli("daemon", "stop")

			var clients sync.WaitGroup
			for _, client := range []*paddock{p, p.inTerminal()} {
				clients.Go(func() {
					if got := quoted(client.history()); got != want {
						t.Errorf("got the logs %s, want %s", got, want)
					}
				})
			}
			clients.Wait()
			named := *p
			named.env = platform.MergeEnv(p.env, "PADDOCK_HOME="+p.home)
			if pid := named.daemonPID(); pid == 0 || pid != p.daemonPID() || pid != p.inTerminal().daemonPID() {
				t.Error("the clients do not share the new home's daemon")
			}
			before, _ := os.ReadFile(filepath.Join(former.home, "config.toml"))
			if after, err := os.ReadFile(filepath.Join(p.home, "config.toml")); err != nil || string(after) != string(before) {
				t.Errorf("config.toml: %q, %v", after, err)
			}
		})
	}
}

func TestDaemonInAFormerHomeServesUntilItGoes(t *testing.T) {
	for name, place := range formerHomes {
		t.Run(name, func(t *testing.T) {
			p := newSDKPaddock(t)
			former, terminal := p.withFormerHome(place), p.inTerminal()
			former.agent().call("run", args{"name": "server", "argv": testkit.Helper("print", "serving", "sleep"), "until": "serving", "wait_s": long})

			a := p.agent()
			a.call("read", args{"id": "server"}).is("state=running")
			if terminal.daemonPID() != former.daemonPID() {
				t.Error("a terminal has another daemon")
			}
			if r := terminal.cli("install", "cursor", "--print"); r.status != 0 || strings.Contains(r.stdout, "PADDOCK_HOME") {
				t.Errorf("install would tie the client to the former home: %+v", r)
			}

			// The agent, which began in the former home, is the first to need the next daemon.
			terminal.cli("daemon", "stop")
			a.call("run", args{"name": "later", "argv": testkit.Helper("print", "moved"), "wait_s": long}).is("exit=0")
			for session, want := range map[string]string{"server": "serving", "later": "moved"} {
				if r := terminal.cli("logs", session); !strings.Contains(r.stdout, want) {
					t.Errorf("logs %s: %+v", session, r)
				}
			}
			if former.stored("later") || !p.stored("later") {
				t.Error("the next daemon did not start in the new home")
			}
		})
	}
}

func TestDaemonThatReturnsToAFormerHomeIsNamedStoppedAndCopied(t *testing.T) {
	p := newSDKPaddock(t)
	former := p.withFormerHome(formerHomes["plain"])
	p.cli("ls")
	former.agent().call("run", args{"name": "late", "argv": testkit.Helper("print", "serving", "sleep"), "until": "serving", "wait_s": long})
	for _, command := range [][]string{{"ls", "-a"}, {"daemon", "status"}, {"doctor", "daemon", "ports"}} {
		r := p.cli(command...)
		if said := r.stdout + r.stderr; !strings.Contains(said, "runs in the former home") || !strings.Contains(said, "paddock daemon stop") {
			t.Errorf("%v: %+v", command, r)
		}
	}
	if r := p.cli("daemon", "stop"); !strings.Contains(r.stderr, "live sessions: 1") {
		t.Errorf("daemon stop: %+v", r)
	}
	if r := p.cli("logs", "late"); !strings.Contains(r.stdout, "serving") {
		t.Errorf("logs: %+v", r)
	}
	if r := p.cli("ls"); r.stderr != "" {
		t.Errorf("ls: %+v", r)
	}
}

func TestInstallNamesOnlyACustomHome(t *testing.T) {
	p := newSDKPaddock(t)
	former := p.withFormerHome(formerHomes["plain"])
	for home, named := range map[string]bool{"": false, p.home: false, strings.ToUpper(p.home): false, "~/.paddock": false, former.home: true} {
		client := *p
		client.env = platform.MergeEnv(p.env, "PADDOCK_HOME="+home)
		if r := client.cli("install", "cursor", "--print"); r.status != 0 || strings.Contains(r.stdout, "PADDOCK_HOME") != named {
			t.Errorf("PADDOCK_HOME=%s: %+v", home, r)
		}
	}
}
