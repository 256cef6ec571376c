package digest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func digestOfText(log string) *Digest {
	return digestOf(strings.Split(strings.TrimSuffix(log, "\n"), "\n")...)
}

// repeated returns count lines that differ in a word, which replaces %s.
func repeated(count int, format string) string {
	var text strings.Builder
	for n := range count {
		word := []byte{'a' + byte(n%26), 'a' + byte(n/26%26), 'a' + byte(n/676%26)}
		text.WriteString(strings.ReplaceAll(format, "%s", string(word)) + "\n")
	}
	return text.String()
}

type summaryCase struct {
	log        string
	has, lacks []string
}

func checkSummaries(t *testing.T, o Options, cases map[string]summaryCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got := digestOfText(c.log).Summarize(o)
			for _, want := range c.has {
				if !strings.Contains(got, want) {
					t.Errorf("no %q in\n%s", want, got)
				}
			}
			for _, unwanted := range c.lacks {
				if strings.Contains(got, unwanted) {
					t.Errorf("%q is in\n%s", unwanted, got)
				}
			}
		})
	}
}

// The outcome Succeeded gives no last lines, so only an explanation can hold what is wanted.
func TestAFindingCarriesItsExplanation(t *testing.T) {
	checkSummaries(t, Options{Lines: 5, Outcome: Succeeded}, map[string]summaryCase{
		"got and want": {
			log: "--- FAIL: TestTotal (0.00s)\n    cart_test.go:21: mismatch:\n         got: 7\n        want: 8\nFAIL\n",
			has: []string{"got: 7", "want: 8"},
		},
		"a parallel test's earlier lines": {
			log: "=== CONT  TestTax\n    tax_test.go:9: rates differ\n        want: 19\n=== CONT  TestOther\n    other_test.go:4: want: nothing\n" +
				"=== NAME  TestTax\n    tax_test.go:30: closing\n" + repeated(3000, "=== RUN   Test%s\n    a_test.go:1: fine\n--- PASS: Test%s (0.00s)") +
				"--- FAIL: TestTax (0.00s)\n",
			has: []string{"rates differ", "want: 19"}, lacks: []string{"nothing", "fine"},
		},
		"the root cause of a deep stack": {
			log: "java.lang.IllegalStateException: no context\n" + repeated(400, "\tat org.springframework.%s.Run.go(Run.java:1)") +
				"Caused by: shop.Wrapped\n\tat org.apache.Pool.get(Pool.java:3)\nCaused by: shop.Root: port taken\n\t... 9 more\n",
			has: []string{"port taken"}, lacks: []string{"springframework"},
		},
		"the own frame below": {
			log: "TypeError: x is null\n    at f (/app/node_modules/a/i.js:1:2)\n    at total (/app/cart.js:7:3)\n    at main (/app/main.js:1:1)\n",
			has: []string{"   line 3: at total"},
		},
		"the own frame above": {
			log: "Traceback (most recent call last):\n  File \"main.py\", line 2, in <module>\n    f()\n  File \"cart.py\", line 7, in f\n    loads(s)\n" +
				"  File \"/usr/lib/python3.12/json/decoder.py\", line 3, in loads\n    raise e\nValueError: bad\n",
			has: []string{`   line 4: File "cart.py"`},
		},
		"a panic's own frame": {
			log: "panic: no oven\n\ngoroutine 1 [running]:\npanic({0x1, 0x2})\n\t/usr/local/go/src/runtime/panic.go:860 +0x13a\nmain.bake()\n\t/app/bake.go:9 +0x9\n",
			has: []string{"bake.go:9"}, lacks: []string{"panic.go"},
		},
		"required from here": {
			log: "/usr/include/c++/12/algo.h:48:18:   required from 'void sort(It)'\ncart.cpp:9:11:   required from here\n/usr/include/c++/12/ops.h:45:23: error: no match\n",
			has: []string{"cart.cpp:9"}, lacks: []string{"algo.h"},
		},
		"the line that announces it": {
			log: "While reading prices.csv:\nKeyError: 'tax'\n",
			has: []string{"line 1: While reading"},
		},
		"interleaved services": {
			log: "web-1  | TypeError: x is null\ndb-1   |     cannot vacuum\nweb-1  |     at total (/app/cart.js:7:3)\n",
			has: []string{"web-1 | TypeError", "line 3: at total"}, lacks: []string{"vacuum"},
		},
		"an annotated diagnostic": {
			log: "/app/cart.js\n##[error]  11:24  error  'tax' is not defined  no-undef\n",
			has: []string{"cart.js:11:24"},
		},
		"the end of a long line": {
			log: "error: " + strings.Repeat("while loading: ", 90) + "disk full\n",
			has: []string{"error: while", "disk full"},
		},
	})
}

const failedStep = "##[error]Process completed with exit code 1.\n"

func TestAFailureGivesItsLastMeaningfulLines(t *testing.T) {
	var progress strings.Builder
	for n := range 5000 {
		fmt.Fprintf(&progress, "sent %d of 5000\n", n)
	}
	checkSummaries(t, Options{Lines: 15, Outcome: Failed}, map[string]summaryCase{
		"unknown":      {log: repeated(900, "step %s") + "kiln: the door is open\n\n\n", has: []string{"0 errors", "line 901: kiln: the door is open"}},
		"only routine": {log: "Downloading tax\n", has: []string{"last output, line 1: Downloading tax"}},
		"before progress and teardown": {
			log: "the door is open\n" + progress.String() + "+ rm -rf /tmp/kiln\n=====\n",
			has: []string{"door is open"}, lacks: []string{"rm -rf", "====="},
		},
		"only warnings": {log: "a.c:1:1: warning: odd\nthe door is open\n", has: []string{"warning: odd", "door is open"}},
		"before a consequence": {
			log: "the door is open\nmake: *** [Makefile:2: all] Error 1\n" + repeated(900, "other %s"),
			has: []string{"Error 1\n   line 1: the door is open"},
		},
		"of the step that failed": {
			log: "##[group]Run a\n##[endgroup]\ncache cannot be used\n##[group]Run b\necho script\n##[endgroup]\nthe door is open\n" + failedStep +
				"Post job cleanup.\n" + repeated(50, "unset %s"),
			has: []string{"door is open"}, lacks: []string{"cache", "script", "unset"},
		},
	})
}

func TestTheCauseOutranksHarmlessErrors(t *testing.T) {
	checkSummaries(t, Options{Lines: 6}, map[string]summaryCase{
		"early loose errors": {
			log: repeated(700, "ERROR %s\n\n\n") + repeated(900, "step %s") + "the door is open\n" + failedStep,
			has: []string{"door is open"},
		},
		"a step that passed": {
			log: "##[group]Run probe\n##[endgroup]\n" + repeated(30, "p.c:1:1: error: %s") + "##[group]Run bake\n##[endgroup]\nthe door is open\n" + failedStep,
			has: []string{"door is open"},
		},
		"exceptions of passing tests": {
			log: repeated(30, "KeyError: %s") + "--- FAIL: TestTotal (0.00s)\n    cart_test.go:2: off\n        want: 8\n" + repeated(900, "step %s"),
			has: []string{"TestTotal", "want: 8"},
		},
		"a message tagged on every line": {
			log: "error: the lock file is stale\n" + repeated(40, "error: %s") + failedStep,
			has: []string{"lock file is stale"},
		},
	})
}

func TestASummaryKeepsItsLimitsAndExplainsTheFirstFailure(t *testing.T) {
	d := digestOfText(repeated(300, "--- FAIL: Test%s (0.00s)\n    a_test.go:1: %s\n        got: one %s\n        want: two %s"))
	for _, o := range []Options{{Lines: 15}, {Lines: 3}, {Bytes: 400}, {Lines: 40, Bytes: 1000}} {
		got := d.Summarize(o)
		if o.Lines > 0 && strings.Count(got, "\n") >= o.Lines || o.Bytes > 0 && len(got) > o.Bytes {
			t.Errorf("%+v is exceeded by\n%s", o, got)
		}
		if !strings.Contains(got, "want: two aaa") || o.Lines == 15 && !strings.Contains(got, "Testdaa") {
			t.Errorf("%+v gives\n%s", o, got)
		}
	}
}

func TestLastLinesAreLeftOutWhereTheyAddNothing(t *testing.T) {
	d := digestOf("first", "second")
	for want, o := range map[string]Options{
		"2 lines: 0 errors, 0 warnings":                             {Outcome: Succeeded},
		"2 lines: 0 errors, 0 warnings\nlast output, line 1: first": {Shown: func(number int64) bool { return number == 2 }},
	} {
		if got := d.Summarize(o); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReportNumbersExplanationsAndLastLines(t *testing.T) {
	for log, want := range map[string]string{
		"a.c:1:1: error: no\n\n  want: 8": `"explanation":[{"log_line":3,"text":"  want: 8"}]}]}`,
		"\nthe door is open":              `"last_lines":[{"log_line":2,"text":"the door is open"}]}`,
	} {
		if got, err := json.Marshal(digestOfText(log).Report()); err != nil || !strings.HasSuffix(string(got), want) {
			t.Errorf("got %s, %v; want it to end in %s", got, err, want)
		}
	}
}

func TestUsersPatternsSeeALineWithAndWithoutItsPrefix(t *testing.T) {
	d := newDigest(t, Pattern{Name: "whole", Regex: `^web-1 +\| .*flaky`, Severity: "info"}, Pattern{Name: "bare", Regex: `^jammed`})
	r := feed(d, "web-1  | a.c:1:1: error: flaky", "web-1  | jammed").Report()
	if r.Errors != 1 || r.Infos != 1 || r.Groups[0].Pattern != "bare" {
		t.Errorf("got %+v", r)
	}
}

func FuzzSummary(f *testing.F) {
	f.Add("=== RUN   T\n    a.go:1: x\n--- FAIL: T (0.00s)\n##[error]\nCaused by:\n 1 | x\n"+failedStep, uint8(5), uint16(300))
	f.Add("error: a\n"+strings.Repeat(" ", 900)+"| \xff\nweb-1  | \n", uint8(2), uint16(0))
	f.Fuzz(func(t *testing.T, log string, lines uint8, bytes uint16) {
		got := digestOfText(log).Summarize(Options{Lines: int(lines), Bytes: int(bytes)})
		rows := strings.Count(got, "\n")
		if !utf8.ValidString(got) || lines > 0 && rows >= int(lines) || bytes > 0 && rows > 0 && len(got) > int(bytes) {
			t.Errorf("%d lines and %d bytes gave %q", lines, bytes, got)
		}
	})
}
