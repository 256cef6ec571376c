package conpty

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

const mark = MarkOpening + "n;a b" + MarkClosing // 15 columns

const greeting = "\x1b[1t\x1b[c\x1b[?1004h\x1b[?9001h"

// The paintings follow the habits of each dialect, on a screen of 10 by 4.
var paintings = []struct {
	name          string
	dialect       Dialect
	painted, want string
}{
	{name: "start-up", painted: "\x1b[?9001h\x1b[?1004h\x1b[?25l\x1b[2J\x1b[m\x1b[H\x1b]0;cmd.exe\a\x1b[?25hhi\r\n", want: "hi\r\n"},
	{name: "moves stand for spaces and empty lines", painted: "a\x1b[3X\x1b[3Cb\x1b[K\x1b[3;3Hc", want: "a   b\r\n\r\n  c"},
	{name: "a wrap", painted: "0123456789abc\r\n", want: "0123456789abc\r\n"},
	{name: "a wrap at the bottom repaints the last cell", painted: "\n\n\n0123456789\r\n\x1b[3;10H9abc\r\n", want: "\r\n\r\n\r\n0123456789abc\r\n"},
	{name: "a full row is a line", painted: "0123456789\r\nabc", want: "0123456789\r\nabc"},
	{name: "a full row at the end", painted: "0123456789\r\n", want: "0123456789\r\n"},
	{name: "spaces across a wrap", painted: "01234567    abc", want: "01234567    abc"},
	{name: "a wide character does not fit", painted: "012345678漢字", want: "012345678漢字"},
	{name: "a repaint", painted: "one\r\ntwo\x1b[Hone\x1b[K\r\ntwo\x1b[K\r\nthree", want: "one\r\ntwo\r\nthree"},
	{name: "colours", painted: "\x1b[31mred\x1b[m\x1b[K\r\n", want: "\x1b[31mred\r\n\x1b[m"},
	{name: "a query", painted: "ab\x1b[6n\x1b[c", want: "ab\x1b[6n\x1b[c"},
	{name: "a mark", painted: MarkOpening + "n;a\x1b[1Cb" + markEnd + "\x1b[K\r\n>", want: mark + ">"},
	{name: "a mark wraps at the bottom", painted: "\n\n\n\x1b[?25l~pdk(n;a b\x1b[?25h\r\n\x1b[3;10Hb)kdp~\r\n", want: "\r\n\r\n\r\n" + mark},
	{name: "a mark is not repeated", painted: mark + "\x1b[H" + mark + "next", want: mark + "next"},
	{name: "editing after a mark spares the prompt", painted: mark + "ab\rc", want: mark + "ab\x1b[2Dc"},
	{name: "clearing a screen with marks", painted: mark + "a\x1b[H\x1b[K\r\n\x1b[K\r\n\x1b[K\x1b[Hb", want: mark + "a\x1b[1;1H\x1b[2Jb"},
	{name: "painting over a screen with marks", painted: "ab\r\n" + mark + "\x1b[Hac\x1b[K\r\n\x1b[K", want: "ab\r\n" + mark + "\x1b[1;1H\x1b[2Jac\r\n"},
	{name: "a combining mark has a cell", painted: "\n\n\ne\u030123456789\r\n\x1b[3;10H9abc", want: "\r\n\r\n\r\ne\u030123456789abc"},

	{name: "windows 10 wraps", dialect: RowByRow, painted: "0123456789\r\nabcdefghij\r\nxy\x1b[K\r\n", want: "0123456789abcdefghijxy\r\n"},
	{name: "windows 10 pads short rows", dialect: RowByRow, painted: "one       \r\n012345678 \r\ntwo", want: "one\r\n012345678\r\ntwo"},
	{name: "windows 10 has a full row before an empty one", dialect: RowByRow, painted: "0123456789\r\n\x1b[K\r\nab", want: "0123456789\r\n\r\nab"},
	{name: "windows 10 scrolls in a line", dialect: RowByRow, painted: "\n\n\n0123456789\b\r\nabc", want: "\r\n\r\n\r\n0123456789abc"},
	{name: "windows 10 scrolls after a space", dialect: RowByRow, painted: "\n\n\nsome word \b\r\nabc", want: "\r\n\r\n\r\nsome word abc"},
	{name: "windows 10 backs away from the margin", dialect: RowByRow, painted: "012345678 \b\b \b\r\nabc", want: "012345678\x1b[1D \r\nabc"},
	{name: "windows 10 pads before a wide character", dialect: RowByRow, painted: "012345678 \r\n漢字", want: "012345678漢字"},
	{name: "windows 10 splits an opening", dialect: RowByRow, painted: "0123456~pd\r\nk(n;a b)kd\r\np~        \r\n>", want: "0123456" + mark + ">"},
	{name: "windows 10 erases a mark's spaces", dialect: RowByRow, painted: "~pdk(NONCE\r\n12345;\x1b[K\r\nb)kdp~\r\n", want: "~pdk(NONCE12345;    b)kdp~\r\n"},
	{name: "an opening alone joins nothing", dialect: RowByRow, painted: "~pdk(a;\x1b[K\r\nb", want: "~pdk(a;\r\nb"},
	{name: "windows 10 hides its cursor", dialect: RowByRow, painted: "ab\x1b[25l\x1b[Hab\r\nc\x1b[?25h", want: "ab\r\nc"},
	{name: "windows 10 paints all again", dialect: RowByRow, painted: "~pdk(n;a b\r\n)kdp~\r\n>\x1b[25l\x1b[2J\x1b[H~pdk(n;a b\r\n)kdp~\r\n> x\r\ny\x1b[?25h", want: mark + "> x\r\ny"},
	{name: "windows 10 clears", dialect: RowByRow, painted: "~pdk(n;a b\r\n)kdp~\r\n>\x1b[25l\x1b[2J\x1b[H\r\n\r\n\r\n\x1b[H\x1b[?25hx", want: mark + ">\x1b[1;1H\x1b[2Jx"},

	{name: "pass-through greets", painted: greeting + "0123456789abc\r\n0123456789\r\nx", want: "\x1b[c0123456789abc\r\n0123456789\r\nx"},
	{name: "pass-through overrules the build", dialect: RowByRow, painted: greeting + "0123456789\r\nx", want: "\x1b[c0123456789\r\nx"},
	{name: "pass-through restores the style", dialect: PassThrough, painted: "\x1b[32ma\x1b7\x1b[0;31mb\x1b8\x1b[Cc", want: "\x1b[32ma\x1b[0;31mb\x1b[m\x1b[32mc"},
	{name: "pass-through restores a due wrap", dialect: PassThrough, painted: "0123456789\x1b7\x1b[H\x1b8ab", want: "0123456789ab"},
	{name: "pass-through does not wrap", dialect: PassThrough, painted: "\x1b[?7l0123456789a\x1b[?7h\x1b[2;1Hb", want: "\x1b[?7l0123456789\r\x1b[9Ca\x1b[?7h\r\nb"},
	{name: "pass-through combines", dialect: PassThrough, painted: "e\u0301123456789\x1b[2;1Hb", want: "e\u0301123456789\r\nb"},

	{name: "wine wraps", dialect: Wine, painted: "0123456789\r\nabcdefghij\r\nxy\x1b[K\r\n", want: "0123456789abcdefghijxy\r\n"},
	{name: "wine repaints the start of a row", dialect: Wine, painted: "012\r0123456789\r\nab\x1b[K", want: "0123456789ab"},
	{name: "wine ends a mark at the margin", dialect: Wine, painted: "abcde~pdk(\r\nn;a b)kdp~\r\nx", want: "abcde" + mark + "x"},
	{name: "wine pads a mark", dialect: Wine, painted: "abc~pdk(n;\r\na b)kdp~  \r\nx", want: "abc" + mark + "x"},
}

func TestPaintingBecomesAStream(t *testing.T) {
	for _, c := range paintings {
		f := NewFilter(c.dialect, 10, 4)
		got := string(f.Feed([]byte(c.painted)))
		got += string(f.Finish())
		if got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestMarkSurvivesAnySplit(t *testing.T) {
	for _, c := range paintings {
		for i := range len(c.painted) {
			f := NewFilter(c.dialect, 10, 4)
			got := string(f.Feed([]byte(c.painted[:i])))
			got += string(f.Feed([]byte(c.painted[i:])))
			if strings.Count(got, mark) != strings.Count(c.want, mark) {
				t.Errorf("%s, split at %d: %q", c.name, i, got)
			}
		}
	}
}

func TestMarkOverAnOlderOneIsWhole(t *testing.T) {
	f := NewFilter(Repainting, 40, 4)
	f.Feed([]byte(MarkOpening + "n;old" + MarkClosing))
	if got := string(f.Feed([]byte("\x1b[H" + mark))); !strings.Contains(got, mark) {
		t.Errorf("got %q", got)
	}
}

func TestRepaintAfterResizeAddsNothing(t *testing.T) {
	f := NewFilter(Repainting, 20, 4)
	f.Feed([]byte("first\r\n" + mark + "> "))
	f.Resize(10, 3) // the first line no longer fits
	if got := string(f.Feed([]byte("\x1b[?25l\x1b[8;3;10t\x1b[H" + mark + ">\x1b[K\x1b[1C\x1b[?25hnew\r\n"))); got != "new\r\n" {
		t.Errorf("got %q", got)
	}
}

func TestPassThroughRepaintsNothingAfterResize(t *testing.T) {
	f := NewFilter(Repainting, 20, 4)
	f.Feed([]byte(greeting + "\r\nsame"))
	f.Resize(30, 4)
	if got := string(f.Feed([]byte("\x1b[Hsame"))); !strings.Contains(got, "same") {
		t.Errorf("got %q", got)
	}
}

func TestPositionReportsCountTheRowsOfMarks(t *testing.T) {
	f := NewFilter(Repainting, 20, 4)
	f.Feed([]byte(greeting + mark + "> \x1b[6nab\x1b[6n"))
	const reports = "\x1b[1;3Rx\x1b[1;5R\x1b[1;2R" // The last is Shift-F3.
	if got := string(f.CorrectReports([]byte(reports))); got != "\x1b[2;3Rx\x1b[2;5R\x1b[1;2R" {
		t.Errorf("got %q", got)
	}
}

func TestDialectOfEachWindows(t *testing.T) {
	for build, want := range map[uint32]Dialect{19045: RowByRow, 21375: RowByRow, 21376: Repainting, 26100: Repainting} {
		if got := SystemDialect(build); got != want {
			t.Errorf("build %d is %v", build, got)
		}
	}
}

func TestTitlesAreReported(t *testing.T) {
	var titles []string
	f := NewFilter(Repainting, 10, 4)
	f.Title = func(title string) { titles = append(titles, title) }
	if out := f.Feed([]byte("\x1b]0;one\a\x1b]2;two\x1b\\")); len(out) > 0 || fmt.Sprint(titles) != "[one two]" {
		t.Errorf("output %q, titles %q", out, titles)
	}
}

func TestOutputDrawsTheSamePicture(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a", "bc", "defg", "  ", "0123456", "\r\n", "\r\n", "\r", "\x1b[H", "\x1b[2;5H", "\x1b[4;1H", "\x1b[3;9H",
		"\r\x1b[K", "\r\x1b[2C\x1b[2X", "\x1b[2J\x1b[H\x1b[?25h", "\r\x1b[J", "\x1b[31m", "\x1b[m", "\r\x1b[L", "\r\x1b[P",
	})
	rapid.Check(t, func(t *rapid.T) {
		dialect := rapid.SampledFrom([]Dialect{Repainting, RowByRow, PassThrough}).Draw(t, "dialect")
		f, direct, filtered := NewFilter(dialect, 10, 4), vt.NewEmulator(10, 4), vt.NewEmulator(10, 4)
		for _, pieces := range append(rapid.SliceOf(rapid.SliceOf(piece)).Draw(t, "chunks"), []string{"\r\n!"}) {
			chunk := []byte(strings.Join(pieces, ""))
			_, _ = direct.Write(chunk)
			_, _ = filtered.Write(f.Feed(chunk))
		}
		if got, want := filtered.String(), direct.String(); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func FuzzFilter(f *testing.F) {
	for _, c := range paintings {
		f.Add([]byte(c.painted), uint8(10), uint8(3), uint8(c.dialect))
	}
	f.Fuzz(func(t *testing.T, data []byte, cols, rows, dialect uint8) {
		filter := NewFilter(Dialect(dialect)%(Wine+1), 10, 4)
		filter.Feed(data)
		filter.Resize(int(cols%20)+1, int(rows%6)+1)
		filter.Feed(data)
		// Whatever came before, a mark on a new line gets through.
		filter.Feed([]byte("\x1b\\\x1b\\\x1bc"))
		filter.Resize(40, 4)
		if got := filter.Feed([]byte("\r\n" + mark)); !strings.Contains(string(got), mark) {
			t.Errorf("got %q", got)
		}
	})
}
