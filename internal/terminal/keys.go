package terminal

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modifiers add up to xterm's modifier parameter, less one.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
)

const keyForms = "use one character, Enter, Tab, Escape, Space, Backspace, Delete, Insert, Up, Down, Left, Right, " +
	"Home, End, PageUp, PageDown or F1 to F12, with C- (Ctrl), M- (Alt) or S- (Shift) in front if needed, " +
	"as in C-c, M-x, S-Tab or Ctrl+Left"

// Key returns what an xterm in the given modes sends for a named key.
// Case matters only for a single letter without Ctrl.
func Key(name string, m Modes) ([]byte, error) {
	key, mods := cutModifiers(name)
	if sequence := functionKey(strings.ToLower(key), mods, m); sequence != "" {
		return []byte(sequence), nil
	}
	r, ok := keyCharacter(key)
	if !ok {
		return nil, fmt.Errorf("unknown key %q: %s", name, keyForms)
	}
	if mods&shift != 0 {
		r = unicode.ToUpper(r)
	}
	if mods&ctrl != 0 {
		r, ok = withControl(r)
		if !ok {
			return nil, fmt.Errorf("a terminal has no code for the key %q: %s", name, keyForms)
		}
	}
	var b []byte
	if mods&alt != 0 {
		b = append(b, esc)
	}
	if r == '\t' && mods&shift != 0 {
		return append(b, "\x1b[Z"...), nil
	}
	return utf8.AppendRune(b, r), nil
}

func cutModifiers(name string) (key string, mods modifiers) {
	if len(name) == 2 && name[0] == '^' {
		return name[1:], ctrl
	}
	for {
		i := strings.IndexAny(name, "-+")
		if i < 0 || i == len(name)-1 {
			return name, mods
		}
		switch strings.ToLower(name[:i]) {
		case "c", "ctrl", "control":
			mods |= ctrl
		case "m", "a", "alt", "meta", "option":
			mods |= alt
		case "s", "shift":
			mods |= shift
		default:
			return name, mods
		}
		name = name[i+1:]
	}
}

// functionKey returns the sequence of a key that has no character, or "".
func functionKey(key string, mods modifiers, m Modes) string {
	number, final, application := 1, byte('~'), m.AppCursor
	switch key {
	case "up", "arrowup":
		final = 'A'
	case "down", "arrowdown":
		final = 'B'
	case "right", "arrowright":
		final = 'C'
	case "left", "arrowleft":
		final = 'D'
	case "home":
		final = 'H'
	case "end":
		final = 'F'
	case "insert", "ins":
		number = 2
	case "delete", "del":
		number = 3
	case "pageup", "pgup":
		number = 5
	case "pagedown", "pgdn":
		number = 6
	case "f1", "f2", "f3", "f4":
		final, application = 'P'+key[1]-'1', true
	case "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12":
		n, _ := strconv.Atoi(key[1:])
		number = [...]int{15, 17, 18, 19, 20, 21, 23, 24}[n-5]
	default:
		return ""
	}
	switch {
	case mods != 0:
		return fmt.Sprintf("\x1b[%d;%d%c", number, mods+1, final)
	case final == '~':
		return fmt.Sprintf("\x1b[%d~", number)
	case application:
		return fmt.Sprintf("\x1bO%c", final)
	}
	return fmt.Sprintf("\x1b[%c", final)
}

func keyCharacter(key string) (r rune, ok bool) {
	switch strings.ToLower(key) {
	case "enter", "return":
		return '\r', true
	case "tab":
		return '\t', true
	case "escape", "esc":
		return esc, true
	case "space":
		return ' ', true
	case "backspace", "bspace":
		return 0x7f, true
	}
	r, size := utf8.DecodeRuneInString(key)
	return r, size > 0 && size == len(key) && utf8.ValidString(key)
}

func withControl(r rune) (rune, bool) {
	switch {
	case r == ' ' || r == '2':
		return 0, true
	case r >= '3' && r <= '7':
		return esc + r - '3', true
	case r == '/' || r == '-':
		return 0x1f, true
	case r == '?' || r == '8':
		return 0x7f, true
	case r == 0x7f:
		return '\b', true
	}
	return r & 0x1f, r < ' ' || r >= '@' && r <= '_' || r >= 'a' && r <= 'z'
}
