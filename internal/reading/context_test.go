package reading

import (
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/logstore"
)

func matchesOf(t *testing.T, s Source, chosen Selection) Excerpt {
	t.Helper()
	e, err := s.Matches(t.Context(), chosen.Span(s.Log), chosen)
	if shown := worded(e); err != nil || len(shown) > s.Budget {
		t.Fatalf("%+v gives %d bytes, %v", chosen, len(shown), err)
	}
	return e
}

func TestContext(t *testing.T) {
	s := newSource(t, "x\nb\nc\nd\nx\nf\nx\nx\n")
	s.Log.Write(logstore.Stderr, []byte("i\nj\nk\n"))
	s.Log.Write(logstore.Stdout, []byte("x"))
	for want, chosen := range map[string]Selection{
		"1:x 2-b -- 4-d 5:x 6-f 7:x 8:x 9-i -- 11-k 12:x": {Context: 1},
		"1:x 2-b 3-c 4-d 5:x 6-f 7-x":                     {Context: 2, Lines: 2},
		"4-d 5:x 6-f":                                     {Context: 1, From: 2, Lines: 1},
		"10-j 11-k 12:x":                                  {Context: 2, Tail: 1},
		"7:x 8:x 12:x":                                    {Context: 2, Tail: 1, Stream: logstore.Stdout},
	} {
		chosen.Grep = regexp.MustCompile("x")
		if got := strings.Join(strings.Fields(matchesOf(t, s, chosen).Text), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPagesOfContextGiveEachLineOnce(t *testing.T) {
	s := newSource(t, numbered(1, 2000))
	chosen := Selection{Grep: regexp.MustCompile(`[03]$`), Context: 2}
	roomy := s
	roomy.Budget = 1 << 20
	want, got := matchesOf(t, roomy, chosen).Text, ""
	for {
		e := matchesOf(t, s, chosen)
		got += e.Text
		if e.Omissions == nil {
			break
		}
		chosen.From, chosen.Context = e.Omissions[0].Line, e.Omissions[0].Context
	}
	if strings.ReplaceAll(got, groupSeparator, "") != strings.ReplaceAll(want, groupSeparator, "") {
		t.Errorf("got %s", got)
	}
}

func TestContextThatDoesNotFitKeepsItsMatch(t *testing.T) {
	s := newSource(t, numbered(1, 2000))
	e := matchesOf(t, s, Selection{Grep: regexp.MustCompile(` 900$`), Context: 500})
	if len(e.Omissions) != 2 || e.Omissions[0].Line != 400 || e.Omissions[1].Line+e.Omissions[1].Lines != 1401 || !strings.Contains(e.Text, "899\n900:line 900\n901-") {
		t.Errorf("got %s", worded(e))
	}
}

func TestLastMatchesThatDoNotFitHaveANote(t *testing.T) {
	e := matchesOf(t, newSource(t, numbered(1, 2000)), Selection{Grep: regexp.MustCompile(`line`), Tail: 1000})
	if before, o, after := onlyOmission(t, e, api.OmittedMatches); before != "" || o.Line != 1001 || !strings.HasSuffix(after, "2000:line 2000\n") {
		t.Errorf("got %s", worded(e))
	}
}

func TestNoteOnALongMatchGetsWhatFollows(t *testing.T) {
	line := strings.Repeat("€", 900) + "needle" + each(400, "N,")
	s := newSource(t, "first\n"+line+"\nlast\n")
	shown, o, _ := onlyOmission(t, matchesOf(t, s, Selection{Grep: regexp.MustCompile(`needle`)}), api.OmittedLinePart)
	rest, _ := s.Page(Selection{From: o.Line, Offset: o.Offset, Lines: o.Lines}.Span(s.Log))
	if got := strings.Trim(shown, "2:…") + rest.Text; !strings.Contains(got, "€needle") || !strings.HasSuffix(line+"\n", got) {
		t.Errorf("got %q", got)
	}
}

func TestFollowerCarriesContextOn(t *testing.T) {
	s := newSource(t, "")
	var search contextSearch
	got := ""
	for _, text := range []string{"a\nb\n", "x\n", "d\ne\n", "f\n", "x\n"} {
		from := s.Log.End()
		s.Log.Write(logstore.Stdout, []byte(text))
		for line := range search.lines(t.Context(), s.Log, Between(from, s.Log.End()), Selection{Grep: regexp.MustCompile("x"), Context: 1}) {
			if line.apart {
				got += "-"
			}
			got += string(line.Text)
		}
	}
	if got != "bxd-fx" {
		t.Errorf("got %q", got)
	}
}

func TestOffset(t *testing.T) {
	s := newSource(t, "first\na€b\nlast")
	for offset, want := range []string{"a€b\n", "€b\n", "€b\n", "€b\n", "b\n", "\n"} {
		chosen := Selection{From: 2, Lines: 1, Offset: int64(offset)}
		if got := s.text(chosen.Span(s.Log)); got != want || chosen.CheckOffset(s.Log) != nil {
			t.Errorf("offset %d gives %q, %v", offset, got, chosen.CheckOffset(s.Log))
		}
	}
	grep := regexp.MustCompile("x")
	for want, bad := range map[string]Selection{
		"which has 5 bytes": {From: 2, Offset: 6}, "which has 4 bytes": {From: 3, Offset: 1 << 62}, "ends at line 3": {From: 4, Offset: 1},
		"needs from": {Offset: 1}, "needs grep": {Context: 1}, "not go with grep": {From: 1, Offset: 1, Grep: grep},
		"bytes, from 0": {From: 1, Offset: -1}, "0 to 1000": {Grep: grep, Context: 1001},
	} {
		_, err := bad.Refined(bad.Context, bad.Offset)
		if err == nil {
			err = bad.CheckOffset(s.Log)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
