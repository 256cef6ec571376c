package traces

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// trace returns frames from to to, each with a line of detail.
func trace(from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&text, "#%d\n  in f%d\n", n, n)
	}
	return text.String()
}

func TestCuts(t *testing.T) {
	syntax := Compile(`^#\d+$`, `^  in `)
	for _, test := range []struct {
		name, text string
		limit      Limit
		want       string // with the number of frames in place of each cut
	}{
		{"a short trace stays", trace(1, 9), Limit{}, trace(1, 9)},
		{"a long one keeps its ends", "a\n" + trace(1, 10) + "b\n", Limit{}, "a\n" + trace(1, 4) + "<2>" + trace(7, 10) + "b\n"},
		{"other lines divide traces", trace(1, 6) + "a\n" + trace(1, 6), Limit{}, trace(1, 6) + "a\n" + trace(1, 6)},
		{"blank lines do not", trace(1, 6) + "\n" + trace(7, 12), Limit{}, trace(1, 4) + "<4>" + trace(9, 12)},
		{"the first frames of each", trace(1, 3) + "\ncaused by\n" + trace(1, 5), Limit{First: 2}, trace(1, 2) + "<1>\ncaused by\n" + trace(1, 2) + "<3>"},
		{"exactly the first frames", trace(1, 2), Limit{First: 2}, trace(1, 2)},
		{"an unfinished last line", "#1\n#2", Limit{First: 1}, "#1\n<1>"},
		{"detail without a frame", "  in f\n#1\n", Limit{First: 1}, "  in f\n#1\n"},
	} {
		got := test.text
		for _, cut := range slices.Backward(syntax.Cuts(test.text, test.limit)) {
			got = fmt.Sprintf("%s<%d>%s", got[:cut.Start], cut.Frames, got[cut.End:])
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestCompile(t *testing.T) {
	if first, again := Compile("^#", ""), Compile("^#", ""); first == nil || first != again {
		t.Errorf("one pair of patterns gave %p and %p", first, again)
	}
	for _, patterns := range [][2]string{{"", "^ "}, {"(", ""}, {"^#", "("}} {
		if cuts := Compile(patterns[0], patterns[1]).Cuts(trace(1, 20), Limit{First: 1}); cuts != nil {
			t.Errorf("%q cut %v", patterns, cuts)
		}
	}
}
