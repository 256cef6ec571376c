package terminal

import (
	"bytes"
	"fmt"
	"slices"
)

// Modes are the terminal settings that decide how input must be encoded.
type Modes struct{ AltScreen, AppCursor, AppKeypad, BracketedPaste bool }

const (
	modeAppCursor = 1
	modeInsert    = 4 // This is the one mode here that is not private.
	modeOrigin    = 6
	modeWrap      = 7
	modeCursor    = 25
	modeKeypad    = 66
	modePaste     = 2004
)

// privateModes lists the modes that are tracked, in the order of their bits.
func privateModes() []int {
	return []int{modeAppCursor, 5, modeOrigin, modeWrap, 9, 12, modeCursor, modeKeypad,
		1000, 1002, 1003, 1004, 1005, 1006, 1007, 1015, 1016, modePaste}
}

func modeBit(mode int) uint32 {
	if i := slices.Index(privateModes(), mode); i >= 0 {
		return 1 << i
	}
	return 0
}

func onByDefault(mode int) bool { return mode == modeWrap || mode == modeCursor }

// settings are a terminal's state apart from its cells and cursor. The zero value is a reset terminal.
type settings struct {
	flipped     uint32 // It has a bit for each private mode that differs from its default.
	altScreen   bool
	insert      bool
	lineDrawing bool
	top, bottom int // These bound the scrolling region, and are both 0 for the whole screen.
	cursorStyle int
	pen, saved  pen
}

func (s *settings) isSet(mode int) bool { return (s.flipped&modeBit(mode) != 0) != onByDefault(mode) }

func (s *settings) set(mode int, on bool) {
	s.flipped &^= modeBit(mode)
	if on != onByDefault(mode) {
		s.flipped |= modeBit(mode)
	}
}

func (s *settings) applyEscape(token []byte) {
	switch string(token[1:]) {
	case "=", ">":
		s.set(modeKeypad, token[1] == '=')
	case "(0", "(B":
		s.lineDrawing = token[2] == '0'
	case "7":
		s.saved = s.pen
	case "8":
		s.pen = s.saved
	case "c":
		*s = settings{}
	}
}

func (s *settings) applyCSI(c *csi, rows int) {
	switch on := c.final == 'h'; {
	case c.setsPrivateModes():
		for _, mode := range c.params[:c.n] {
			s.setPrivate(mode, on)
		}
	case c.inter == ' ' && c.final == 'q':
		s.cursorStyle = c.params[0]
	case c.isSoftReset():
		s.flipped &^= modeBit(modeAppCursor) | modeBit(modeOrigin) | modeBit(modeWrap) | modeBit(modeCursor) | modeBit(modeKeypad)
		*s = settings{flipped: s.flipped, altScreen: s.altScreen, cursorStyle: s.cursorStyle}
	case !c.plain():
	case (on || c.final == 'l') && slices.Contains(c.params[:c.n], modeInsert):
		s.insert = on
	case c.final == 's':
		s.saved = s.pen
	case c.final == 'u':
		s.pen = s.saved
	case c.final == 'r':
		if top, bottom := c.margins(rows); top == 1 && bottom == rows {
			s.top, s.bottom = 0, 0
		} else if top < bottom {
			s.top, s.bottom = top, bottom
		}
	}
}

func (s *settings) setPrivate(mode int, on bool) {
	switch {
	case isAltScreenMode(mode) && on != s.altScreen:
		s.altScreen = on
		if on {
			s.saved = s.pen
		} else {
			s.pen = s.saved
		}
	case mode == 9 || mode == 1000 || mode == 1002 || mode == 1003: // Only one kind of mouse report is on at a time.
		s.flipped &^= modeBit(9) | modeBit(1000) | modeBit(1002) | modeBit(1003)
	}
	s.set(mode, on)
}

func (c *csi) isSoftReset() bool { return c.inter == '!' && c.final == 'p' }

func (c *csi) margins(rows int) (top, bottom int) {
	bottom = c.params[1]
	if bottom == 0 || bottom > rows {
		bottom = rows
	}
	return c.count(0), bottom
}

// appendChange appends what takes a terminal from s to other settings. It may home the cursor.
func (s *settings) appendChange(b []byte, to *settings) []byte {
	choose := func(on bool, ifOn, ifOff string) string {
		if on {
			return ifOn
		}
		return ifOff
	}
	if s.altScreen != to.altScreen {
		if s.bottom > 0 { // Each screen may have a region of its own.
			b = append(b, "\x1b[r"...)
		}
		b = append(b, choose(to.altScreen, "\x1b[?1049h", "\x1b[?1049l")...)
	}
	for _, on := range [...]bool{false, true} { // Turning one mouse mode off turns off all.
		for _, mode := range privateModes() {
			switch {
			case s.isSet(mode) == on || to.isSet(mode) != on:
			case mode == modeKeypad:
				b = append(b, choose(on, "\x1b=", "\x1b>")...)
			default:
				b = fmt.Appendf(b, "\x1b[?%d%s", mode, choose(on, "h", "l"))
			}
		}
	}
	if s.insert != to.insert {
		b = append(b, choose(to.insert, "\x1b[4h", "\x1b[4l")...)
	}
	if s.lineDrawing != to.lineDrawing {
		b = append(b, choose(to.lineDrawing, "\x1b(0", "\x1b(B")...)
	}
	if s.cursorStyle != to.cursorStyle {
		b = fmt.Appendf(b, "\x1b[%d q", to.cursorStyle)
	}
	if to.bottom > 0 {
		b = fmt.Appendf(b, "\x1b[%d;%dr", to.top, to.bottom)
	} else if s.bottom > 0 {
		b = append(b, "\x1b[r"...)
	}
	return to.pen.appendSGR(b)
}

const (
	penForeground = iota
	penBackground
	penUnderlineColor
	penUnderline
)

// A pen is the style of the text to come, kept as the SGR parameters that set it.
type pen struct {
	attributes uint16      // Bit n is parameter n.
	parts      [4][20]byte // Each is padded with zeros.
}

func isSGR(token []byte) bool {
	return token[len(token)-1] == 'm' && token[2] != '?' && token[2] != '>' && (len(token) == 3 || token[len(token)-2] >= '0')
}

func (p *pen) setPart(part int, params []byte) {
	p.parts[part] = [20]byte{}
	if len(params) <= len(p.parts[part]) {
		copy(p.parts[part][:], params)
	}
}

// apply takes a whole SGR sequence.
func (p *pen) apply(token []byte) {
	params := token[2 : len(token)-1]
	for i := 0; i <= len(params); i++ {
		start, n := i, 0
		n, i = numberAt(params, i)
		if (n == 38 || n == 48 || n == 58) && i < len(params) && bytes.IndexByte(params[start:i], ':') < 0 {
			var kind int
			kind, i = numberAt(params, i+1)
			more := 1
			if kind == 2 {
				more = 3
			}
			for ; more > 0 && i < len(params); more-- {
				_, i = numberAt(params, i+1)
			}
		}
		p.set(n, params[start:i])
	}
}

// numberAt returns the number that begins the parameter at index i, and where that parameter ends.
func numberAt(params []byte, i int) (n, end int) {
	end = i
	for ; end < len(params) && params[end] >= '0' && params[end] <= '9'; end++ {
		n = min(n*10+int(params[end]-'0'), maxParam)
	}
	for end < len(params) && params[end] != ';' {
		end++
	}
	return n, end
}

func (p *pen) set(n int, params []byte) {
	switch {
	case n == 0:
		*p = pen{}
	case n == 4 || n == 21:
		p.setPart(penUnderline, params)
	case n <= 9:
		p.attributes |= 1 << n
	case n == 22:
		p.attributes &^= 1<<1 | 1<<2
	case n == 24:
		p.setPart(penUnderline, nil)
	case n == 25:
		p.attributes &^= 1<<5 | 1<<6
	case n == 23 || n >= 27 && n <= 29:
		p.attributes &^= 1 << (n - 20)
	case n == 39 || n == 49 || n == 59:
		p.setPart(n/10-3, nil)
	case n >= 30 && n <= 48 || n == 58:
		p.setPart(n/10-3, params)
	case n >= 90 && n <= 97:
		p.setPart(penForeground, params)
	case n >= 100 && n <= 107:
		p.setPart(penBackground, params)
	}
}

func (p *pen) appendSGR(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for n := range byte(10) {
		if p.attributes&(1<<n) != 0 {
			b = append(b, ';', '0'+n)
		}
	}
	for _, part := range p.parts {
		if part[0] != 0 {
			b = append(append(b, ';'), bytes.TrimRight(part[:], "\x00")...)
		}
	}
	return append(b, 'm')
}
