package reading

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// failureOf returns the reply's text for a failed command that wrote to stdout and stderr in turn.
func failureOf(t *testing.T, budget int, writes ...string) string {
	t.Helper()
	s := newSource(t, "")
	s.Budget = budget
	for i, text := range writes {
		s.Log.Write([]logstore.Stream{logstore.Stdout, logstore.Stderr}[i%2], []byte(text))
	}
	e := excerptOf(t, s, failing)
	got := worded(e)
	s.Budget = 16000
	if len(got) > budget || restore(t, s, e) != strings.Join(writes, "") {
		t.Errorf("a reply of %d bytes is over %d, or its notes lose text: %s", len(got), budget, got)
	}
	return got
}

func TestDataThatFitsComesWhole(t *testing.T) {
	rows := each(400, "rows.txt:N:a row of data\n")
	for name, writes := range map[string][]string{
		"a diff that quotes an error": {"1,401c1\n< main.c:3:1: error: old\n" + each(700, "< row N\n")},
		"a diff of a build's logs":    {"--- a\n+++ b\n@@ -1,200 +1,199 @@\n" + each(200, " main.c:N:1: error: no such name\n") + " make: *** [all] Error 1\n"},
		"hits and a loose error":      {rows, "grep: secret: Permission denied\n"},
		"hits in a build's logs":      {each(200, "logs/a.log:N:main.c:3:1: error: no such name\n"), "grep: secret: Permission denied\n"},
		"one error among data":        {rows + "main.c:3:1: error: old\n" + numbered(1, 100)},
		"data and then a crash":       {rows, "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'sku'\n"},
	} {
		if got := failureOf(t, 16000, writes...); got != strings.Join(writes, "") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestDiagnosticsThatFitAreCutToTheirCause(t *testing.T) {
	const cause = "a.c:7:3: error: cracked\n"
	for name, writes := range map[string][]string{
		"on stderr":       {numbered(1, 500), cause, numbered(1, 500)},
		"with a verdict":  {numbered(1, 500) + cause + numbered(1, 500) + "make: *** [Makefile:2: all] Error 1\n"},
		"among warnings":  {each(100, "a.c:N:1: warning: unused variable 'vN'\n") + cause + each(100, "b.c:N:1: warning: unused variable 'vN'\n")},
		"with many notes": {cause + each(100, "b.h:N:1: note: candidate: 'void f(tN)'\n    N | void f(tN);\n      |      ^\n")},
	} {
		if got := failureOf(t, 16000, writes...); len(got) > untouchedBytes || !strings.Contains(got, "error: cracked") {
			t.Errorf("%s: %d bytes: %s", name, len(got), got)
		}
	}
}

func TestDataThatDoesNotFitFillsTheReply(t *testing.T) {
	got := failureOf(t, 16000, "diff --git a/o b/n\n"+each(2000, "+row N\n"))
	if len(got) < untouchedBytes-300 || len(got) > untouchedBytes || strings.Contains(got, "summary") ||
		!strings.Contains(got, "+row 100\n") || !strings.Contains(got, "+row 1800\n") {
		t.Errorf("%d bytes: %s", len(got), got)
	}
}

func TestCauseOutranksTheEndsInASmallBudget(t *testing.T) {
	cause := "src/shop/cart.c:7:3: error: cracked " + strings.Repeat("é", 200) + "\n"
	for budget := 500; budget < 2000; budget += 250 {
		if got := failureOf(t, budget, numbered(1, 300)+cause+numbered(1, 300)+"make: *** [all] Error 1\n"); !strings.Contains(got, "error: cracked") {
			t.Errorf("within %d: %s", budget, got)
		}
	}
}

func TestStderrIsTheCauseThatNoPatternKnows(t *testing.T) {
	const cause = "The licence has lapsed; renew it first"
	noise := each(900, "step N took its usual time\n")
	if got := failureOf(t, 16000, noise, cause+"\n", noise); !strings.Contains(got, cause) {
		t.Errorf("got %s", got)
	}
	s := newSource(t, noise)
	s.Log.Write(logstore.Stderr, []byte(cause+"\n"))
	s.Log.Write(logstore.Stdout, []byte(noise))
	got, err := s.Summary(t.Context(), []supervisor.Span{wholeLog(s)}, Selection{}, digest.Failed)
	if err != nil || !strings.Contains(got.Text, cause) {
		t.Errorf("the summary is %s, %v", got.Text, err)
	}
}
