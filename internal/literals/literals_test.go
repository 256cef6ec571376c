package literals

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRequired(t *testing.T) {
	for pattern, want := range map[string]string{
		`Error`:           `[["error"]]`,
		`^ok$`:            `[["\nok\n"]]`,
		`fail.*because`:   `[["because"] ["fail"]]`,
		`warn(ing)?:`:     `[["warn:" "warning:"]]`,
		`panic|fatal.*x`:  `[["panic" "fatal"]]`,
		`(abc)+`:          `[["abc"]]`,
		`[ab][cd][ef]xyz`: `[["exyz" "fxyz"] ["ac" "ad" "bc" "bd"]]`,
		`code \d`:         `[["code "]]`,
		`(?i)ok`:          "[[\"ok\" \"o\u212a\"]]",
		`a*`:              `[]`,
		`error|.`:         `[]`,
		`(`:               `[]`,
	} {
		if got := fmt.Sprintf("%q", Extractor{MaxSpellings: 4, LowerCase: true}.Required(pattern)); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}

func TestRequiredKeepsCase(t *testing.T) {
	got := fmt.Sprintf("%q", Extractor{MaxSpellings: 4}.Required(`Error (?i:no)`))
	if want := `[["Error NO" "Error No" "Error nO" "Error no"]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzMatchingLinesSatisfyEveryClause(f *testing.F) {
	f.Add(`(?i)kiss sessions`, "\u212aiſS SESSIONS", uint8(4), true)
	f.Add(`(?i)θ[0-9]$`, "ϑ7", uint8(2), false)
	f.Add(`^(?:ab|a.c)+\x{fffd}`, "abaXc\xff", uint8(200), false)
	f.Fuzz(func(t *testing.T, pattern, line string, maxSpellings uint8, lowerCase bool) {
		re, err := regexp.Compile(pattern)
		if err != nil || len(pattern) > 100 || strings.Contains(line, "\n") || !re.MatchString(line) {
			t.Skip()
		}
		text := []byte(Edge + line + Edge)
		for i, b := range text {
			if lowerCase && 'A' <= b && b <= 'Z' {
				text[i] += 'a' - 'A'
			}
		}
		for _, clause := range (Extractor{int(maxSpellings), lowerCase}).Required(pattern) {
			if !slices.ContainsFunc(clause, func(literal string) bool { return strings.Contains(string(text), literal) }) {
				t.Errorf("%q matches %q, which has none of %q", pattern, line, clause)
			}
		}
	})
}
