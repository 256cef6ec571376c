package digest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// fixture returns a log's lines. The first says where the log came from.
func fixture(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
	if !strings.HasPrefix(lines[0], "# captured: ") && !strings.HasPrefix(lines[0], "# written from documentation") {
		t.Fatalf("%s does not say where it came from", name)
	}
	return lines
}

func newDigest(t testing.TB, user ...Pattern) *Digest {
	t.Helper()
	m, err := New(user)
	if err != nil {
		t.Fatal(err)
	}
	return m.Digest()
}

// shared saves each test from building the prefilter again.
var shared, _ = New(nil)

func feed(d *Digest, lines ...string) *Digest {
	for i, line := range lines {
		d.Add(int64(i+1), []byte(line))
	}
	return d
}

func digestOf(lines ...string) *Digest { return feed(shared.Digest(), lines...) }

func TestEveryPatternHasFixturesAndNearMisses(t *testing.T) {
	var cases []struct {
		Pattern string
		Hits    []struct {
			Log    string
			Line   int
			Groups map[string]string
		}
		Misses []string
	}
	data, err := os.ReadFile("testdata/cases.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	table := builtins()
	if len(cases) != len(table) {
		t.Fatalf("%d cases for %d patterns", len(cases), len(table))
	}
	for i, c := range cases {
		t.Run(c.Pattern, func(t *testing.T) {
			e := table[i]
			if e.Name != c.Pattern || len(c.Hits) == 0 || len(c.Misses) < 2 {
				t.Fatalf("case %d must be for %s, with a hit and two near misses", i, e.Name)
			}
			if err := e.Check(); err != nil || e.Category == "" || e.Description == "" {
				t.Errorf("incomplete entry %+v: %v", e, err)
			}
			for _, source := range []string{e.Regex, e.Detail, e.Consequence, e.Ignore} {
				if _, err := regexp.Compile(source); err != nil {
					t.Error(err)
				}
			}
			re, wins := regexp.MustCompile(e.Regex), false
			for _, hit := range c.Hits {
				line := fixture(t, hit.Log)[hit.Line-1]
				if !re.MatchString(line) {
					t.Errorf("does not match %q", line)
				}
				got := map[string]string{}
				for i, text := range re.FindStringSubmatch(line) {
					got[re.SubexpNames()[i]] += text
				}
				for name, want := range hit.Groups {
					if got[name] != want {
						t.Errorf("%s = %q, want %q, in %q", name, got[name], want, line)
					}
				}
				r, _ := firstMatch(shared.banks(), []byte(line))
				wins = wins || r != nil && r.Name == e.Name
			}
			if !wins {
				t.Error("earlier patterns take all of this one's lines")
			}
			for _, miss := range c.Misses {
				if re.MatchString(miss) {
					t.Errorf("matches %q", miss)
				}
			}
		})
	}
}

func TestCheckNamesTheFault(t *testing.T) {
	for want, p := range map[string]Pattern{
		"missing closing )":    {Name: "mine", Regex: "(a"},
		"lookaround":           {Name: "mine", Regex: "a(?=b)"},
		"regex is empty":       {Name: "mine"},
		"error, warning, info": {Name: "mine", Regex: "a", Severity: "grave"},
	} {
		_, err := New([]Pattern{p})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"mine"`) {
			t.Errorf("New(%+v) = %v, want an error with the name and %q", p, err, want)
		}
	}
}

func TestUserPatterns(t *testing.T) {
	user := []Pattern{
		{Name: "known", Regex: `error: flaky`, Severity: "info"},
		{Name: "GCC-Warning", Regex: `(?i)^careful`, Severity: "warning"},
		{Name: "no-literal", Regex: `^\pL\d+$`},
	}
	for i := range 2 * filterWidth {
		user = append(user, Pattern{Name: fmt.Sprint("unit", i), Regex: fmt.Sprintf(`^unit %d (?<code>\w+)`, i)})
	}
	d := feed(newDigest(t, user...), "a.c:1:1: error: flaky", "CAREFUL now", "a.c:1:1: warning: w", "é12", "unit 127 down", "a.c:1:1: error: real")
	var got []string
	for _, g := range d.Report().Groups {
		got = append(got, g.Severity+" "+g.Pattern+" "+g.Code)
	}
	want := []string{"error no-literal ", "error unit127 down", "error GCC-Error ", "warning GCC-Warning ", "warning Generic-Warning ", "info known "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMatcherIsSharedSafely(t *testing.T) {
	m, _ := New(nil)
	lines := fixture(t, "tools/gcc.log")
	want := digestOf(lines...).Summary(15)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if got := feed(m.Digest(), lines...).Summary(15); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
	wg.Wait()
}
