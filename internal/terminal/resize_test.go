package terminal

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

func TestResizeKeepsTextAndCursors(t *testing.T) {
	const vim, quit = "\x1b[?1049h\x1b[H~", "\x1b[?1049l"
	for _, c := range []struct {
		name, before string
		sizes        [][2]int
		after, want  string
	}{
		{"shorter in vim", "1\r\n2\r\n3\r\n4" + vim, [][2]int{{8, 2}}, quit + "!", "3|4! @3,2"},
		{"and taller again", "1\r\n2\r\n3\r\n4" + vim, [][2]int{{8, 2}, {8, 4}}, quit, "1|2|3|4 @2,4"},
		{"narrower in vim", "abcdefg\r\n$" + vim, [][2]int{{4, 4}}, quit, "abcd|efg|$| @2,3"},
		{"a question", "\x1b[2HGo on? ", [][2]int{{4, 4}}, "y", "|Go o|n? y| @4,3"},
		{"a question that fills its row", "\x1b[2HGo? ", [][2]int{{4, 4}}, "y", "|Go?|y| @2,3"},
		{"a space where it wraps", "abc def", [][2]int{{4, 4}, {8, 4}}, "", "abc def||| @8,1"},
		{"wide characters", "a山川谷", [][2]int{{4, 4}, {2, 4}, {8, 4}}, "!", "a山川谷!||| @8,1"},
		{"a line that began above", "abcdefghij", [][2]int{{2, 2}, {12, 2}}, "", "abcdefghij| @11,1"},
		{"the saved cursor", "abcde\x1b7fg\r\n", [][2]int{{4, 4}}, "\x1b8X", "abcd|eXg|| @3,2"},
		{"rows below the cursor", "1\r\n2\r\n3\r\n4\x1b[3H", [][2]int{{8, 2}}, "", "3|4 @1,1"},
		{"a cleared screen", "1\r\n2\r\n3\r\n4\r\n5\x1b[H\x1b[2J$", [][2]int{{8, 5}}, "", "$|||| @2,1"},
		{"a line editor", "up\r\n\x1b[?2004h$ abcde", [][2]int{{4, 4}}, "\r\x1b[K$ abcde", "up|$ ab|cde| @4,3"},
		{"after a flood", terminaltest.Numbered(1, 200000, "\r\n"), [][2]int{{8, 6}}, "", "199996|199997|199998|199999|200000| @1,6"},
	} {
		s := NewScreen(8, 4)
		s.print(c.before)
		for _, size := range c.sizes {
			s.Resize(size[0], size[1])
		}
		s.print(c.after)
		equal(t, c.name, s.picture(), c.want)
	}
}

func TestResizeLosesNoCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, printed := NewScreen(12, 5), ""
		for range rapid.IntRange(1, 8).Draw(t, "rounds") {
			text := rapid.StringMatching(`([a-z山 ]{0,30}(\r\n)?){0,4}`).Draw(t, "text")
			inVim := rapid.Bool().Draw(t, "in vim")
			printed += text
			s.print(text)
			if inVim {
				s.print("\x1b[?1049h\x1b[H~")
			}
			s.Resize(rapid.IntRange(2, 20).Draw(t, "cols"), rapid.IntRange(2, 9).Draw(t, "rows"))
			if inVim {
				s.print("\x1b[?1049l\r\n")
			}
			equal(t, "text", withoutSpaces(strings.Join(s.TextWithScrollback(1000), "")), withoutSpaces(printed))
		}
	})
}

func TestViewersAreToldOfEachResize(t *testing.T) {
	s := NewScreen(8, 4)
	s.print("text" + fmt.Sprintf(sizeSequence, 3, 3))
	s.Resize(9, 4)
	s.Resize(10, 5)
	data, _, repaint := s.SinceWithResizes(0)
	equal(t, "repaint", repaint, false)
	for size, want := range map[[2]int]int{{3, 3}: 0, {9, 4}: 1, {10, 5}: 1} {
		equal(t, fmt.Sprint(size), strings.Count(string(data), fmt.Sprintf(sizeSequence, size[0], size[1])), want)
	}
	for i := range maxResizes {
		s.Resize(11+i, 5)
	}
	_, _, repaint = s.SinceWithResizes(0)
	equal(t, "repaint after more than are remembered", repaint, true)
}
