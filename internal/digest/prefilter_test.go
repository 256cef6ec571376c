package digest

import (
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func candidatesOf(filter *prefilter, line string) expressionSet {
	first, second := filter.allCandidates([]byte(line))
	return expressionSet{first, second}
}

// agree checks that the prefilter lets a line through if the expression matches it.
func agree(t *testing.T, e *expression, filter *prefilter, bit int, line string) {
	t.Helper()
	if e.matches([]byte(line)) && candidatesOf(filter, line)[bit/filterWidth]&(1<<(bit%filterWidth)) == 0 {
		t.Fatalf("the prefilter rules out %s for %q", e.re, line)
	}
}

func TestPrefilterAgreesWithRegexpOnFixtures(t *testing.T) {
	logs, _ := filepath.Glob("testdata/tools/*.log")
	if len(logs) == 0 {
		t.Fatal("no fixtures")
	}
	b := shared.banks()[0]
	for _, log := range logs {
		for _, line := range fixture(t, filepath.Join("tools", filepath.Base(log)))[1:] {
			for bit, r := range b.rules {
				agree(t, r.main(), b.filter, bit, line)
			}
		}
	}
}

func randomRegex(random *rand.Rand, depth int) string {
	atoms := []string{"a", "ab", "B", "é", " ", ".", `\w`, `\S`, "[ab]", "[^a]", "[Bb]", "[aé]", "^", "$", `\b`, "(?i:k)", "(?i:ab)", ""}
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	forms := []string{"XY", "XY", "XY", "(?:X|Y)", "(X)", "(?:X)*", "(?:X)+", "(X)?", "(?:X)*?", "(?:X)+?", "(?:X)??", "(?:X){2,3}"}
	x, y := randomRegex(random, random.IntN(depth)), randomRegex(random, depth-1)
	return strings.NewReplacer("X", y, "Y", x).Replace(forms[random.IntN(len(forms))])
}

func TestPrefilterAgreesWithRegexpOnRandomExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "a", "b", "ab", "B", "A", "é", " ", "K", "\u212a"}
	for range 1000 {
		source := randomRegex(random, 5)
		e, filter := compile(source), newPrefilter([]string{source})
		for range 20 {
			line := ""
			for range random.IntN(7) {
				line += pieces[random.IntN(len(pieces))]
			}
			agree(t, e, filter, 0, line)
		}
	}
}

func TestPrefilterShortensLiteralsThatWouldNotFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sources, lines []string
	for range bankWidth {
		line := "a" + string(words(nil, 6, random))
		sources, lines = append(sources, "[a-e][a-h ]"+line[2:]), append(lines, line)
	}
	filter := newPrefilter(sources)
	if len(filter.ends) > maxStates {
		t.Fatalf("%d states", len(filter.ends))
	}
	for bit, source := range sources {
		agree(t, compile(source), filter, bit, lines[bit])
	}
}

func TestAnchoringChangesNoMatch(t *testing.T) {
	for _, source := range []string{`^a(b)|^(?<file>c)`, `^a|c`, `(^a|^b)|^\Qc)`, `(?i)^A|^C`} {
		for _, line := range []string{"ab", "c", "xc", "xab", "c)"} {
			got, _ := compile(source).find([]byte(line))
			if want := regexp.MustCompile(source).FindStringSubmatchIndex(line); !slices.Equal(got.spans, want) {
				t.Errorf("%s on %q: got %v, want %v", source, line, got.spans, want)
			}
		}
	}
}

func TestOrdinaryLinesReachNoExpression(t *testing.T) {
	for _, line := range []string{"", "1234567", "a row of the flood", "[ 50%] Building C object m1.c.o", "   Compiling app v0.1.0", `127.0.0.1 - - "GET / HTTP/1.1" 200 -`} {
		if set := candidatesOf(shared.banks()[0].filter, line); set != (expressionSet{}) {
			t.Errorf("%q is a candidate for the patterns %b", line, set)
		}
	}
}

func FuzzPrefilter(f *testing.F) {
	f.Add(`^(?<file>[^:]+):(\d+): (?:fatal )?error: (.+?)$`, "é.c:1: error: x")
	f.Add(`(?i)warn(ing)?\b`, "\xffWARN")
	f.Fuzz(func(t *testing.T, source, line string) {
		if _, err := regexp.Compile(source); err == nil && len(source) < 100 && !strings.Contains(line, "\n") {
			agree(t, compile(source), newPrefilter([]string{source}), 0, line)
		}
	})
}
