package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

// TestEmulatorAgreesWithAnother keeps to what x/vt does as xterm would: it has no
// scrolling regions, and its lines do not reach the margin.
func TestEmulatorAgreesWithAnother(t *testing.T) {
	piece := rapid.OneOf(
		rapid.StringMatching(`[a-z]{1,3}`),
		rapid.SampledFrom([]string{"\r", "\n", "\r\n", "\b", "\x1bM", "\x1bD", "\x1bc", "\x1b[J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[3;4H"}),
		rapid.StringMatching(`\x1b\[[1-3]?[A-GLMPSTX@d]`),
	)
	rapid.Check(t, func(t *rapid.T) {
		raw := []byte(strings.Join(rapid.SliceOfN(piece, 5, 30).Draw(t, "pieces"), ""))
		ours, theirs := newEmulator(100, 5), vt.NewEmulator(100, 5)
		ours.write(raw)
		must(theirs.Write(raw))
		lines := strings.Split(theirs.String(), "\n")
		for y, line := range ours.text() {
			equal(t, fmt.Sprint("row ", y), line, strings.TrimRight(lines[y], " "))
		}
		at := theirs.CursorPosition()
		equal(t, "cursor", ours.cursor, cellPos{at.X + 1, at.Y + 1})
	})
}

func TestRegionsTabsAndWideCells(t *testing.T) {
	for _, c := range [][2]string{
		{"a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[2H\x1b[Lx", "a|x|b|d @2,2"},
		{"a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[2H\x1b[M", "a|c||d @1,2"},
		{"a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[2H\x1bM\x1b[9B", "a||b|d @1,3"},
		{"a\r\nb\r\nc\r\nd\x1b[2;3r\x1b[60000S", "a|||d @1,1"},
		{"\x1b[2;3r\x1b[?6ha\rb\x1b[9Hc", "|b|c| @2,3"},
		{"\ta\tb", "        a  b||| @12,1"},
		{"\x1b[3g\x1b[3G\x1bH\r\ta\x1b[Zb", "  b||| @4,1"},
		{"山川\r\x1b[@", " 山川||| @1,1"},
		{"山川\r\x1b[P", " 川||| @1,1"},
		{"山川\x1b[2Gxy", " xy||| @4,1"},
		{"0123456789山\r\x1b[@", " 0123456789||| @1,1"},
		{"\x1b[?7l0123456789abcd", "0123456789ad||| @12,1"},
		{"e" + strings.Repeat("\u0301", 9000) + "x", "e" + strings.Repeat("\u0301", 31) + "x||| @3,1"},
	} {
		s := NewScreen(12, 4)
		s.print(c[0])
		equal(t, fmt.Sprintf("%.60q", c[0]), s.picture(), c[1])
	}
}

func TestErasedCellsKeepTheBackground(t *testing.T) {
	s := NewScreen(4, 1)
	s.print("ab\x1b[1;44m\x1b[K\x1b[m")
	s.partial = true
	data, _, _ := s.Since(-1)
	viewer := vt.NewEmulator(4, 1)
	must(viewer.Write(data))
	equal(t, "coloured", [2]bool{viewer.CellAt(1, 0).Style.Bg != nil, viewer.CellAt(3, 0).Style.Bg != nil}, [2]bool{false, true})
}

// TestClearsAndScrollsTouchNoCells counts the cells that the largest screen has ever stored.
func TestClearsAndScrollsTouchNoCells(t *testing.T) {
	for _, sequence := range []string{"\x1bc", "\x1b[44m\x1b[2J", "\x1b[?1049h\x1b[?1049l", "\x1b[60000S", "\x1b[60000L", "\x1b[999B\n", "\x1bM"} {
		s := NewScreen(maxScreenSide, maxScreenSide)
		answers := s.print(strings.Repeat("x\r"+sequence+"\x1b[6n", 500))
		equal(t, "answers", strings.Count(answers, "R"), 500)
		stored := 0
		for y := range maxScreenSide {
			stored += cap(s.emulator.shown[y].cells) + cap(s.emulator.hidden[y].cells)
		}
		if stored > 500 {
			t.Errorf("%q: %d cells for 500 characters", sequence, stored)
		}
	}
}

func TestResetMakesEarlierOutputNeedNoEmulator(t *testing.T) {
	s := NewScreen(8, 2)
	s.print(strings.Repeat("\x1bcframe", chunkSize*maxChunks/4))
	equal(t, "needed an emulator", s.emulator != nil, false)
	equal(t, "screen", s.picture(), "frame| @6,1")
}
