package reading

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/render"
	"github.com/paddock/paddock/supervisor"
)

var (
	condensing = Shortening{Condense: true}
	failing    = Shortening{Condense: true, Failed: true, Patience: time.Hour}
)

// each returns the format for every number from 1 to n.
func each(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(strings.ReplaceAll(format, "N", fmt.Sprint(i)))
	}
	return text.String()
}

// worded returns an excerpt with its notes.
func worded(e Excerpt) string {
	return render.WithNotes(api.Reply{Status: api.Status{ID: "k3x9qa"}, Output: e.Text, Omissions: e.Omissions}).Output
}

func excerptOf(t *testing.T, s Source, how Shortening) Excerpt {
	return s.Excerpt(t.Context(), []supervisor.Span{wholeLog(s)}, how)
}

// restore puts into an excerpt what the read that each note names gets, page by page.
func restore(t *testing.T, s Source, e Excerpt) string {
	t.Helper()
	var text strings.Builder
	copied := 0
	for _, o := range e.Omissions {
		before := e.Text[copied:o.Start]
		if o.Kind == api.OmittedLines && o.Offset > 0 {
			before = strings.TrimSuffix(before, "\n") // The note has a line of its own.
		}
		stream, _ := ParseStream(o.Stream)
		chosen := Selection{From: o.Line, Offset: o.Offset, Lines: o.Lines, Stream: stream}
		if err := chosen.CheckOffset(s.Log); err != nil {
			t.Fatal(err)
		}
		page, _ := s.Page(chosen.Span(s.Log))
		if shown := worded(page); len(shown) > s.Budget || !utf8.ValidString(shown) {
			t.Fatalf("%+v gives a page of %d bytes: %q", chosen, len(shown), shown)
		}
		text.WriteString(before + restore(t, s, page)[:o.Bytes])
		copied = o.End
	}
	return text.String() + e.Text[copied:]
}

func TestRepeatsAreFolded(t *testing.T) {
	for want, text := range map[string]string{
		"again\n[… the line above repeats 2999 more times: read id=k3x9qa from=2 lines=2999]\ngave up\n":    each(3000, "again\n") + "gave up\n",
		"0\na\na\nb\n[… the 3 lines above repeat 999 more times: read id=k3x9qa from=5 lines=2997]\na\nend": "0\n" + each(1000, "a\na\nb\n") + "a\nend",
		"10:00:00.1 refused, attempt 1 of 500\n[… the line above repeats 498 more times, with other times or attempt numbers: " +
			"read id=k3x9qa from=2 lines=498]\n10:00:00.500 refused, attempt 500 of 500\n": each(500, "10:00:00.N refused, attempt N of 500\n"),
	} {
		s := newSource(t, text)
		e := excerptOf(t, s, condensing)
		if got := worded(e); got != want || restore(t, s, e) != text {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyRepeatsThatDoNotFitAreFolded(t *testing.T) {
	for _, text := range []string{
		each(300, "same\n"), each(3000, "N\n"), each(900, "10:00:00 the temperature is N\n"), each(900, "10:00:00.N\n"),
		each(900, "the registry entry N\n"), each(900, "10:00:00,N,temperature\n"),
	} {
		if e := excerptOf(t, newSource(t, text), condensing); e.Omits(api.OmittedRepeats) {
			t.Errorf("got %q", worded(e))
		}
	}
	if e := excerptOf(t, newSource(t, each(3000, "same\n")), Shortening{}); e.Omits(api.OmittedRepeats) {
		t.Errorf("a caller that did not ask got %q", worded(e))
	}
}

func TestTracesKeepTheUsersFrames(t *testing.T) {
	for language, frames := range map[string][2]string{
		"Python": {"  File \"/v/site-packages/web/mN.py\", line N, in call\n    go()\n", "  File \"/app/mine.py\", line 7, in f\n    g()\n"},
		"Node":   {"    at next (/app/node_modules/web/mN.js:N:5)\n", "    at f (/app/mine.js:7:1)\n"},
		"JVM":    {"\tat org.junit.Runner.runN(Runner.java:N)\n", "\tat shop.mine.Cart.total(Cart.java:7)\n"},
		".NET":   {"   at System.Linq.Enumerable.StepN(Int32 n)\n", "   at Shop.Cart.Total() in /app/mine.cs:line 7\n"},
		"Ruby":   {"\tfrom /v/gems/web/lib/mN.rb:N:in 'call'\n", "\tfrom /app/mine.rb:7:in 'f'\n"},
		"Go":     {"net/http.(*conn).serveN(0xc000, {0x1, 0x2})\n\t/usr/local/go/src/net/http/server.go:N +0x1d\n", "main.f(...)\n\t/app/mine.go:7\n"},
		"Rust":   {"  N: core::ops::function::callN\n             at /rustc/abc/library/core/src/ops.rs:N:5\n", "  61: shop::f\n             at ./src/mine.rs:7:5\n"},
	} {
		text := "it broke\n" + each(60, frames[0]) + frames[1] + each(60, frames[0]) + "the end\n"
		s := newSource(t, text)
		e := excerptOf(t, s, condensing)
		if got := worded(e); strings.Count(got, "56 more frames") != 2 || !strings.Contains(got, frames[1]) || restore(t, s, e) != text {
			t.Errorf("%s: got %s", language, got)
		}
	}
}

func TestFailureGivesItsCauseInASmallReply(t *testing.T) {
	const cause = "a.c:7:3: error: cracked\n"
	for _, lines := range []int{400, 5000} {
		s := newSource(t, numbered(1, lines))
		s.Budget = 16000
		s.Log.Write(logstore.Stderr, []byte(cause))
		s.Log.Write(logstore.Stdout, []byte(numbered(1, lines)))
		got := worded(excerptOf(t, s, failing))
		if len(got) > untouchedBytes || !strings.HasPrefix(got, numbered(1, causeHeadLines)+"[…") || !strings.Contains(got, cause) ||
			!strings.HasSuffix(got, numbered(lines-9, lines)) {
			t.Errorf("%d bytes: %s", len(got), got)
		}
	}
}

func TestFailureThatIsShortOrMayBeDataComesWhole(t *testing.T) {
	for _, text := range []string{"error: it broke\n" + each(1000, "same\n"), numbered(1, 1500)} {
		s := newSource(t, text)
		s.Budget = 16000
		if got := worded(excerptOf(t, s, failing)); got != text {
			t.Errorf("got %q", got)
		}
	}
}

func TestCauseInTheMiddleOfAFlood(t *testing.T) {
	t.Parallel()
	half := strings.Repeat(strings.Repeat("7", 4000)+"\n", scanBytes/4000+linesPerClockCheck+100)
	s := newSource(t, half+"a.c:7:3: error: cracked\n"+half)
	if got := worded(excerptOf(t, s, failing)); !strings.Contains(got, "cracked") || strings.Contains(got, "not searched") {
		t.Errorf("got %s", got)
	}
	if got := worded(excerptOf(t, s, Shortening{Condense: true, Failed: true})); !strings.Contains(got, "not searched") || !strings.Contains(got, "summary of all but") {
		t.Errorf("without patience: %s", got)
	}
}

func TestNotesLeadToEveryByte(t *testing.T) {
	t.Parallel()
	parts := []string{
		numbered(1, 3), numbered(1, 300), each(200, "again\n"), each(50, "one\ntwo\n\n"), each(40, "10:00:00.N waiting for it\n"),
		each(40, "    at f (/node_modules/m.js:N:1)\n"), strings.Repeat("é€", 900) + "\n", strings.Repeat("x", 700), "error: it broke\n",
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := newSource(t, "")
		for range 1 + random.IntN(8) {
			stream := []logstore.Stream{logstore.Stdout, logstore.Stderr}[random.IntN(2)]
			s.Log.Write(stream, []byte(parts[random.IntN(len(parts))]))
		}
		for _, stream := range []logstore.Stream{logstore.Both, logstore.Stdout, logstore.Stderr} {
			span := Selection{Stream: stream}.Span(s.Log)
			for _, how := range []Shortening{condensing, failing} {
				e := s.Excerpt(t.Context(), []supervisor.Span{span}, how)
				if got := worded(e); len(got) > s.Budget || restore(t, s, e) != s.text(span) {
					t.Fatalf("seed %d, stream %d, %+v: %d bytes: %s", seed, stream, how, len(got), got)
				}
			}
		}
	}
}
