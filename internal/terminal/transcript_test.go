package terminal

import (
	"strings"
	"testing"
)

func TestTranscript(t *testing.T) {
	long := strings.Repeat("wide ", 6) + "end"
	for name, c := range map[string]struct{ raw, want string }{
		"blank":        {"", ""},
		"drawn":        {"\x1b[4;3Hb\x1b[2;1Ha", "a\n\n  b\n"},
		"printed":      {"menu\x1b[3;1Hboom\r\n", "menu\n\nboom\n"},
		"in raw mode":  {"menu\x1b[2;1Hboom\n\tat\tf\n", "menu\nboom\n\tat\tf\n"},
		"wrapped":      {"menu\x1b[2;1H" + long + "\r\n", "menu\n" + long + "\n"},
		"scrolled off": {"boom\r\n" + strings.Repeat("at f\r\n", 20), "boom\n" + strings.Repeat("at f\n", 20)},
	} {
		screen := NewScreen(20, 5)
		screen.Write([]byte("main\r\n\x1b[?1049h\x1b[H" + c.raw))
		if got := screen.Transcript(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
