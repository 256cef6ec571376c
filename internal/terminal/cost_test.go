package terminal

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

// cleanWithWork returns the clean text of raw, and the work for each of its bytes.
func cleanWithWork(raw string) (text string, perByte int) {
	t := NewText(0, 0, false)
	new(Cleaner).Write(&t, []byte(raw))
	return string(t.Bytes()), int(t.cost.total / int64(len(raw)))
}

func TestMovesOnALongLineAreCheapAndExact(t *testing.T) {
	const n = 40_000 // Lines of wide characters then outgrow the editable text.
	for _, c := range []struct{ name, raw, want string }{
		{"save and restore", ".\x1b7\x1b8", "."},
		{"wide characters", "山\x1b[s\x1b[u", "山"},
		{"tabs", ".\t\x1b7\x1b8", ".\t"},
		{"back and forth", "山\x1b[2D\x1b[2C", "山"},
		{"a spinner", "⠋\b\x1b[K.", "."},
		{"a status", ".\x1b7 50%\x1b8\x1b[K", "."},
		{"return and forward", "\r\x1b[500C", ""},
	} {
		text, perByte := cleanWithWork(strings.Repeat(c.raw, n))
		if text != strings.Repeat(c.want, n) || perByte > workPerByte/2 {
			t.Errorf("%s: %d bytes in %d lines, for %d units of work a byte", c.name, len(text), strings.Count(text, "\n")+1, perByte)
		}
	}
}

func TestRedrawingAFullScreenStaysExact(t *testing.T) {
	frame := func(char string) string { return strings.Repeat("\x1b[2K"+strings.Repeat(char, 132)+"\r\n", 42) }
	text, _ := cleanWithWork(strings.Repeat(frame("░")+"\x1b[42A"+frame("█")+"\x1b[42A", 50))
	equal(t, "the last frame alone", text == strings.Repeat(strings.Repeat("█", 132)+"\n", 42), true)
}

func TestNoEditsCostMoreThanTheyPayFor(t *testing.T) {
	ascii, wide, tabs := strings.Repeat("x", 60_000), strings.Repeat("山", 20_000), strings.Repeat("\t", 60_000)
	two := strings.Repeat("y", 30_000) + "\n" + strings.Repeat("é", 15_000)
	for _, c := range [][2]string{
		{ascii, "\r\x1b[@\x1b[60000C"}, {ascii, "\x1b[60000D\x1b[60000C"}, {ascii, "\r山\ra"}, {ascii, "\r\n\x1b[A\x1b[60000C"},
		{wide, "\r\x1b[P山\x1b[60000G"}, {wide, "\x1b[1Ka\u200d"}, {wide, "\x1b[L\x1b[M\x1b[60000C"}, {tabs, "\r\x1b[60000X"},
		{two, "\x1b[A\x1b[B"}, {two, "\x1b7\x1bM\rx\x1b8"}, {"e", "\u0301\b\x1b[C"},
	} {
		raw := c[0] + strings.Repeat(c[1], 40_000/len(c[1]))
		if _, perByte := cleanWithWork(raw); perByte > 2*workPerByte {
			t.Errorf("%q after %.6q: %d units of work a byte", c[1], c[0], perByte)
		}
		checkSplit(t, []byte(raw), defaultRows, func() int { return 7 })
	}
}

func TestCostlyEditsLoseNoText(t *testing.T) {
	line := strings.Repeat("山", 20_000)
	text, _ := cleanWithWork("top\n" + line + strings.Repeat("\x1b7\x1b[A\x1b[2G\x1b8", 2000) + "\nend")
	equal(t, "words", slices.Equal(strings.Fields(text), []string{"top", line, "end"}), true)
}

func TestRulerAgreesWithMeasuringAfresh(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := terminaltest.Output("\x1b[30C", "\x1b[21D", "\x1b[40G", strings.Repeat("山a\t", 9)).Draw(t, "raw")
		var c Cleaner
		text := NewText(0, 0, false)
		for i := range raw {
			text.ruler = ruler{}
			c.Write(&text, raw[i:i+1])
		}
		c.Finish(&text)
		equal(t, "text", Clean(raw), string(text.Bytes()))
	})
}
