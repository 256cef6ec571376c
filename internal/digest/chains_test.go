package digest

import (
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/literals"
)

func TestEachToolChainsSummaryHoldsItsCause(t *testing.T) {
	t.Parallel()
	for log, causes := range map[string][]string{
		"ant":          {"Could not find file"},
		"apt":          {"Unable to locate package libtax-dev"},
		"builders":     {"libtax 2.0 or later", "on main.tf line 4", "(fetch first)"},
		"bundler":      {"Could not find gem 'tax (~> 2.0)'"},
		"cucumber":     {"the total is 3", "Scenario: Adding up"},
		"go-mod":       {"go.mod file not found", "unknown directive: bad"},
		"go-panic":     {"assignment to entry in nil map", "test timed out after 50ms"},
		"gem":          {"can't find header files for ruby"},
		"go-json":      {"TestTotal/small", "got 3, want 4"},
		"go-runners":   {"<int>: 4", "expected: 41", "DATA RACE"},
		"googletest":   {"Cart.AddsUp", "Which is: 3"},
		"gotestsum":    {"TestTotal/small", "got 3, want 4"},
		"minitest":     {"test_total", "Expected: 4", "prices.csv"},
		"node-test":    {"adds up", "3 !== 4"},
		"pnpm":         {"No matching version found for left-pad"},
		"rspec":        {"Cart adds up", "got: 3", "No such file or directory", "cannot load such file -- tax"},
		"test-unit":    {"test_total", "<4> expected but was", "prices.csv"},
		"irb":          {"divided by 0", "undefined local variable"},
		"java":         {"no cart", `For input string: "four"`},
		"junit4":       {"addsUp(CartTest)", "expected:<4> but was:<3>"},
		"meson":        {`Dependency "tax" not found`},
		"mocha":        {"1) Cart", "strictly equal"},
		"npm":          {`Missing script: "lint"`, "left-pad@^99.0.0"},
		"packages":     {"No solution found", "libtax-devel is needed", "shop/tax"},
		"perl":         {"Can't locate Tax.pm", "no prices", "adds up"},
		"php":          {"undefined function total()", "3 is identical to 4"},
		"python-group": {"KeyError: 'sku'", "line 3, in price", "ValueError: no stock"},
		"pip":          {"tax==2.0"},
		"playwright":   {"adds up", "toBe(expected)"},
		"rails":        {"Couldn't find Cart", "undefined method `prise'", `database "shop" does not exist`},
		"rake":         {"the database is not migrated", "build task 'nope'"},
		"ruby":         {"cannot load such file -- tax", "syntax error", "come back tomorrow"},
		"ruby-3.4":     {"undefined method 'prise'", "bad.rb:2"},
		"sanitizer":    {"signed integer overflow", "heap-use-after-free"},
		"shell":        {"nope: command not found", "Permission denied", "gone.txt", "Segmentation fault"},
		"testng":       {"addsUp", "expected [4] but found [3]"},
		"vitest":       {"adds up", "expected 3 to be 4"},
		"yarn":         {"nope: not found", `Command "lint" not found`},
	} {
		summary := digestOf(fixture(t, "tools/"+log+".log")...).Summary(40)
		for _, cause := range causes {
			if !strings.Contains(summary, cause) {
				t.Errorf("%s: no %q in\n%s", log, cause, summary)
			}
		}
	}
}

func TestACauseFarFromTheEndKeepsItsMessage(t *testing.T) {
	t.Parallel()
	lines := fixture(t, "tools/others.log")
	for start, cause := range map[string]string{
		"-- NAMING":       "cannot find a `totl` variable",
		"! Undefined":     `l.19 \price{\totl}`,
		`File "bin`:       "Unbound value totl",
		"Execution error": "Divide by zero",
		"APPLICATION":     "required a bean of type",
		"nginx":           "shop.conf:9",
		"[!] CocoaPods":   "Tax (= 9)",
	} {
		first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) })
		log := slices.Concat(lines[first:first+8], slices.Repeat([]string{"packed a box", "sent a parcel"}, 200))
		if summary := digestOf(log...).Summary(15); !strings.Contains(summary, cause) {
			t.Errorf("no %q in\n%s", cause, summary)
		}
	}
}

func TestLinesOfSuccessfulRunsAreNoErrors(t *testing.T) {
	t.Parallel()
	for _, line := range fixture(t, "successes.log") {
		if d := digestOf(line); d.Report().Errors != 0 {
			t.Errorf("%q counts as an error of %s", line, d.Report().Groups[0].Pattern)
		}
	}
}

func TestEveryBuiltinPatternHasFixedText(t *testing.T) {
	t.Parallel()
	for _, e := range builtins() {
		if len(literals.Extractor{MaxSpellings: maxSpellings}.Required(e.Regex)) == 0 {
			t.Errorf("%s would be run on every line", e.Name)
		}
	}
}
