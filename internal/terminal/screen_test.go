package terminal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

func (s *Screen) print(raw string) string { return string(s.Write([]byte(raw))) }

func (s *Screen) picture() string {
	lines, col, row := s.Text()
	return fmt.Sprintf("%s @%d,%d", strings.Join(lines, "|"), col, row)
}

// state describes all that a repaint must reproduce.
func (s *Screen) state() string {
	text := s.picture()
	s.mu.Lock()
	defer s.unlock()
	return fmt.Sprintf("%s %q %q", text, s.catchUp().appendCells(nil), new(settings).appendChange(nil, &s.settings))
}

// follow brings a viewer at pos up to date, and returns what it was sent.
func follow(s *Screen, pos *int64) (sent string) {
	for {
		data, next, _ := s.Since(*pos)
		*pos = next
		if len(data) == 0 {
			return sent
		}
		sent += string(data)
	}
}

var queryCases = [][2]string{
	{"\x1b[5n", "\x1b[0n"},
	{"\x1b[6n", "\x1b[2;4R"},
	{"\x1b[?6n", "\x1b[?2;4;1R"},
	{"\x1b[c", "\x1b[?62;22c"},
	{"\x1bZ", "\x1b[?62;22c"},
	{"\x1b[>0c", "\x1b[>1;10;0c"},
	{"\x1b[>q", "\x1bP>|Paddock\x1b\\"},
	{"\x1b[?7$p\x1b[?2004$p\x1b[?2026$p\x1b[4$p", "\x1b[?7;1$y\x1b[?2004;2$y\x1b[?2026;0$y\x1b[4;2$y"},
	{"\x1b[18t", "\x1b[8;5;20t"},
	{"\x1b[?u", "\x1b[?0u"},
	{"\x1b]11;?\a", "\x1b]11;rgb:0000/0000/0000\a"},
	{"\x1b]10;?;?\x1b\\", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\\x1b]11;rgb:0000/0000/0000\x1b\\"},
	{"\x1b]4;9;?\a", "\x1b]4;9;rgb:ffff/0000/0000\a"},
	{"\x1bP+q544e\x1b\\", "\x1bP0+r\x1b\\"},
	{"\x1bP$qr\x1b\\\x1bP$qz\x1b\\", "\x1bP1$r1;5r\x1b\\\x1bP0$r\x1b\\"},
	{"\x1b]52;c;aGk=\a\x1b]52;c;?\a\x1b[>1u\x1b[8;1;1t\x05\x1b_Ga=q\x1b\\", ""},
}

func TestQueriesAreAnsweredOnceAndWithheld(t *testing.T) {
	for _, c := range queryCases {
		for _, size := range []int{1, 100} {
			s, answers, pos := NewScreen(20, 5), "", int64(0)
			for piece := range slices.Chunk([]byte("\r\na山"+c[0]+"\x1b]0;t\az"), size) {
				answers += string(s.Write(piece))
			}
			equal(t, fmt.Sprintf("answer to %q", c[0]), answers, c[1])
			equal(t, "what viewers get", follow(s, &pos), "\r\na山\x1b]0;t\az")
		}
	}
}

func TestScreenText(t *testing.T) {
	for _, c := range [][2]string{
		{"ab  \r\ncdefghi", "ab|cdefg|hi @3,3"},
		{"abcd山e", "abcd|山e| @4,2"},
		{"abc山e", "abc山|e| @2,2"},
		{"e\u0301🌲x", "e\u0301🌲x|| @5,1"},
		{"a\x1b[sb\x1bEc\x1b[ux", "ax|c| @3,1"},
		{"abc\r\x1b[4hx\x1b[4ly", "xybc|| @3,1"},
		{"a\r\nbcd\x1b[2G\x1b[1J\x1b[3J", "|  d| @2,2"},
		{"\x1b(0q\x1b(Bq\x1b[2b", "─qqq|| @5,1"},
		{"top\x1b[2;999r\x1b[3Ha\r\nb\r\nc\x1b[?69h\x1b[2;99s\x1b[99999I", "top|b|c @5,3"},
		{"main\x1b[?47h\x1b[Halt", "alt|| @4,1"},
		{"main\x1b[?1049h\x1b[2Halt\x1b[?1049l", "main|| @5,1"},
	} {
		s := NewScreen(5, 3)
		s.print(c[0])
		equal(t, fmt.Sprintf("%q", c[0]), s.picture(), c[1])
	}
}

func TestModesAndHide(t *testing.T) {
	s := NewScreen(9, 2)
	s.print("\x1b[?1;2004h\x1b=\x1b[?1049h")
	equal(t, "set", s.Modes(), Modes{true, true, true, true})
	s.print("\x1bc$ \x1b[?2004h")
	equal(t, "reset", s.Modes(), Modes{BracketedPaste: true})
	equal(t, "no emulator", s.emulator == nil, true)
	equal(t, "answer", string(s.Hide([]byte("trigger\x1b[K\x1b[2D\r\n\x1b[?2004l\x1b[6n"))), "\x1b[1;3R")
	equal(t, "hidden", s.Modes(), Modes{})
	equal(t, "screen", s.picture(), "$| @3,1")
}

func TestResize(t *testing.T) {
	s := NewScreen(9, 4)
	s.print("1\r\n2\r\n3\r\n4")
	s.Resize(3, 2)
	equal(t, "smaller", s.picture(), "3|4 @2,2")
	s.Resize(5, 3)
	equal(t, "size", s.print("abcdef\x1b[18t"), "\x1b[8;3;5t")
	equal(t, "larger", s.picture(), "3|4abcd|ef @3,3")
}

func TestFloods(t *testing.T) {
	const many = chunkSize * maxChunks
	for _, c := range []struct {
		name, raw, want string
		emulates        bool
	}{
		{"lines", "\x1b[?1h\x1b[2;2Hx\x1b[1;38;5;9m" + terminaltest.Numbered(1, many/5, "\r\n"), "104856|104857| @1,3", false},
		{"one line", strings.Repeat("x", many*2+1), "xxxxxxxx|xxxxxxxx|x @2,3", false},
		{"cleared frames", strings.Repeat("\x1b[H\x1b[2Jframe", many/10), "frame|| @6,1", false},
		{"progress", "head\r\n" + strings.Repeat("\r50%     ", many/8), "head|50%| @8,2", true},
		{"full screen", "$ top\r\n\x1b[?1049h\x1b[H\x1b[7mtitle\x1b[m\x1b[?25l" + strings.Repeat("\x1b[3;2H\x1b[32mtick", many/12), "title|| tick @6,3", true},
		{"region", "head\x1b[2;3r\x1b[2H" + terminaltest.Numbered(1, many/5, "\r\n"), "head|104857| @1,3", true},
		{"lines on the alternate screen", "$ top\r\n\x1b[?1049h" + terminaltest.Numbered(1, many/5, "\r\n"), "104856|104857| @1,3", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := NewScreen(8, 3)
			for piece := range slices.Chunk([]byte(c.raw), 4095) {
				s.Write(piece)
			}
			equal(t, "needed an emulator", s.emulator != nil, c.emulates)
			equal(t, "screen", s.picture(), c.want)
			s.Close()
			data, next, repaint := s.Since(0)
			equal(t, "repaint", repaint && next == int64(len(c.raw)), true)
			viewer := NewScreen(8, 3)
			viewer.Write(data)
			for _, more := range []string{"", "z", "\x1b[?1049l!"} {
				s.print(more)
				viewer.print(more)
				equal(t, "viewer", viewer.state(), s.state())
			}
			if strings.HasPrefix(c.raw, "$ top") {
				equal(t, "main screen", s.picture(), "$ top|!| @2,2")
			}
			equal(t, "emulator kept after Close", s.emulator != nil, false)
		})
	}
}

func TestRepaintHasScrollback(t *testing.T) {
	s := NewScreen(10, 3)
	s.print("\a" + terminaltest.Numbered(1, 20, "\r\n") + "\x1b[31mred")
	s.Resize(12, 3)
	s.partial = true
	data, _, _ := s.Since(-1)
	viewer := vt.NewEmulator(12, 3)
	viewer.SetCallbacks(vt.Callbacks{Bell: func() { t.Error("an old bell rang") }})
	must(viewer.Write(data))
	equal(t, "screen", viewer.String(), "19\n20\nred")
	equal(t, "scrollback", viewer.ScrollbackLen(), 18)
	equal(t, "colour", viewer.CellAt(0, 2).Style.Fg == ansi.Red, true)
}

func screenOutput() *rapid.Generator[[]byte] {
	extra := []string{"\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h", "\x1b[4h", "\x1b[4l", "\x1b[!p", "\x1b(0", "\x1b(B", "\x1b[44;38;2;1;2;3m", "\x1b[?1000h"}
	for _, c := range queryCases {
		extra = append(extra, c[0])
	}
	return terminaltest.Output(extra...)
}

func checkScreenSplit(t fataler, raw []byte, size func() int) {
	whole, split := NewScreen(12, 5), NewScreen(12, 5)
	want, answers, seen := whole.print(string(raw)), "", ""
	var pos, start int64
	for len(raw) > 0 {
		n := min(size(), len(raw))
		answers += string(split.Write(raw[:n]))
		raw, seen = raw[n:], seen+follow(split, &pos)
	}
	equal(t, "answers", answers, want)
	equal(t, "what viewers get", seen, follow(whole, &start))
	equal(t, "screen", split.state(), whole.state())
	equal(t, "a viewer's own answers", NewScreen(12, 5).print(seen), "")
}

func TestScreenIgnoresSplits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkScreenSplit(t, screenOutput().Draw(t, "raw"), terminaltest.PieceSizes(t, 9)) })
}

func TestRepaintReproducesTheScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, viewer, pos := NewScreen(13, 6), NewScreen(12, 5), int64(-1)
		s.print(" ")
		s.Resize(12, 5)
		s.partial = true // so that a replay is not enough
		s.Write(screenOutput().Draw(t, "raw"))
		for _, more := range []string{"", "m\x1b[1more\r\n", "\x1b[?1049l"} {
			s.print(more)
			viewer.print(follow(s, &pos))
			equal(t, fmt.Sprintf("after %q", more), viewer.state(), s.state())
		}
	})
}

func FuzzScreen(f *testing.F) {
	for _, c := range queryCases {
		f.Add([]byte(c[0]), uint8(1))
	}
	for _, c := range cleanCases {
		f.Add([]byte(c.raw), uint8(2))
	}
	f.Fuzz(func(t *testing.T, raw []byte, n uint8) {
		checkScreenSplit(t, raw, func() int { return int(n) + 1 })
		s := NewScreen(int(n%4), int(n/64))
		s.Write(raw)
		s.Resize(int(n%7), int(n%5))
		s.Hide(raw)
		s.Close()
		data, _, _ := s.Since(-1)
		equal(t, "answers to a repaint", string(NewScreen(s.Size()).Write(data)), "")
	})
}

func TestResizeWrapsLinesAnew(t *testing.T) {
	s := NewScreen(20, 4)
	s.Write([]byte("0123456789abcdef\r\n> "))
	for _, c := range []struct {
		cols int
		want string
	}{{10, "0123456789|abcdef|>|"}, {20, "0123456789abcdef|>||"}} {
		s.Resize(c.cols, 4)
		viewer := NewScreen(c.cols, 4)
		repaint, _, _ := s.Since(-1)
		viewer.Write(repaint)
		for _, screen := range []*Screen{s, viewer} {
			if lines, _, _ := screen.Text(); strings.Join(lines, "|") != c.want {
				t.Errorf("at %d columns: %q, want %q", c.cols, lines, c.want)
			}
		}
	}
}
