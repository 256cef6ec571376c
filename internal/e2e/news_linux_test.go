package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestNewsOfAQuestionButNotOfAReader(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.serve("cat", []string{"cat"})
	a.serve("vite", []string{"print", "press h + enter to show help", "cat"}, "tty", true)
	a.serve("partial", []string{"ask", "ready", "sleep"})
	trigger := filepath.Join(p.folder, "go")
	a.serve("web", []string{"await", trigger, "ask", "Use another port? ", "ask", "Sure? ", "sleep"})
	p.write(trigger, "")
	a.awaitNews("web: asks for input")

	a.call("send", args{"id": "web", "text": "y", "wait_s": long}).is("state=input").bringsNews("")
	// The question above has had its time to become news once a later one has.
	a.serve("late", []string{"await", trigger + "2", "print", "Continue? [y/N]", "cat"})
	p.write(trigger+"2", "")
	a.awaitNews("late: asks for input")
}

func TestNewsCrossesHosts(t *testing.T) {
	p := newPaddock(t)
	far := p.another()
	far.folder = far.userHome
	p.configure(hostEntry("box", far.proxyArgv()...))
	a := p.agent()
	steps, end := far.doomed("cache")
	a.serve("cache", steps, "host", "box")
	end()
	a.awaitNews("box:cache: exit 3")

	steps, end = p.doomed("near")
	a.serve("near", steps)
	end()
	testkit.Eventually(t, "the news", func() bool { return a.call("list", args{"host": "box"}).status["news"] == "near: exit 3" })

	a.serve("web", []string{"sleep"}, "host", "box")
	p.kill(far.daemonPID())
	a.awaitNews("box:web: lost")
}

func TestNewsComesFromAnotherDaemonOfTheHome(t *testing.T) {
	p := newPaddock(t)
	p.needWrapper(withoutNewPrivs)
	p.confined(withoutNewPrivs, service("first")...)
	p.confined(withoutNewPrivs, service("second")...)
	confined := p.daemonPID()
	a := p.agent()
	a.serve("own", []string{"sleep"})
	a.call("read", args{"id": "first"})
	a.call("read", args{"id": "second"})
	if n := len(p.daemons()); n != 2 {
		t.Fatalf("%d daemons run", n)
	}
	p.cli("stop", "first")
	a.awaitNews("first: stopped")
	p.kill(confined)
	a.awaitNews("second: lost")
}

func TestNewsOfAStack(t *testing.T) {
	p := newPaddock(t)
	p.write("process-compose.yaml", `
processes:
  seed: {command: "until [ -e go ]; do sleep 0.01; done"}
  migrate:
    command: "until [ -e fail ]; do sleep 0.01; done; exit 4"
    depends_on: {seed: {condition: process_completed_successfully}}
  web:
    command: sleep 60
    depends_on: {migrate: {condition: process_completed_successfully}}
  cache: {command: sleep 60}
`)
	a := p.agent()
	a.call("up", args{"wait_s": 0}).is("state=running").bringsNews("")
	p.write("go", "")
	testkit.Eventually(t, "migrate to start", func() bool { return p.cli("info", "migrate").status == 0 })
	a.call("list", nil).bringsNews("")

	p.write("fail", "")
	var heard string
	testkit.Eventually(t, "news of both", func() bool {
		heard += a.call("list", nil).status["news"]
		return strings.Contains(heard, "migrate: exit 4") && strings.Contains(heard, "web: skipped")
	})

	a.call("up", args{"wait_s": long}).is("state=failed").bringsNews("")
	a.call("stop", args{"id": "cache"}).bringsNews("")
	a.call("list", nil).bringsNews("")
}
