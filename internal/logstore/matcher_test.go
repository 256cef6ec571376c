package logstore

import (
	"context"
	"regexp"
	"strings"
	"testing"
)

func TestMatcherAgreesWithRegexpOnLongTexts(t *testing.T) {
	filler := strings.Repeat("ab 山\n", 200)
	for _, pattern := range []string{`ready \d+`, `^ready`, `(?m)^ready`, `\bady`, `\d+$`, `(?i)READY`, `never`, `^ab`, `山\nready`} {
		re := regexp.MustCompile(pattern)
		m := NewMatcher(re, func() bool { return false })
		m.stride = 10
		for _, text := range []string{filler, filler + "ready 80", filler + "already 80\n" + filler} {
			want := append(re.FindStringIndex(text), -1)[0]
			equal(t, pattern, m.Match([]byte(text)), want >= 0)
			equal(t, pattern, m.Index([]byte(text)), want)
		}
	}
}

func TestMatcherGivesUpWithinOneLine(t *testing.T) {
	asked := 0
	m := NewMatcher(regexp.MustCompile(`\w{1000}\w{1000}$`), func() bool { asked++; return asked == 3 })
	equal(t, "the place where it gave up passed for the end", m.Match([]byte(strings.Repeat("x", MaxLineText)+" ")), false)
	equal(t, "times asked", asked, 3)
	equal(t, "it asks every kilobyte or so", m.stride < 2000, true)
}

func TestWithinLine(t *testing.T) {
	for pattern, want := range map[string]bool{
		`(?m)^ready.*\d$`: true, `\bup\b`: true, `a\nb`: false, `a\sb`: false, `(?s)a.b`: false, `[^x]`: false, `^first`: false,
	} {
		equal(t, pattern, NewMatcher(regexp.MustCompile(pattern), nil).WithinLine(), want)
	}
}

// endsAfter is a context that ends when it has been asked so many times.
type endsAfter struct {
	context.Context
	left int
}

func (c *endsAfter) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestGrepStopsWhileNothingMatches(t *testing.T) {
	for name, c := range map[string][2]string{
		"lines that the prefilter skips": {`needle`, strings.Repeat("hay\n", 1<<20)},
		"lines that it cannot skip":      {`\pL{6}`, strings.Repeat("hay\n", 1<<10)},
		"one huge line":                  {`[\pL ]{500}\pN`, strings.Repeat("hay ", 1<<14)},
	} {
		l := openLog(t, t.TempDir(), Options{})
		l.print(c[1] + "needle1\n")
		ctx := &endsAfter{t.Context(), 5}
		equal(t, name, describe(l.GrepContext(ctx, regexp.MustCompile(c[0]), Pos{}, l.End(), Both)), "")
		if ctx.left >= 0 || ctx.left < -3 {
			t.Errorf("%s: the search asked %d more times after its end", name, -ctx.left)
		}
	}
}
