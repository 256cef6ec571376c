package conpty

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal"
)

const hookOpening = MarkOpening + "NONCE67890;"

var trailingSpaces = regexp.MustCompile(` +\n`)

var wholeMark = regexp.MustCompile(regexp.QuoteMeta(hookOpening) + `[^\x00-\x1f]*?` + regexp.QuoteMeta(MarkClosing))

// A session is what programs write to a model, and what a reader should get.
type session struct {
	*model
	t      *rapid.T
	chosen Dialect // The filter begins with this.
	marks  []string
	// The text is a pattern, with a choice wherever the dialect paints a wrap and a
	// newline alike.
	text   strings.Builder
	column int // The next character goes here, unless it is beyond the margin.
	spaces int // The row ends with so many spaces.
}

// print writes text, after which the timer may fire and the console may take all
// of its screen to be dirty.
func (s *session) print(text string) {
	s.write(text)
	if rapid.Bool().Draw(s.t, "paint") {
		s.paint()
		if s.dialect != Wine && rapid.IntRange(0, 7).Draw(s.t, "repaint") == 7 {
			s.invalidate(0, s.rows)
			s.paint()
		}
	}
}

func (s *session) expect(text string) {
	for _, r := range text {
		if s.column+s.widthOf(r) > s.cols {
			s.expectWrap()
		}
		s.column += s.widthOf(r)
		s.text.WriteRune(r)
		s.spaces++
		if r != ' ' {
			s.spaces = 0
		}
	}
}

// expectWrap allows a cut only after a space, which Windows 10 paints as it does padding.
func (s *session) expectWrap() {
	if s.dialect == RowByRow && s.spaces > 0 {
		s.text.WriteString("?\n?")
	}
	s.column, s.spaces = 0, 0
}

// expectNewline allows lines to be glued only where the row might as well have wrapped.
func (s *session) expectNewline(next string) {
	room := s.cols - s.column
	beforeWide := room == 1 && strings.HasPrefix(next, "漢")
	switch {
	case next != "" && s.chosen == RowByRow && (room == 0 || beforeWide),
		next != "" && s.dialect == Wine && room < 4:
		s.text.WriteString("(\n| *)")
	default:
		s.text.WriteString("\n")
	}
	s.column, s.spaces = 0, 0
}

func (s *session) drawText(width int) string {
	var text []rune
	for left := width; left > 0; left -= s.widthOf(text[len(text)-1]) {
		choices := []rune("ab~é")
		// No renderer tells a space before a wide character from the column that it left over.
		if left > 1 && (len(text) == 0 || text[len(text)-1] != ' ') {
			choices = append(choices, '漢', ' ')
		}
		text = append(text, rapid.SampledFrom(choices).Draw(s.t, "character"))
	}
	return string(text)
}

// command prints some lines, and then a mark that begins at this column.
func (s *session) command(column int) {
	widths := rapid.OneOf(rapid.IntRange(0, 3*s.cols), rapid.SampledFrom([]int{s.cols - 1, s.cols, 2 * s.cols}))
	var lines []string
	for _, width := range rapid.SliceOfN(widths, 0, 3).Draw(s.t, "widths") {
		lines = append(lines, s.drawText(width))
	}
	message := rapid.StringMatching(`[a;漢]{0,4}( | {12}| {24})?(a漢?)?`).Draw(s.t, "message")
	mark := fmt.Sprint(hookOpening, len(s.marks), message, markEnd)
	last := strings.Repeat("x", column)
	for i, line := range lines {
		s.expect(line)
		s.print(line + "\n")
		s.expectNewline(append(lines, last+mark)[i+1])
	}
	s.expect(last)
	s.print(last)
	s.print(mark + "\n")
	s.marks, s.column = append(s.marks, mark+"\r\n"), 0
}

func (s *session) check() {
	s.write("end")
	s.expect("end")
	s.paint()
	painted := []byte(s.sent.String())
	s.t.Logf("painted %q", painted)
	f := NewFilter(s.chosen, s.cols, s.rows)
	chunks := rapid.IntRange(1, rapid.SampledFrom([]int{1, 8, 200, 1 << 16}).Draw(s.t, "longest chunk"))
	var stream []byte
	for len(painted) > 0 {
		n := min(chunks.Draw(s.t, "chunk"), len(painted))
		stream, painted = append(stream, f.Feed(painted[:n])...), painted[n:]
	}
	stream = append(stream, f.Finish()...)
	if got := wholeMark.FindAllString(string(stream), -1); !slices.Equal(got, s.marks) {
		s.t.Fatalf("the marks are\n%q, want\n%q, in\n%q", got, s.marks, stream)
	}
	// Spaces at the end of a line count for nothing.
	text := trailingSpaces.ReplaceAllString(terminal.Clean(wholeMark.ReplaceAll(stream, nil)), "\n")
	if !regexp.MustCompile("^" + s.text.String() + `\s*$`).MatchString(text) {
		s.t.Fatalf("the text is\n%q, want\n%q, from\n%q", text, s.text.String(), stream)
	}
}

func TestMarksAtEveryColumn(t *testing.T) {
	for _, c := range []struct {
		name            string
		dialect, chosen Dialect
	}{
		{"Windows 10", RowByRow, RowByRow},
		{"an early build that wraps", Repainting, RowByRow},
		{"Windows 11", Repainting, Repainting},
		{"conpty.dll", PassThrough, Repainting},
		{"Wine", Wine, Wine},
	} {
		t.Run(c.name, rapid.MakeCheck(func(t *rapid.T) {
			cols, rows := rapid.IntRange(12, 20).Draw(t, "cols"), rapid.IntRange(5, 9).Draw(t, "rows")
			begin := func() *session { return &session{model: newModel(c.dialect, cols, rows), t: t, chosen: c.chosen} }
			// Each column comes once on a screen that has not scrolled, and once in a long session.
			long := begin()
			for column := range cols + 1 {
				fresh := begin()
				fresh.command(column)
				fresh.check()
				long.command(column)
			}
			long.check()
		}))
	}
}
