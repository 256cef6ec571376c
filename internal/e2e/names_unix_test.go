//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestAPresetsNamesReachOneREPL(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	p.configure(hostEntry("box", p.another().proxyArgv()...))
	a := p.agent()
	own := a.eval("sh", "x=41")
	a.eval("BASH", "echo $((x + 1))").is("id=" + own.id).prints("42")
	a.call("list", args{"id": "Shell"}).has(own.id)
	a.call("signal", args{"id": "sh,bash", "signal": "CONT"}).is("id=" + own.id)
	p.agent().call("read", args{"id": "bash"}).isRefused("no session")
	far := a.eval("shell", "true", "host", "box")
	a.call("read", args{"id": "box:sh"}).is("id=" + far.id)

	p.cli("eval", "Shell", "y=7").want(t, 0, "")
	p.cli("eval", "bash", "echo $y").want(t, 0, "7\n")
	p.cli("logs", "sh").want(t, 0, "7\n")
	a.call("read", args{"id": "bash", "from": 1}).prints("7") // A session of that name wins.
	a.call("stop", args{"id": "sh"}).is("state=stopped id=" + own.id)
}

func TestANewREPLNamesALingeringOne(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	first, second := p.agent(), p.agent()
	earlier := first.eval("bash", "x=41")
	second.eval("bash", "true").is("hint=")
	_ = first.Close()
	testkit.Eventually(t, "the linger to begin", func() bool {
		return strings.Contains(p.cli("info", earlier.id).stdout, "unless an agent uses it")
	})
	third := p.agent()
	third.eval("bash", "true").has("session=" + earlier.id)
	third.eval("bash", "true").is("hint=")
	third.call("eval", args{"session": earlier.id, "code": "echo $x", "wait_s": long}).prints("41")
	p.agent().eval("bash", "true").is("hint=")
}

func TestASessionWithAPresetsNameMisleadsNobody(t *testing.T) {
	testkit.Need(t, "bash")
	p := newPaddock(t)
	a := p.agent()
	own := a.eval("bash", "true").id
	a.call("eval", args{"session": "sh", "code": "true"}).isRefused(own+" (bash)", "preset=bash in place of session")
	p.cli("eval", "bash", "true").want(t, 0, "")
	note := "your own bash REPL is " + own
	a.call("eval", args{"session": "bash", "code": "true", "wait_s": long}).has(note)
	a.call("list", args{"id": "bash"}).has(note)
	a.call("read", args{"id": "bash," + own}).has(note)
	a.call("stop", args{"id": "bash"}).is("state=stopped").has(note)
	a.send(own, "true").is("hint=")
	a.call("send", args{"id": "bash", "text": "true"}).isRefused(note)
	p.agent().call("read", args{"id": "bash"}).is("hint=")
}
