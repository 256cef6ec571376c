package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestFailedRunGivesItsCause(t *testing.T) {
	p := newPaddock(t)
	a, other := p.agent(), p.agent()
	r := a.play("seq", "9000", "print", "a.c:7:3: error: cracked", "seq", "9000", "exit", "2").is("exit=2").has("cracked", "\n9000")
	unread := other.call("read", args{"id": r.id}).has("cracked")
	if len(r.out) > 5500 || len(unread.out) > 5500 {
		t.Errorf("replies of %d and %d bytes", len(r.out), len(unread.out))
	}
	a.call("read", args{"id": r.id, "tail": 2000}).prints(strings.TrimSuffix(numbers(7001, 9000), "\n"))
	a.call("read", args{"id": r.id, "grep": "cracked", "context": 1}).prints("9000-9000\n9001:a.c:7:3: error: cracked\n9002-1")
	a.call("read", args{"id": r.id, "from": 9001, "offset": 16, "lines": 1}).prints("cracked")
	a.call("read", args{"id": r.id, "from": 9001, "offset": 99}).isRefused("has 23 bytes")
}

func TestSummaryOfAWatchersLatestRun(t *testing.T) {
	a := newPaddock(t).agent()
	watcher := testkit.Helper("print", "a.c:1:1: error: old", "ask", "", "print", "b.c:1:1: error: new", "sleep")
	id := a.call("run", args{"argv": watcher, "background": true, "until": `old\n`, "wait_s": long}).id
	from := regexp.MustCompile(`view=summary from=2\b`)
	if hint := a.call("read", args{"id": id, "view": "summary"}).has("error: old").status["hint"]; !from.MatchString(hint) {
		t.Errorf("the first hint is %q", hint)
	}
	a.call("send", args{"id": id, "text": "x", "until": `new\n`, "wait_s": long})
	for range 2 {
		a.call("read", args{"id": id, "view": "summary"}).has("earlier summary", "view=summary from=2 ")
	}
	a.call("read", args{"id": id, "view": "summary", "from": 2}).has("error: new").lacks("error: old").lacks("earlier summary")
}
