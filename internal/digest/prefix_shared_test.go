package digest

import (
	"strings"
	"testing"
)

func TestALabelThatLinesShareHidesNoDiagnostic(t *testing.T) {
	t.Parallel()
	labels := []string{"    default: ", "(eu-west) ", "deploy web: ", "<job 7> ", "[unit tests] ", "{a} ", "| ", "box-1: 10:11:12 "}
	for _, log := range []string{"cargo", "go", "python", "python-group", "pytest", "rspec", "maven", "cmake", "mocha"} {
		lines := fixture(t, "tools/"+log+".log")
		want := strings.Join(findingsUnder("", lines), "\n")
		for _, label := range labels {
			if got := strings.Join(findingsUnder(label, lines), "\n"); got != want {
				t.Errorf("%s under %q:\n%s", log, label, firstDifference(got, want))
			}
		}
	}
}

func TestWhatAToolStartsItsOwnLinesWithIsNoLabel(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"cart.c:3: KeyError: 1", "cart.cs(3,4): KeyError: 1", "    cart_test.go:12: KeyError: 1", "error: KeyError: 1",
		"INFO main: Could not find a cache", "hint: Could not merge", "Downloading from central: tax.jar",
		"go: cannot find main module", "cp: cannot stat 'a'", "   | KeyError: 1", "> Could not resolve tax",
	} {
		scanner := prefixScanner{banks: shared.banks()}
		for range 3 {
			if got := scanner.split([]byte(line)).text; string(got) != line {
				t.Errorf("%q gives %q", line, got)
			}
		}
	}
}

func TestLabelsAndGuttersEndWithTheirLines(t *testing.T) {
	t.Parallel()
	scanner := prefixScanner{banks: shared.banks()}
	for _, c := range [][2]string{
		{"(a) start", "(a) start"},
		{"(a) KeyError: 1", "KeyError: 1"},
		{"(a)   more", "  more"},
		{"(a)", ""},
		{"other", "other"},
		{"(a) again", "(a) again"},
		{"(a) === RUN   TestTotal", "=== RUN   TestTotal"},
		{"  | ExceptionGroup: two (1 sub-exception)", "ExceptionGroup: two (1 sub-exception)"},
		{"web | between", "between"},
		{"  +-+---------------- 1 ----------------", ""},
		{"    | KeyError: 1", "KeyError: 1"},
		{"other", "other"},
		{"    | ^^^", "    | ^^^"},
	} {
		if got := scanner.split([]byte(c[0])); string(got.text) != c[1] {
			t.Errorf("%q gives %q, want %q", c[0], got.text, c[1])
		}
	}
}
