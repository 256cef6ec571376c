package digest

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func noise(count int) string { return repeated(count, "step %s processed 12 records") }

func TestAnUnusualLineIsFoundAmongOrdinaryOnes(t *testing.T) {
	const cause = "The licence file has lapsed\n"
	checkSummaries(t, Options{Lines: 15, Outcome: Failed}, map[string]summaryCase{
		"near":                 {log: noise(300) + cause + noise(300), has: []string{"line 301: The licence"}, lacks: []string{"line 590"}},
		"beyond the history":   {log: noise(300) + cause + noise(9000), has: []string{"line 301: The licence"}},
		"before a consequence": {log: cause + noise(900) + failedStep, has: []string{"line 1: The licence"}},
		"not under an error": {
			log: noise(99) + "thread 'main' panicked at m.rs:1:2:\nledger differs\n  left: 1\n" + noise(99),
			has: []string{"left: 1"}, lacks: []string{"step"},
		},
	})
}

func TestAnUnknownCompilersFirstLineIsShown(t *testing.T) {
	checkSummaries(t, Options{Lines: 3, Outcome: Failed}, map[string]summaryCase{
		"list": {log: "at cart.zz:1 the oven is cold\n" + repeated(30, "at cart.zz:2 %s is cold"), has: []string{"the oven"}},
	})
}

func TestTheLastLinesOfStderrAreShown(t *testing.T) {
	d := newDigest(t)
	for i, line := range strings.Split("renew the licence\n"+repeated(2000, "%s is ready"), "\n") {
		if i == 0 {
			d.AddStderr(1, []byte(line))
		} else {
			d.Add(int64(i+1), []byte(line))
		}
	}
	if got := d.Summarize(Options{Lines: 3, Outcome: Failed}); !strings.Contains(got, "line 1: renew the licence") {
		t.Errorf("got\n%s", got)
	}
	if got := d.Summarize(Options{Outcome: Running}); strings.Contains(got, "\n") {
		t.Errorf("a running command has last lines:\n%s", got)
	}
}

func TestTheFirstRowIsCutToFit(t *testing.T) {
	long := strings.Repeat("é ", 150)
	for _, log := range []string{"a.c:1:1: error: no cart " + long + "\nmake: *** [all] Error 1", "no cart " + long} {
		for room := 130; room < 140; room++ {
			got := digestOfText(log).Summarize(Options{Bytes: room, Outcome: Failed})
			if len(got) > room || !utf8.ValidString(got) || !strings.Contains(got, "no cart") {
				t.Errorf("%d bytes gave\n%s", room, got)
			}
		}
	}
}

func TestWhatAGoTestLogsCountsOnlyIfItFails(t *testing.T) {
	passing := repeated(40, "=== RUN   Test%s\n    a_test.go:3: error: retry\n        KeyError: again\n--- PASS: Test%s (0.00s)")
	checkSummaries(t, Options{Lines: 15, Outcome: Succeeded}, map[string]summaryCase{"passed": {log: passing, has: []string{": 0 errors"}}})
	checkSummaries(t, Options{Lines: 15, Outcome: Failed}, map[string]summaryCase{
		"failed": {
			log: passing + "=== RUN   TestB\n    a_test.go:9: error: no tax\n--- FAIL: TestB (0.00s)\n" + noise(99),
			has: []string{": 1 error", "no tax"}, lacks: []string{"retry"},
		},
		"no verdict": {log: "=== RUN   TestB\n    a_test.go:9: error: no tax\n", has: []string{"no tax"}},
	})
}

func TestPytestFailuresAreGroupedByTheirMessage(t *testing.T) {
	section := func(name, message string) string {
		return fmt.Sprintf("______ %s ______\n\n    def f():\n>       g()\nE       %s\n\nt.py:2: %s\n", name, message, name)
	}
	const missing = "ModuleNotFoundError: No module named 'db'"
	log := repeated(26, section("test_%s", missing)) + section("Cart.test_total[1]", "assert 41 == 42") +
		"==== short test summary info ====\n" + repeated(26, "FAILED t.py::test_%s - "+missing) + "FAILED t.py::Cart::test_total[1] - assert 41 == 42\n"
	got := digestOfText(log).Summarize(Options{Lines: 40, Outcome: Failed})
	for _, want := range []string{": 27 errors", "26x error, line 1: test_aaa: E       " + missing, "assert 41 == 42", "t.py:2: Cart"} {
		if !strings.Contains(got, want) || strings.Count(got, missing) > 4 {
			t.Errorf("want %q, and few repeats, in\n%s", want, got)
		}
	}
}

func TestAnErrorIsFoundInALongOrABrokenLine(t *testing.T) {
	checkSummaries(t, Options{Lines: 2, Outcome: Succeeded}, map[string]summaryCase{
		"long": {log: strings.Repeat("x=1;", 9000) + " Error: token expired " + strings.Repeat("y=2;", 9000), has: []string{"Error: token expired"}},
		"broken": {
			log: "At line:1 char:1\n\n\nsrc/a.c:1:1: error: no \nsuch header as \nsome/rather/long/name/o\nf/cart.h\nnext",
			has: []string{"line 4: src/a.c:1:1: error: no such header as some/rather/long/name/of/cart.h"}, lacks: []string{"next"},
		},
	})
}
