package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/testkit"
)

func (a *agent) reset(id string, more ...any) reply {
	a.t.Helper()
	return a.call("manage", with(args{"id": id, "action": "reset"}, more))
}

// wantLastLines waits for the session's end, and checks how its log ends.
func (a *agent) wantLastLines(id string, lines ...string) {
	a.t.Helper()
	a.call("read", args{"id": id, "until": "never", "wait_s": long, "tail": len(lines)}).prints(strings.Join(lines, "\n"))
}

func (p *paddock) described(id string) (s api.Session) {
	p.t.Helper()
	p.json(&s, "info", "--json", id)
	return s
}

func TestResetOfAnEndedCommand(t *testing.T) {
	p := newPaddock(t)
	p.env = append(p.env, "WHO=agent")
	a := p.agent()
	dir := filepath.Dir(p.write("sub/file", ""))
	argv := testkit.Helper("pwd", "env", "WHO", "env", "MODE", "env", "LEVEL", "exit", "3")
	id := a.call("run", args{"name": "api", "argv": argv, "cwd": "sub", "env": args{"MODE": "quince", "LEVEL": "1"}, "wait_s": long}).id

	// On a busy machine the command can outlast the reset's look at it.
	if r := a.reset("api", "env", args{"LEVEL": "2"}).is("restarted=true id=" + id); r.status["state"] != "running" {
		r.is("state=done exit=3").has("quince\n2")
	}
	a.call("read", args{"id": "api", "until": "quince\n2\n", "wait_s": long}).is("matched=true")
	a.wantLastLines("api", "[paddock: reset]", dir, "agent", "quince", "2")
	p.env = append(p.env, "WHO=person")
	p.cli("reset", "api")
	a.wantLastLines("api", "person", "quince", "2")

	p.cli("daemon", "stop")
	a.reset("api").isRefused("env for", "MODE", "LEVEL")
	a.reset("api", "env", args{"MODE": "x"}).isRefused("env for LEVEL")
	if r := p.cli("reset", "-e", "MODE=pear", "-e", "LEVEL=4", "api"); r.status != 0 {
		t.Fatalf("got %+v", r)
	}
	a.wantLastLines("api", dir, "person", "pear", "4")

	other := a.call("run", args{"name": "api", "argv": testkit.Helper("sleep"), "background": true, "env": args{"UNSHOWN": "medlar"}}).id
	a.reset(id).isRefused(`name "api" is in use`, other)
	if p.stored("medlar") {
		t.Error("a variable's value is on disk")
	}
}

func TestARefusedResetLeavesTheProgramRunning(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	id := a.call("run", args{"argv": testkit.Helper("sleep"), "background": true}).id
	pid := p.described(id).PID
	if r := p.cli("reset", "-e", "A", id); !strings.Contains(r.stderr, "NAME=VALUE") {
		t.Errorf("got %+v", r)
	}
	a.reset(id, "env", args{"A": "1\x002"}).isRefused("NUL")
	a.call("manage", args{"id": id, "action": "info", "env": args{"A": "1"}}).isRefused("action=reset")
	if s := p.described(id); s.PID != pid || !s.Live {
		t.Errorf("got %+v", s)
	}
}

func TestReadinessAfterAReset(t *testing.T) {
	p := newPaddock(t)
	a, stranger := p.agent(), p.agent()
	gate := p.write("gate", "")
	a.call("run", args{"name": "web", "argv": testkit.Helper("await", gate, "env", "SAY", "sleep"), "env": args{"SAY": "ready 1"}, "background": true})
	p.cli("wait", "web", "--until", "ready 1")
	if err := os.Remove(gate); err != nil {
		t.Fatal(err)
	}
	waited := make(chan result, 1)
	go func() { waited <- p.cli("wait", "web", "--until", "ready 2") }()
	a.reset("web", "env", args{"SAY": "ready 2"}).is("state=running restarted=true").prints("")
	for _, reader := range []*agent{a, stranger} {
		reader.call("read", args{"id": "web", "until": "ready|reset", "wait_s": 0}).is("state=running matched=").prints("ready 1\n[paddock: reset]")
	}
	p.write(gate, "")
	a.call("read", args{"id": "web", "until": "ready 2", "wait_s": long}).is("state=running matched=true").prints("ready 2")
	if r := <-waited; r.status != 0 {
		t.Errorf("the wait that was under way got %+v", r)
	}
}

func TestResetChangesAREPLsVariables(t *testing.T) {
	testkit.Need(t, "python3")
	p := newPaddock(t)
	a := p.agent()
	const show = "import os; print(os.environ.get('MODE'), os.environ.get('LEVEL'))"
	id := a.eval("python", show, "env", args{"MODE": "dev"}).prints("dev None").id
	a.reset(id, "env", args{"LEVEL": "2"}).is("state=idle warning=")
	a.reset(id)
	a.eval("python", show).prints("dev 2")
	a.call("stop", args{"id": id})
	a.reset(id).is("state=idle warning=")
	a.eval("python", show).prints("dev 2")
	p.cli("daemon", "stop")
	a.reset(id, "env", args{"LEVEL": "3"}).is("state=idle").has("env for MODE\"")
	a.eval("python", show).is("warning=").prints("None 3")
}

func TestListSaysWhenASessionEnds(t *testing.T) {
	p := newPaddock(t)
	patient, hasty := p.agent("--linger", "2h"), p.agent("--linger", "0")
	serve := func(a *agent, name string, keep bool) {
		a.call("run", args{"name": name, "argv": testkit.Helper("sleep"), "background": true, "keep": keep})
	}
	serve(patient, "stays", false)
	serve(hasty, "goes", false)
	serve(hasty, "own", true)
	patient.call("list", nil).has("agent+2h", "agent+0s", "kept")
	_, _ = patient.Close(), hasty.Close()
	testkit.Eventually(t, "linger has ended one", func() bool { return p.described("goes").EndedByLinger })
	testkit.Eventually(t, "the other's linger runs", func() bool { return p.described("stays").EndsIn != nil })
	if table := p.cli("ls").stdout; !strings.Contains(table, "stopped (by linger)") || !strings.Contains(table, " in ") {
		t.Errorf("got:\n%s", table)
	}

	// What a person starts again keeps the linger that it has left, and is kept if it has none.
	p.cli("stop", "stays")
	for name, keep := range map[string]bool{"stays": false, "goes": true} {
		p.cli("reset", name)
		if s := p.described(name); !s.Live || s.Keep != keep || s.EndedByLinger {
			t.Errorf("got %+v", s)
		}
	}
}
