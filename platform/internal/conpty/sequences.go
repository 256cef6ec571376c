package conpty

import (
	"bytes"
	"slices"
)

const esc = 0x1b

// These are private modes.
const (
	autowrapMode        = 7
	cursorMode          = 25
	focusEventsMode     = 1004
	alternateScreenMode = 1049
	win32InputMode      = 9001
)

// escape takes the sequence at the start of p, or nothing if it is incomplete.
func (f *Filter) escape(p []byte) int {
	if len(p) < 2 {
		return 0
	}
	if bytes.IndexByte([]byte("]P_^X"), p[1]) >= 0 {
		return f.text(p)
	}
	end, firstFinal := 1, byte('0')
	if p[1] == '[' {
		end, firstFinal = 2, '@'
	}
	for end < len(p) && p[end] >= ' ' && p[end] < firstFinal {
		end++
	}
	switch {
	case end == len(p):
		return 0
	case p[end] < ' ' || p[end] > '~':
		return end // The sequence was broken off.
	case p[1] == '[':
		f.command(p[:end+1])
	default:
		f.short(p[:end+1])
	}
	return end + 1
}

// text takes a control string, such as a title or a hyperlink.
func (f *Filter) text(p []byte) int {
	end := 2 + bytes.IndexAny(p[2:], "\a\x1b\n")
	switch {
	case end < 2 || (p[end] == esc && end+1 == len(p)):
		return 0
	case p[end] == '\n' || (p[end] == esc && p[end+1] != '\\'):
		return 2 // Wine drops the BEL; what follows must not be lost with it.
	}
	size := end + 1
	if p[end] == esc {
		size++
	}
	if bytes.HasPrefix(p[1:], []byte("]0;")) || bytes.HasPrefix(p[1:], []byte("]2;")) {
		f.Title(string(p[4:end]))
	} else {
		f.pass(p[:size])
	}
	return size
}

func (f *Filter) short(sequence []byte) {
	switch string(sequence[1:]) {
	case "7":
		f.saveCursor()
	case "8":
		f.restoreCursor()
	case "D":
		f.lineFeed()
	case "E":
		f.lineFeed()
		f.jump(0, f.at.y)
	case "M":
		if f.at.y > 0 && f.margin == 0 {
			f.jump(f.at.x, f.at.y-1)
			return
		}
		f.pass(sequence)
		f.forget(0, f.rows)
	case "c":
		f.pass(sequence)
		f.screen, f.margin, f.style, f.drawnStyle, f.drawn = make([]row, f.rows), 0, style{}, style{}, point{}
		f.rendition, f.noWrap, f.wiping = f.rendition[:0], false, false
		f.jump(0, 0)
	default:
		f.out = append(f.out, sequence...)
	}
}

// arguments reads "1;2". It fails on private and intermediate characters.
func arguments(text []byte, args []int) ([]int, bool) {
	args = append(args, 0)
	for _, b := range text {
		switch last := &args[len(args)-1]; {
		case b == ';' || b == ':':
			args = append(args, 0)
		case b >= '0' && b <= '9':
			*last = min(*last*10+int(b-'0'), 1<<16)
		default:
			return nil, false
		}
	}
	return args, true
}

// command takes a CSI sequence.
func (f *Filter) command(sequence []byte) {
	var room [8]int
	body, final := sequence[2:len(sequence)-1], sequence[len(sequence)-1]
	args, plain := arguments(body, room[:0])
	if !plain {
		if args, ok := arguments(body[1:], room[:0]); ok && body[0] == '?' && (final == 'h' || final == 'l') {
			f.mode(sequence, args, final == 'h')
		} else {
			f.out = append(f.out, sequence...)
		}
		return
	}
	n, second := max(args[0], 1), 0
	if len(args) > 1 {
		second = args[1]
	}
	x, y := min(f.at.x, f.cols-1), f.at.y
	switch final {
	case 'A':
		f.jump(x, y-n)
	case 'B', 'e':
		f.jump(x, y+n)
	case 'C', 'a':
		f.wipeTo(point{f.at.x + n, y})
		f.jump(x+n, y)
	case 'D':
		f.jump(x-n, y)
	case 'E':
		f.jump(0, y+n)
	case 'F':
		f.jump(0, y-n)
	case 'G', '`':
		f.jump(n-1, y)
	case 'd':
		f.jump(x, n-1)
	case 'H', 'f':
		f.wipeTo(point{max(second-1, 0), n - 1})
		f.jump(second-1, n-1)
		if f.resized && f.at == (point{}) {
			f.beginReplay()
		}
	case 's':
		f.saveCursor()
	case 'u':
		f.restoreCursor()
	case 'm':
		f.setStyle(sequence, args)
	case 'J', 'K', 'X':
		if final != 'J' || args[0] != 2 || !f.beginWipe() {
			f.erase(sequence, final, args[0])
		}
	case 'c', 'n':
		f.query(sequence, final, args[0])
	case 'l':
		if args[0] == cursorMode { // Windows 10 leaves the question mark out.
			f.hidden = true
		} else {
			f.pass(sequence)
		}
	case '@', 'P', 'b':
		f.pass(sequence)
		f.forget(y, y+1)
	case 'L', 'M', 'S', 'T':
		f.pass(sequence)
		f.forget(0, f.rows)
	case 'r':
		f.pass(sequence)
		f.margin = 0
		if n > 1 || (second > 0 && second < f.rows) {
			f.margin = f.rows - 1
			if second > 0 {
				f.margin = min(second, f.rows) - 1
			}
		}
		f.jump(0, 0)
		f.drawn = f.at
	case 't':
		if args[0] > 8 { // The others move and size a window, which is not ours.
			f.pass(sequence)
		}
	default:
		f.pass(sequence)
	}
}

func (f *Filter) mode(sequence []byte, args []int, on bool) {
	if slices.Contains(args, autowrapMode) {
		f.noWrap = !on
	}
	switch {
	case slices.Equal(args, []int{cursorMode}):
		if on {
			f.endWipe()
			f.repainting = false
		}
		f.hidden = !on
	case slices.Equal(args, []int{focusEventsMode}), slices.Equal(args, []int{win32InputMode}):
		// The pseudoconsole asks for these itself, and works without them.
	case slices.Contains(args, alternateScreenMode) && on == (f.main == nil):
		f.pass(sequence)
		if on {
			f.main, f.screen = f.screen, make([]row, f.rows)
			f.mainAt = f.at
			f.place(point{min(f.at.x, f.cols-1), f.at.y})
		} else {
			f.screen, f.main = f.main, nil
			f.jump(f.mainAt.x, f.mainAt.y)
			f.drawn = f.at
		}
	default:
		f.out = append(f.out, sequence...)
	}
}

// erase passes an erasure on only if there was something to erase.
func (f *Filter) erase(sequence []byte, final byte, arg int) {
	from, to, first, last := f.at.x, f.cols, f.at.y, f.at.y
	switch {
	case final == 'X':
		to = from + max(arg, 1)
	case arg == 1:
		from, to = 0, from+1
	case arg == 2:
		from = 0
	case arg > 2:
		return // Only the log has a scrollback, and that must not be erased.
	}
	if final == 'J' {
		f.replay = nil
		if arg != 0 {
			first = 0
		}
		if arg != 1 {
			last = f.rows - 1
		}
	}
	span := func(y int) []cell {
		if y == f.at.y {
			return f.screen[y].span(from, to)
		}
		return f.screen[y].cells
	}
	changed := f.style.back != 0 && !f.afterMark
	for y := first; y <= last; y++ {
		changed = changed || !blank(span(y))
	}
	if changed && ((from == 0 && f.overdrawn()) || (final == 'J' && arg == 2)) {
		f.clear()
	} else if changed {
		f.pass(sequence)
	}
	for y := first; y <= last; y++ {
		clear(span(y))
		if changed && (y != f.at.y || to >= f.cols) {
			f.screen[y].wrapped = false
		}
	}
}
