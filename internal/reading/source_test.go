package reading

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/digest"
	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/internal/traces"
	"github.com/paddock/paddock/supervisor"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const testBudget = 2000

// newSource returns a Source whose log has text on stdout.
func newSource(t *testing.T, text string) Source {
	t.Helper()
	log, err := logstore.Open(t.TempDir(), logstore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	patterns, err := digest.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	log.Write(logstore.Stdout, []byte(text))
	return Source{Log: log, Budget: testBudget, Patterns: patterns}
}

// numbered returns the lines "line FROM" to "line TO".
func numbered(from, to int) string {
	var text strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&text, "line %d\n", n)
	}
	return text.String()
}

// lineSpan is the span of the lines from to to.
func lineSpan(log *logstore.Log, from, to int64) supervisor.Span {
	return supervisor.Span{From: log.LinePos(from), To: log.LinePos(to + 1)}
}

func wholeLog(s Source) supervisor.Span { return Selection{}.Span(s.Log) }

// onlyOmission returns the excerpt's omission, and the text on either side of it.
func onlyOmission(t *testing.T, e Excerpt, kind api.OmissionKind) (before string, o api.Omission, after string) {
	t.Helper()
	if len(e.Omissions) != 1 || e.Omissions[0].Kind != kind {
		t.Fatalf("want one omission of %s, got %+v", kind, e.Omissions)
	}
	o = e.Omissions[0]
	return e.Text[:o.Start], o, e.Text[o.End:]
}

func TestExcerptThatFitsIsWhole(t *testing.T) {
	text := strings.Repeat("123456789\n", testBudget/10)
	s := newSource(t, text)
	if e := s.Excerpt(t.Context(), []supervisor.Span{wholeLog(s)}, Shortening{}); e.Text != text || e.Omissions != nil {
		t.Errorf("got %+v", e)
	}
}

func TestExcerptKeepsBothEndsAndTheErrors(t *testing.T) {
	text := numbered(1, 499) + "error: it broke\n" + numbered(501, 1000)
	s := newSource(t, text)
	e := s.Excerpt(t.Context(), []supervisor.Span{wholeLog(s)}, Shortening{})
	head, o, tail := onlyOmission(t, e, api.OmittedLines)
	if head == "" || head != numbered(1, int(o.Line)-1) {
		t.Errorf("the head %q does not end before line %d", head, o.Line)
	}
	if tail == "" || !strings.HasSuffix(text, "\n"+tail) {
		t.Errorf("the tail %q is not the last whole lines", tail)
	}
	if len(e.Text) > testBudget-noteBytes || int(e.Omitted()) != len(text)-len(e.Text) {
		t.Errorf("of %d bytes, %d are shown and %d omitted", len(text), len(e.Text), e.Omitted())
	}
	if want := []api.NumberedLine{{Number: 500, Text: "error: it broke"}}; !slices.Equal(o.Errors, want) {
		t.Errorf("the errors are %v", o.Errors)
	}
}

func TestExcerptGivesSmallSpansWhole(t *testing.T) {
	s := newSource(t, numbered(1, 1000))
	e := s.Excerpt(t.Context(), []supervisor.Span{lineSpan(s.Log, 1, 900), lineSpan(s.Log, 950, 1000)}, Shortening{})
	_, _, after := onlyOmission(t, e, api.OmittedLines)
	if !strings.HasSuffix(after, "line 900\n"+numbered(950, 1000)) || len(e.Text) > testBudget {
		t.Errorf("got %d bytes: %q", len(e.Text), e.Text)
	}
}

func TestExcerptOfOneStream(t *testing.T) {
	s := newSource(t, "out\n")
	s.Log.Write(logstore.Stderr, []byte(numbered(2, 1000)))
	head, o, _ := onlyOmission(t, s.Excerpt(t.Context(), []supervisor.Span{Selection{Stream: logstore.Stderr}.Span(s.Log)}, Shortening{}), api.OmittedLines)
	if o.Stream != "stderr" || head != numbered(2, int(o.Line)-1) {
		t.Errorf("got %q and %+v", head, o)
	}
}

func TestExcerptShortensTracesOnBothSidesOfAnOmission(t *testing.T) {
	const trace = "at 1\nat 2\nat 3\nat 4\n"
	s := newSource(t, "first\n"+trace+numbered(6, 1000)+trace+"last")
	how := Shortening{Traces: traces.Compile(`^at `, ""), Frames: traces.Limit{First: 1}}
	e := s.Excerpt(t.Context(), []supervisor.Span{wholeLog(s)}, how)
	if len(e.Omissions) != 3 || e.Omissions[1].Kind != api.OmittedLines {
		t.Fatalf("got %+v", e.Omissions)
	}
	for i, line := range map[int]int64{0: 3, 2: 1002} {
		o := e.Omissions[i]
		if o.Kind != api.OmittedFrames || o.Count != 3 || o.Bytes != 15 || o.Line != line || !strings.HasSuffix(e.Text[:o.Start], "at 1\n") {
			t.Errorf("want three frames from line %d, got %+v", line, o)
		}
	}
	if strings.Contains(e.Text, "at 2") || !strings.HasSuffix(e.Text, "at 1\nlast") {
		t.Errorf("got %q", e.Text)
	}
}

func TestPagesMissNothing(t *testing.T) {
	text := numbered(1, 1000)
	s := newSource(t, text)
	got := ""
	for from := int64(1); ; {
		e, page := s.Page(Selection{From: from}.Span(s.Log))
		if e.Text == "" || e.Text != s.text(page) || len(e.Text) > testBudget {
			t.Fatalf("from line %d: %q for %+v", from, e.Text, page)
		}
		got += e.Text
		if e.Omissions == nil {
			break
		}
		_, o, _ := onlyOmission(t, e, api.OmittedLines)
		if int(o.Bytes) != len(text)-len(got) {
			t.Fatalf("after %d of %d bytes: %+v", len(got), len(text), o)
		}
		from = o.Line
	}
	if got != text {
		t.Errorf("the pages add up to %q", got)
	}
}

func TestPageOfALineThatNoReplyHolds(t *testing.T) {
	line := "<" + strings.Repeat("é", testBudget) + ">\n"
	s := newSource(t, line)
	e, _ := s.Page(wholeLog(s))
	head, o, tail := onlyOmission(t, e, api.OmittedLinePart)
	if !strings.HasPrefix(head, "<é") || !strings.HasSuffix(tail, "é>\n") || !utf8.ValidString(head) || !utf8.ValidString(tail) {
		t.Errorf("got %q and %q", head, tail)
	}
	if len(e.Text) > testBudget || int(o.Bytes) != len(line)-len(e.Text) {
		t.Errorf("%d bytes are shown, and %d omitted", len(e.Text), o.Bytes)
	}
}

func TestSelection(t *testing.T) {
	s := newSource(t, numbered(1, 10))
	for want, chosen := range map[string]Selection{
		numbered(3, 4):  {From: 3, Lines: 2},
		numbered(8, 10): {Tail: 3},
		numbered(9, 10): {From: 9, Lines: math.MaxInt64},
		"":              {From: 99},
	} {
		if got := s.text(chosen.Span(s.Log)); got != want {
			t.Errorf("%+v selects %q", chosen, got)
		}
	}
	first := FirstLines(s.Log, []supervisor.Span{lineSpan(s.Log, 1, 2), lineSpan(s.Log, 5, 7), lineSpan(s.Log, 9, 10)}, 3)
	if got := s.Excerpt(t.Context(), first, Shortening{}).Text; got != "line 1\nline 2\nline 5\n" {
		t.Errorf("the first three lines are %q", got)
	}
}

func TestSelectionRefusesBadArguments(t *testing.T) {
	for want, bad := range map[string]api.ReadRequest{
		"from 1": {From: -1}, "neither": {Tail: 1, Lines: 1}, "grep is not": {Grep: "("}, `not "both"`: {Stream: "both"},
	} {
		if _, err := NewSelection(bad.From, bad.Lines, bad.Tail, bad.Grep, bad.Stream); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestMatches(t *testing.T) {
	s := newSource(t, numbered(1, 1000))
	hundreds := regexp.MustCompile(`00$`)
	for want, chosen := range map[string]Selection{
		"200:line 200\n300:line 300\n":   {Grep: hundreds, From: 101, Lines: 2},
		"900:line 900\n1000:line 1000\n": {Grep: hundreds, Tail: 2},
	} {
		if e, err := s.Matches(t.Context(), chosen.Span(s.Log), chosen); err != nil || e.Text != want || e.Omissions != nil {
			t.Errorf("%+v gives %+v, %v", chosen, e, err)
		}
	}
	if pos := LastMatches(t.Context(), s.Log, wholeLog(s), Selection{Grep: hundreds, Tail: 2}); pos.Line+1 != 900 {
		t.Errorf("the last two matches begin at %+v", pos)
	}
	e, _ := s.Matches(t.Context(), wholeLog(s), Selection{Grep: regexp.MustCompile(`line`)})
	if shown, o, _ := onlyOmission(t, e, api.OmittedMatches); len(shown) > testBudget-noteBytes || int(o.Line) != strings.Count(shown, "\n")+1 {
		t.Errorf("got %q and %+v", shown, o)
	}
}

func TestMatchInALongLineIsShown(t *testing.T) {
	s := newSource(t, strings.Repeat("€", 2000)+"-needle"+strings.Repeat("€", 2000)+"\n")
	e, _ := s.Matches(t.Context(), wholeLog(s), Selection{Grep: regexp.MustCompile(`needle`)})
	if !regexp.MustCompile(`^1:…€+-needle€+…\n$`).MatchString(e.Text) || len(e.Text) > matchBytes+10 {
		t.Errorf("got %q", e.Text)
	}
}

func TestFilterCountsWhatDoesNotFit(t *testing.T) {
	s := newSource(t, numbered(1, 1000))
	e, read, err := s.Filter(t.Context(), []supervisor.Span{wholeLog(s)}, regexp.MustCompile(`line`), true)
	shown, o, _ := onlyOmission(t, e, api.OmittedMatches)
	if err != nil || shown != numbered(1, int(o.Line)-1) || int(o.Line)-1+o.Count != 1000 || !slices.Equal(read, []supervisor.Span{wholeLog(s)}) {
		t.Errorf("got %q, %+v, %v, %v", shown, o, read, err)
	}
}

func TestFilterSeesALineThatComesInParts(t *testing.T) {
	s := newSource(t, "a needle\nhay\nthe nee")
	cursor := NewCursor(s.Log, time.Time{})
	filter := func() string {
		e, read, err := s.Filter(t.Context(), unreadSpans(cursor, logstore.Stdout), regexp.MustCompile(`needle`), true)
		if err != nil {
			t.Fatal(err)
		}
		cursor.Delivery(t.Context(), 1).MarkRead(read...)
		// Reading the other stream puts a border within the unfinished line.
		cursor.Delivery(t.Context(), 1).MarkRead(unreadSpans(cursor, logstore.Stderr)...)
		return e.Text
	}
	first := filter()
	s.Log.Write(logstore.Stdout, []byte("dle\n"))
	if second, third := filter(), filter(); first != "a needle\n" || second != "the needle\n" || third != "" {
		t.Errorf("got %q, %q and %q", first, second, third)
	}
}

func TestSearchesGiveUpWhenCancelled(t *testing.T) {
	s := newSource(t, "error: it broke\n")
	chosen := Selection{Grep: regexp.MustCompile(`broke`)}
	if e, err := s.Summary(t.Context(), []supervisor.Span{wholeLog(s)}, chosen, digest.Unknown); err != nil || !strings.Contains(e.Text, "it broke") {
		t.Errorf("the summary is %q, %v", e.Text, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, summaryErr := s.Summary(ctx, []supervisor.Span{wholeLog(s)}, chosen, digest.Unknown)
	_, matchesErr := s.Matches(ctx, wholeLog(s), chosen)
	_, _, filterErr := s.Filter(ctx, []supervisor.Span{wholeLog(s)}, chosen.Grep, false)
	for i, err := range []error{summaryErr, matchesErr, filterErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("search %d gave %v", i, err)
		}
	}
}

func TestScreen(t *testing.T) {
	if e := Screen([]string{"a", "", "b", "", ""}, 10); e.Text != "a\n\nb\n" || e.Omissions != nil {
		t.Errorf("got %+v", e)
	}
	if shown, o, _ := onlyOmission(t, Screen([]string{"ééé"}, 3), api.OmittedScreen); shown != "é" || o.Bytes != 5 {
		t.Errorf("got %q and %+v", shown, o)
	}
}
