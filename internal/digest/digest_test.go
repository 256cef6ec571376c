package digest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestRealBuildsAreSummarisedWithTheirCause(t *testing.T) {
	for log, c := range map[string]struct{ counts, cause string }{
		"cmake":  {"4 errors, 301 warnings", "m4.c:13:26: error: ‘cart_size’ undeclared"},
		"cargo":  {"2 errors, 91 warnings", "use of moved value: `cart` --> src/lib.rs:41:52"},
		"dotnet": {"1 error, 250 warnings", "Cart.cs(122,16): error CS0103"},
		"eslint": {"1 error, 500 warnings", "m4.js:26:1  error    'cartSize' is not defined"},
		"go":     {"4 errors, 0 warnings", "TestTotal/97 (0.00s) a_test.go:13: total is 41, want 42"},
		"pytest": {"1 error, 0 warnings, 1 info", "KeyError: 271"},
	} {
		t.Run(log, func(t *testing.T) {
			lines := fixture(t, "builds/"+log+".log")
			if len(lines) < 500 {
				t.Fatalf("only %d lines", len(lines))
			}
			d := digestOf(lines...)
			summary := strings.Split(d.Summary(1000), "\n")
			if len(summary) > 15 || !strings.HasSuffix(summary[0], c.counts) || !strings.Contains(strings.Join(summary[:min(len(summary), 8)], "\n"), c.cause) {
				t.Errorf("want %q, and %q at the top, in 15 lines:\n%s", c.counts, c.cause, d.Summary(1000))
			}
			hits := d.Errors(10)
			if len(hits) == 0 {
				t.Error("no error lines")
			}
			for _, hit := range hits {
				if lines[hit.Number-1] != hit.Text {
					t.Errorf("line %d is %q, not %q", hit.Number, lines[hit.Number-1], hit.Text)
				}
			}
		})
	}
}

func TestNeighbouringLinesCompleteAFinding(t *testing.T) {
	for log, want := range map[string]string{
		"biome":       "noDebugger  FIXABLE × This is an unexpected use",
		"cargo-test":  "panicked at src/lib.rs:2:29: assertion `left == right` failed",
		"cmake":       `(frobnicate): Unknown CMake command "frobnicate".`,
		"dotnet-test": "[12 ms] Assert.AreEqual failed.",
		"go":          "TestSum/small (0.00s) a_test.go:6: got 3, want 4",
		"gradle":      "':compileJava'. > Compilation failed",
		"jest":        "sum › adds expect(received).toBe(expected)",
		"julia":       "t.jl:3 Expression: 1 + 2 == 4",
		"pwsh":        "app.ps1:3 | gave up",
		"ruff":        "imported but unused --> app.py:1:8",
		"stylelint":   "1x warning, line 5: a.css:2:3",
		"webpack":     "1:0-25 Module not found",
	} {
		if got := digestOf(fixture(t, "tools/"+log+".log")...).Summary(15); !strings.Contains(got, want) {
			t.Errorf("%s: no %q in\n%s", log, want, got)
		}
	}
}

func TestSummary(t *testing.T) {
	d := digestOf(
		"a.c:1:1: warning: rare",
		"a.c:2:1: warning: unused variable 'first one' [-Wunused]",
		"a.c:3:1: warning: unused variable 'b' [-Wunused]",
		"make: *** [Makefile:2: all] Error 1",
		"ERROR no answer from host alpha",
		"ERROR no answer from host beta",
		"a.c:9:1: error: cracked",
	)
	for maxLines, want := range map[int]string{
		15: `7 lines: 4 errors, 3 warnings
1x error, line 7: a.c:9:1: error: cracked
2x error, line 5: ERROR no answer from host alpha
   also line 6: ERROR no answer from host beta
1x error, line 4: make: *** [Makefile:2: all] Error 1
2x warning, line 2: a.c:2:1: warning: unused variable 'first one' [-Wunused]
1x warning, line 1: a.c:1:1: warning: rare`,
		2: "7 lines: 4 errors, 3 warnings (6 not shown)\n1x error, line 7: a.c:9:1: error: cracked",
		0: "7 lines: 4 errors, 3 warnings (7 not shown)",
	} {
		if got := d.Summary(maxLines); got != want {
			t.Errorf("Summary(%d) =\n%s\nwant\n%s", maxLines, got, want)
		}
	}
	for limit, want := range map[int][]int64{-1: nil, 1: {7}, 3: {4, 5, 7}, 9: {4, 5, 6, 7}} {
		var got []int64
		for _, hit := range d.Errors(limit) {
			got = append(got, hit.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Errors(%d) has lines %v, want %v", limit, got, want)
		}
	}
}

func TestReportAsJSON(t *testing.T) {
	for want, d := range map[string]*Digest{
		`{"lines":0,"errors":0,"warnings":0,"infos":0,"groups":[]}`: digestOf(),
		`{"lines":1,"errors":1,"warnings":0,"infos":0,"groups":[{"severity":"error","pattern":"MSBuild-Error","code":"CS1","count":1,` +
			`"log_line":1,"last_log_line":1,"text":"x.cs(4,2): error CS1: no","file":"x.cs","line":4,"col":2,"message":"no"}]}`: digestOf("x.cs(4,2): error CS1: no"),
	} {
		if got, err := json.Marshal(d.Report()); err != nil || string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestDifferentCodesAndMessagesStayApart(t *testing.T) {
	d := digestOf("x.cs(1,1): error CS1: same", "x.cs(1,1): error CS2: same", "error: disk full", "error: disk missing")
	if got := d.Report().Groups; len(got) != 4 {
		t.Errorf("got %+v, want four groups", got)
	}
}

func TestWhatCountsAsAnError(t *testing.T) {
	for want, lines := range map[int64][]string{
		1: {
			"error: no", "Error: no", "ERROR", "FATAL", "FATAL out of memory", "panic: oops", "fatal error: all goroutines are asleep",
			"2026-01-02 15:04:05 [ERROR] no", `time=now level=error msg=no`, `{"level":"error","msg":"no"}`, "npm ERR! code E404",
			"bash: line 1: nope: command not found", "Segmentation fault (core dumped)", "#8 1.2 KeyError: 'k'", "not ok 3 - adds",
			"\xff\xfe error: after bad bytes", "E0304 10:11:12.123456       1 oven.go:12] the door is open",
		},
		0: {
			"0 errors, 0 warnings", "gcc -Werror -c error.c", "test_error_handling PASSED", `   12 | puts("error: none");`,
			"A320 departs at noon", "[ERROR] Re-run Maven using the -X switch", "  ● Console", "a.py:1: note: see here",
		},
	} {
		for _, line := range lines {
			if got := digestOf(line).Report().Errors; got != want {
				t.Errorf("%q counts as %d errors, want %d", line, got, want)
			}
		}
	}
}

func TestLongLinesAreShortenedAroundTheMessage(t *testing.T) {
	line := []byte(strings.Repeat("é", 900) + " error: needle\r\x00\xff" + strings.Repeat("é", 1<<20))
	d := shared.Digest()
	d.Add(7, line)
	clear(line)
	hits := d.Errors(1)
	if len(hits) != 1 {
		t.Fatalf("got %v", hits)
	}
	text := hits[0].Text
	if !strings.Contains(text, "error: needle") || len(text) > maxText+maxEnding+10 || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
		t.Errorf("got %q", text)
	}
}

func TestAFloodOfDistinctErrorsKeepsBoundsAndTheLastWord(t *testing.T) {
	d := shared.Digest()
	before := liveHeap()
	fill(d, distinctErrors, 2<<20)
	d.Add(d.lines+1, []byte("FATAL out of memory"))
	if grown := liveHeap() - before; grown > 1<<20 {
		t.Errorf("the digest holds %d bytes", grown)
	}
	r := d.Report()
	if r.Errors != r.Lines || len(r.Groups) != maxGroups+1 || r.Ungrouped != r.Lines-maxGroups-1 {
		t.Errorf("%d lines gave %d errors, %d groups, %d ungrouped", r.Lines, r.Errors, len(r.Groups), r.Ungrouped)
	}
	summary := d.Summary(15)
	if !strings.HasSuffix(summary, fmt.Sprintf("line %d: FATAL out of memory", r.Lines)) || strings.Count(summary, "\n") != 14 {
		t.Errorf("got\n%s", summary)
	}
}
