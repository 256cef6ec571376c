package terminal

import (
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var cleanCases = []struct{ name, raw, want string }{
	{"plain", "a\tb \nc  ", "a\tb \nc  "},
	{"CRLF", "a\r\nb\r\r\n\r\n", "a\nb\n\n"},
	{"colour and title", "\x1b[1;38:2::1:2:3mred\x1b[0m \x1b]0;title\aplain\n", "red plain\n"},
	{"other strings", "a\x1bPq#0\x1b\\b\x1b_Gx\x1b\\c\x1b(Bd\x1b]8;;http://x\x1b\\e", "abcde"},
	{"unterminated string", "a\x1b]0;title\nb", "a\nb"},
	{"string ended by a sequence", "\x1b]0;t\x1b[31mred", "red"},
	{"cancelled sequence", "\x1b[3\x18x", "x"},
	{"controls", "a\x00\a\x7f\u009bb\fc", "ab\nc"},
	{"invalid UTF-8", "a\xffb\xe5\xb1c\xed\xa0\x80\xf0\x9f", "a\uFFFDb\uFFFDc\uFFFD\uFFFD\uFFFD\uFFFD"},
	{"progress", "copied 1\rcopied 22\rcopied 333\nend", "copied 333\nend"},
	{"shorter overwrite", "12345\rab\n", "ab345\n"},
	{"return alone", "abc\r", "abc"},
	{"backspace", "ab\b\b\bx|\b/\b-", "x-"},
	{"overstrike", "_\bab\bb", "ab"},
	{"wide overwritten", "山川z\ra", "a 川z"},
	{"wide overwrites", "abcd\r山", "山cd"},
	{"into a wide character", "山川\bx", "山 x"},
	{"combining", "e\u0301x\ra\u0300", "a\u0300x"},
	{"tab moves", "abcdefghij\r\tX", "abcdefghXj"},
	{"into a tab", "a\tb\rxyz", "xyz     b"},
	{"erase right", "abcdef\r\x1b[2C\x1b[K", "ab"},
	{"erase left", "abcdef\x1b[3G\x1b[1K", "   def"},
	{"erase line", "abc\x1b[2K\rx", "x"},
	{"erase, delete, insert", "abcdef\r\x1b[X\x1b[2C\x1b[2P\x1b[@", " b ef"},
	{"room for a menu", "In: \r\n\r\n\r\n \b\x1b[3A\x1b[4C", "In: "},
	{"repeat", "-\x1b[3b", "----"},
	{"forward", "a\x1b[3Cb\x1b[9C\n", "a   b\n"},
	{"redrawn lines", "a 1\nb 1\n\x1b[2Aa 2\nb 2\n", "a 2\nb 2\n"},
	{"erase below", "keep\na\nb\n\x1b[2F\x1b[Jc\n", "keep\nc\n"},
	{"delete and insert lines", "a\nb\nc\n\x1b[3A\x1b[M\x1b[B\x1b[Lx", "b\nx\nc\n"},
	{"down", "a\x1b[2Bb", "a\n\n b"},
	{"save and restore", "a\x1b7bc\nd\x1b8X", "aXc\nd"},
	{"size probe", "a\x1b7\x1b[999;999H\x1b[6n\x1b8b", "ab"},
	{"absolute", "a\nb\nc\x1b[2;1HB\x1b[5;2He", "a\nB\nc\n\n e"},
	{"clear", "before\n\x1b[H\x1b[2J\x1b[3Jafter\n", "before\nafter\n"},
	{"home", "one\ntwo\x1b[H\x1b[Jx", "one\ntwo\nx"},
	{"reset", "a\x1bcb", "a\nb"},
	{"alternate screen", "a\n\x1b[?1049h\x1b[H\x1b[2J~\n~\x1b[A\x1b[?1049lb\n", "a\nb\n"},
	{"status line", "\x1b[0;42ra\n\x1b7\x1b[43;0f50%\x1b8b\n", "a\nb\n"},
	{"only a screenful is editable", terminaltest.Numbered(1, 300, "\n") + "\x1b[999Axxx", terminaltest.Numbered(1, 258, "\n") + "xxx\n" + terminaltest.Numbered(260, 300, "\n")},
	{"huge move", "\x1b[999999999999999999999Cx", strings.Repeat(" ", maxPadding) + "x"},
}

func TestClean(t *testing.T) {
	for _, c := range cleanCases {
		if got := Clean([]byte(c.raw)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		if got := cleanSplit([]byte(c.raw), defaultRows, func() int { return 1 }); got != c.want {
			t.Errorf("%s, bytewise: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEndlessStringGivesWay(t *testing.T) {
	if got := Clean([]byte("\x1b]0;" + strings.Repeat("x", maxString+100))); len(got) < 90 || len(got) > 110 {
		t.Errorf("got %d bytes, want about 100", len(got))
	}
}

// cleanSplit cleans raw in pieces, and takes final text away as a Log does.
func cleanSplit(raw []byte, rows int, size func() int) string {
	var c Cleaner
	var out []byte
	e := NewText(rows, 0, false)
	for len(raw) > 0 {
		n := min(size(), len(raw))
		c.Write(&e, raw[:n])
		raw, out = raw[n:], append(out, e.buf[:e.floor]...)
		e.Discard(e.floor)
	}
	c.Finish(&e)
	out = append(out, e.buf...)
	if e.lines != int64(countLines(out)) || e.editableLines != countLines(e.buf[e.floor:]) {
		panic("the editor miscounted lines")
	}
	return string(out)
}

func checkSplit(t interface{ Fatalf(string, ...any) }, raw []byte, rows int, size func() int) {
	whole, split := cleanSplit(raw, rows, func() int { return len(raw) }), cleanSplit(raw, rows, size)
	if whole != split || !terminaltest.IsClean(whole) {
		t.Fatalf("whole: %.400q\nsplit: %.400q", whole, split)
	}
}

func TestCleanIgnoresSplits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkSplit(t, terminaltest.Output(terminaltest.Numbered(1, 30, "\r\n")).Draw(t, "raw"), rapid.IntRange(1, 6).Draw(t, "rows"), terminaltest.PieceSizes(t, 9))
	})
}

func TestCleanIgnoresSplitsOfLongLines(t *testing.T) {
	long := strings.Repeat("ab山", MaxEditable/4)
	for _, raw := range []string{long + "\rX\x1b[K" + long, "a\n" + long + "\x1b[AY", "a\nb\x1b[A" + long + long + "\rZ"} {
		for _, size := range []int{7, 4099} {
			checkSplit(t, []byte(raw), defaultRows, func() int { return size })
		}
	}
}

func FuzzClean(f *testing.F) {
	for _, c := range cleanCases {
		f.Add([]byte(c.raw), uint8(1))
	}
	f.Fuzz(func(t *testing.T, raw []byte, n uint8) {
		checkSplit(t, raw, int(n%5)+1, func() int { return int(n/5) + 1 })
		if text := Clean(raw); !terminaltest.IsClean(text) || Clean([]byte(text)) != text {
			t.Fatalf("not clean: %q", text)
		}
	})
}

func TestPlainLenStopsAtEverySpecialByte(t *testing.T) {
	for b := range 256 {
		for at := range 80 {
			text, want := []byte(strings.Repeat("~ \t\n", 20)), at
			text[at] = byte(b)
			if terminaltest.IsClean(string(text)) {
				want = len(text)
			}
			if got := PlainLen(text); got != want {
				t.Fatalf("byte %#x at %d: got %d, want %d", b, at, got, want)
			}
			if b == '\r' {
				want = len(text)
			}
			equal(t, "whole words", asciiLinesLen(text), want&^7)
		}
	}
}
