package e2e

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
)

func TestContextAndOffsetOfLogsAndOfSeveral(t *testing.T) {
	p := newPaddock(t)
	p.startService("a", `5\n`, "seq", "5", "sleep")
	p.startService("b", `last\n`, "print", "first", "print", "has 3", "print", "last", "sleep")
	p.expect(0, "2\n3\n4\n", "logs", "a", "--grep", "3", "--context", "1")
	p.expect(0, "s 3\nlast\n", "logs", "b", "--from", "2", "--offset", "2")
	p.expect(0, "a | 2\na | 3\na | 4\nb | first\nb | has 3\nb | last\n", "logs", "a", "b", "--grep", "3", "--context", "1")
	if r := p.expect(125, "", "logs", "a", "--from", "2", "--offset", "4"); !strings.HasSuffix(strings.TrimSpace(r.stderr), "has 1 byte") {
		t.Errorf("got %+v", r)
	}
	if r := p.cli("logs", "a", "b", "--from", "2", "--offset", "4", "--lines", "1"); !strings.Contains(r.stdout, "b | 3\n") || !strings.Contains(r.stderr, "past the end") {
		t.Errorf("got %+v", r)
	}

	a := p.agent()
	a.call("read", args{"id": "a,b", "grep": "3", "context": 1}).has("2-2\n3:3\n4-4", "1-first\n2:has 3\n3-last")
	a.call("read", args{"id": "a,b", "from": 2, "offset": 4, "lines": 1}).has("past the end of line 2", "]\n3").lacks("has 3")
}

func TestAnEmptyReadSaysWhy(t *testing.T) {
	a := newPaddock(t).agent()
	id := a.play("seq", "5").id
	a.call("read", args{"id": id, "from": 99}).prints("").has("the log has 5 lines")
	a.call("read", args{"id": id, "grep": "six"}).prints("").has("no match; the log has 5 lines")
	a.call("read", args{"id": id, "grep": "1", "from": 2}).prints("").has("no match from line 2 on")
	a.call("read", args{"id": id, "grep": "5"}).lacks("hint")
}

func TestLogsRefuseTheStderrOfAMergedSession(t *testing.T) {
	p := newPaddock(t)
	a := p.agent()
	a.call("run", args{"name": "one", "argv": testkit.Helper("warn", "joined"), "merge": true})
	a.call("run", args{"name": "two", "argv": testkit.Helper("warn", "apart")})
	if r := p.expect(125, "", "logs", "one", "--stream", "stderr"); !strings.Contains(r.stderr, "merged") {
		t.Errorf("got %+v", r)
	}
	if r := p.cli("logs", "one", "two", "--stream", "stderr"); r.stdout != "two | apart\n" || !strings.Contains(r.stderr, "merged") {
		t.Errorf("got %+v", r)
	}
}

func TestSummaryOfAHealthyServiceHasNoLastWords(t *testing.T) {
	p := newPaddock(t)
	p.startService("web", `8080\n`, "print", "listening on port 8080", "sleep")
	p.agent().call("read", args{"id": "web", "view": "summary"}).has("0 errors").lacks("last output")
}
