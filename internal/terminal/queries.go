package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	enquiry          = 0x05
	deviceAttributes = "\x1b[?62;22c" // The terminal says that it is a VT220 with colour.
	cellWidth        = 8              // Cells are measured in pixels.
	cellHeight       = 16
)

// answerCSI reports whether c must be withheld from viewers, because their terminals would answer
// it or act on it outside the session, and returns the answer if it has one.
func (s *Screen) answerCSI(c *csi) (answer string, withheld bool) {
	n := c.params[0]
	switch [3]byte{c.private, c.inter, c.final} {
	case [3]byte{0, 0, 'c'}:
		answer = onlyIf(n == 0, deviceAttributes)
	case [3]byte{'>', 0, 'c'}:
		answer = onlyIf(n == 0, "\x1b[>1;10;0c")
	case [3]byte{'=', 0, 'c'}:
		answer = onlyIf(n == 0, "\x1bP!|00000000\x1b\\")
	case [3]byte{'>', 0, 'q'}:
		answer = "\x1bP>|Paddock\x1b\\"
	case [3]byte{0, 0, 'n'}:
		answer = onlyIf(n == 5, "\x1b[0n")
		if n == 6 {
			at := s.catchUp().reportedCursor()
			answer = fmt.Sprintf("\x1b[%d;%dR", at.row, at.col)
		}
	case [3]byte{'?', 0, 'n'}:
		answer = onlyIf(n == 996, "\x1b[?997;1n")
		if n == 6 { // Query 6 asks for the cursor's position, and 996 whether the theme is dark or light.
			at := s.catchUp().reportedCursor()
			answer = fmt.Sprintf("\x1b[?%d;%d;1R", at.row, at.col)
		}
	case [3]byte{0, '$', 'p'}:
		answer = fmt.Sprintf("\x1b[%d;%d$y", n, modeReport(n == modeInsert, s.settings.insert))
	case [3]byte{'?', '$', 'p'}:
		report := modeReport(modeBit(n) != 0, s.settings.isSet(n))
		if isAltScreenMode(n) {
			report = modeReport(true, s.settings.altScreen)
		}
		answer = fmt.Sprintf("\x1b[?%d;%d$y", n, report)
	case [3]byte{0, 0, 't'}:
		return s.answerWindow(n), n != 22 && n != 23 // Those two save and restore the title.
	case [3]byte{'?', 0, 'u'}:
		// Keys always have their classic encoding, so no kitty keyboard flag ever takes effect.
		answer = "\x1b[?0u"
	case [3]byte{'?', 0, 'm'}:
		answer = fmt.Sprintf("\x1b[>%d;0m", n)
	case [3]byte{'?', 0, 'S'}:
		answer = fmt.Sprintf("\x1b[?%d;1S", n) // The terminal has no graphics.
	// These ask for other key encodings.
	case [3]byte{'>', 0, 'u'}, [3]byte{'<', 0, 'u'}, [3]byte{'=', 0, 'u'}, [3]byte{'>', 0, 'm'},
		[3]byte{0, 0, 'i'}, [3]byte{'?', 0, 'i'}, // These ask to print.
		[3]byte{0, 0, 'x'}, [3]byte{0, '$', 'w'}, [3]byte{0, '$', 'u'}, [3]byte{0, '&', 'u'},
		[3]byte{0, '*', 'y'}, [3]byte{0, '"', 'v'}, [3]byte{0, '\'', '|'}, [3]byte{0, '#', '|'}: // These ask for rare reports.
	case [3]byte{'?', 0, 'h'}:
		return "", c.n == 1 && (n == 2031 || n == 2048) // These subscribe to reports of the theme and the size.
	default:
		return "", false
	}
	return answer, true
}

func onlyIf(ok bool, answer string) string {
	if ok {
		return answer
	}
	return ""
}

func modeReport(known, set bool) int {
	switch {
	case !known:
		return 0
	case set:
		return 1
	}
	return 2
}

func (s *Screen) answerWindow(n int) string {
	switch n {
	case 11:
		return "\x1b[1t"
	case 13:
		return "\x1b[3;0;0t"
	case 14, 15:
		return fmt.Sprintf("\x1b[%d;%d;%dt", n-10, s.rows*cellHeight, s.cols*cellWidth)
	case 16:
		return fmt.Sprintf("\x1b[6;%d;%dt", cellHeight, cellWidth)
	case 18, 19:
		return fmt.Sprintf("\x1b[%d;%d;%dt", n-10, s.rows, s.cols)
	case 20: // Titles are reported as empty, because a program could otherwise type through them.
		return "\x1b]L\x1b\\"
	case 21:
		return "\x1b]l\x1b\\"
	}
	return ""
}

// splitString returns the body and the terminator of a string token.
func splitString(token []byte) (body, terminator string) {
	end := len(token) - 1
	if token[end] != '\a' {
		end--
	}
	return string(token[2:end]), string(token[end:])
}

// isHarmlessString reports whether viewers may have a string: titles, links and prompt marks.
func isHarmlessString(token []byte) bool {
	command, _ := numberAt(token[2:], 0)
	return token[1] == ']' && token[2] >= '0' && token[2] <= '9' && slices.Contains([]int{0, 1, 2, 8, 133}, command) &&
		PlainLen(token[2:len(token)-2]) == len(token)-4
}

func (s *Screen) answerString(answers, token []byte) []byte {
	body, terminator := splitString(token)
	switch {
	case token[1] == ']' && strings.Contains(body, ";?"):
		return answerColors(answers, strings.Split(body, ";"), terminator)
	case token[1] == 'P' && strings.HasPrefix(body, "+q"):
		return append(answers, "\x1bP0+r\x1b\\"...) // The program can find the capabilities in terminfo.
	case token[1] == 'P' && strings.HasPrefix(body, "$q"):
		if setting := s.describeSetting(body[2:]); setting != "" {
			return fmt.Appendf(answers, "\x1bP1$r%s\x1b\\", setting)
		}
		return append(answers, "\x1bP0$r\x1b\\"...)
	}
	return answers
}

func (s *Screen) describeSetting(name string) string {
	switch name {
	case "m":
		return string(s.settings.pen.appendSGR(nil)[2:])
	case " q":
		return fmt.Sprintf("%d q", s.settings.cursorStyle)
	case "r":
		if s.settings.bottom == 0 {
			return fmt.Sprintf("1;%dr", s.rows)
		}
		return fmt.Sprintf("%d;%dr", s.settings.top, s.settings.bottom)
	}
	return ""
}

// answerColors answers OSC 4 from the standard palette, and OSC 10 to 12 with white on black.
func answerColors(answers []byte, fields []string, terminator string) []byte {
	command, _ := strconv.Atoi(fields[0])
	for i, field := range fields[1:] {
		switch index, err := strconv.ParseUint(fields[i], 10, 8); {
		case field != "?":
		case command == 4 && i%2 == 1 && err == nil:
			r, g, b, _ := ansi.IndexedColor(index).RGBA()
			answers = fmt.Appendf(answers, "\x1b]4;%d;rgb:%04x/%04x/%04x%s", index, r, g, b, terminator)
		case command >= 10 && command+i == 11:
			answers = fmt.Appendf(answers, "\x1b]11;rgb:0000/0000/0000%s", terminator)
		case command >= 10 && command+i <= 12:
			answers = fmt.Appendf(answers, "\x1b]%d;rgb:ffff/ffff/ffff%s", command+i, terminator)
		}
	}
	return answers
}
