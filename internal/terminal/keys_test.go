package terminal

import (
	"strings"
	"testing"
)

var keyCases = map[string]string{
	"Enter": "\r", "TAB": "\t", "esc": "\x1b", "Escape": "\x1b", "Space": " ", "Backspace": "\x7f",
	"Delete": "\x1b[3~", "Insert": "\x1b[2~", "Up": "\x1b[A", "ArrowLeft": "\x1b[D", "Home": "\x1b[H", "End": "\x1b[F",
	"PageUp": "\x1b[5~", "pagedown": "\x1b[6~", "F1": "\x1bOP", "F4": "\x1bOS", "f5": "\x1b[15~", "F11": "\x1b[23~", "F12": "\x1b[24~",
	"a": "a", "A": "A", "山": "山", "-": "-", "+": "+", "^": "^",
	"C-c": "\x03", "Ctrl+C": "\x03", "ctrl-c": "\x03", "^D": "\x04", "C-\\": "\x1c", "C-Space": "\x00", "C-/": "\x1f",
	"M-x": "\x1bx", "Alt+Enter": "\x1b\r", "M--": "\x1b-", "C-M-a": "\x1b\x01", "S-a": "A",
	"S-Tab": "\x1b[Z", "C-Left": "\x1b[1;5D", "Ctrl+Shift+Delete": "\x1b[3;6~", "S-F1": "\x1b[1;2P",
}

func TestKey(t *testing.T) {
	for name, want := range keyCases {
		equal(t, name, string(must(Key(name, Modes{}))), want)
	}
	for name, want := range map[string]string{"Up": "\x1bOA", "Home": "\x1bOH", "C-Up": "\x1b[1;5A", "PageUp": "\x1b[5~"} {
		equal(t, name+" in application mode", string(must(Key(name, Modes{AppCursor: true}))), want)
	}
	for _, name := range []string{"", "C-", "F13", "hello", "X-a", "C-山", "\xff", "ArrowF1"} {
		if _, err := Key(name, Modes{}); err == nil || !strings.Contains(err.Error(), "PageDown") {
			t.Errorf("%q: got error %v, want the valid forms", name, err)
		}
	}
}

func FuzzKey(f *testing.F) {
	for name := range keyCases {
		f.Add(name, false)
	}
	f.Fuzz(func(t *testing.T, name string, application bool) {
		if b, err := Key(name, Modes{AppCursor: application}); (err == nil) != (len(b) > 0) || len(b) > 8 {
			t.Fatalf("got %q, %v", b, err)
		}
	})
}
