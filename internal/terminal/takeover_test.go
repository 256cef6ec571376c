package terminal

import (
	"strings"
	"testing"
)

func TestTakeover(t *testing.T) {
	const (
		none, alternate, main = "none", "the alternate screen", "the main screen"
		keypad, noKeypad      = "\x1b[?1h\x1b=", "\x1b[?1l\x1b>"
		hide, show            = "\x1b[?25l", "\x1b[?25h"
		wipe                  = "\x1b[H\x1b[2J"
	)
	page := strings.Repeat("row\r\n", 9)
	pager := keypad + page + ":\x1b[K"
	for _, c := range []struct{ name, output, want string }{
		{"text", page, none},
		{"an editor", "\x1b[?1049h" + keypad + wipe, alternate},
		{"an editor that has left", "\x1b[?1000h\x1b[?1049h" + keypad + wipe + "\x1b[?1000l" + noKeypad + "\x1b[?1049l", none},
		{"top", keypad + hide + wipe + page + "\x1b[H" + page, main},
		{"top at a question", keypad + hide + wipe + page + show, main},
		{"top that has left", keypad + hide + wipe + page + noKeypad + show, none},
		{"a drawing with a hidden cursor", hide + wipe + "score", main},
		{"such a drawing that has ended", hide + wipe + "score" + show, none},
		{"a pager's colon", pager, main},
		{"a pager's highlighted prompt", keypad + "row\r\n\x1b[7m(END)\x1b[27m\x1b[K", main},
		{"a pager in the middle of scrolling", pager + page + page + page, main},
		{"a pager that has left", pager + "\r\x1b[K" + noKeypad, none},
		{"a pager whose text fitted", keypad + "row\r\n\r\x1b[K" + noKeypad, none},
		{"an inline finder", "\x1b[?1000h\x1b[?1006h\x1b[?2004h> " + show, main},
		{"an inline finder that has left", "\x1b[?1000h> \x1b[?1000l", none},
		{"clear", wipe + "\x1b[3J$ ", none},
		{"a spinner after clear", wipe + hide + "\r|\x1b[K\r/\x1b[K", none},
		{"two progress bars", hide + "a 1%\r\nb 1%\r\n\x1b[2Aa 2%\x1b[K\r\n", none},
		{"text that scrolls after clear", hide + wipe + page + page, none},
		{"clear in a shell that leaves the keypad set", keypad + wipe + "name: ", none},
		{"a line editor that clears", keypad + "\x1b[?2004h" + hide + wipe + "\x1b[7mpasted\x1b[27m\x1b[K", none},
		{"a prompt after a killed top", keypad + hide + wipe + "\x1b[?2004h$ ", none},
		{"a reset", pager + "\x1bc", none},
	} {
		for _, size := range []int{1, len(c.output)} {
			screen := NewScreen(20, 10)
			for i := 0; i < len(c.output); i += size {
				screen.Write([]byte(c.output[i : i+size]))
			}
			got := none
			if takeover := screen.Takeover(); takeover.Main {
				got = main
			} else if !takeover.Since.IsZero() {
				got = alternate
			}
			if got != c.want {
				t.Errorf("%s, in writes of %d bytes, takes %s: want %s", c.name, size, got, c.want)
			}
			if screen.emulator != nil {
				t.Errorf("%s made an emulator", c.name)
			}
		}
	}
}

func TestIndexPrelude(t *testing.T) {
	for raw, want := range map[string]int{
		"text": -1, "a\x1b[?1h\x1b[?25l": 1, "\x1b[?2004la\x1b[?25l": 9, "\x1b[?1000h": 0, "\x1b[?1049h\x1b[?": -1,
	} {
		if got := IndexPrelude([]byte(raw)); got != want {
			t.Errorf("IndexPrelude(%q) = %d, want %d", raw, got, want)
		}
	}
}
