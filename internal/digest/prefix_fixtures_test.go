package digest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// A fixture of more lines than this gets a tenth of the prefixes, to keep the test quick.
const longFixture = 200

// findingsUnder lists what the digest finds in a log whose every line has a prefix.
func findingsUnder(prefix string, lines []string) []string {
	d := shared.Digest()
	for i, line := range lines {
		d.Add(int64(i+1), []byte(prefix+line))
	}
	var found []string
	for _, g := range d.Report().Groups {
		found = append(found, fmt.Sprintf("%dx %s %s %s, line %d: %s", g.Count, g.Severity, g.Pattern, g.Code, g.Number, g.Message))
	}
	return found
}

func TestFixturesGiveTheSameFindingsUnderEveryPrefix(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*/*.log")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for i, path := range paths {
		lines := fixture(t, filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
		want := strings.Join(findingsUnder("", lines), "\n")
		for j, c := range prefixCases {
			if len(lines) > longFixture && (i+j)%10 != 0 {
				continue
			}
			if c.level == "error" || c.level == "warning" {
				continue // Such a prefix makes a finding of any line.
			}
			if got := strings.Join(findingsUnder(c.prefix, lines), "\n"); got != want {
				t.Errorf("%s under %s:\n%s", path, c.name, firstDifference(got, want))
			}
		}
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got+"\n", "\n"), strings.Split(want+"\n", "\n")
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf(" got: %s\nwant: %s", gotLines[i], wantLines[i])
}
