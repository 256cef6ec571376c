package terminal

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestCleanLines(t *testing.T) {
	long := strings.Repeat("x", 3*maxSavedLine)
	for _, c := range []struct{ name, raw, want string }{
		{"empty", "", ""},
		{"LF", "a\n\n \nb", "1:a 2: 3:  4:b"},
		{"CRLF", "a\r\n\r\nb\r\n", "1:a 2: 3:b"},
		{"CRCRLF", "a\r\r\n\r\r\nb\r\r\n", "1:a 2: 3:b"},
		{"one line with CRCRLF", "a\r\r\n", "1:a"},
		{"LFCR", "a\n\r  b\n\rc", "1:a 2:  b 3:c"},
		{"CR", "error: a\r\r  \x1b[31mb\x1b[0m\rb\r", "1:error: a 2: 3:  b 4:b"},
		{"CR with a last LF", "a\rb\n", "1:a 2:b"},
		{"CR with a last CRLF", "a\rb\r\n", "1:a 2:b"},
		{"progress", "a\n\rgot 1% |#  |\rgot 50% |## |\rgot 100% |###|\nb\n", "1:a 2:got 100% |###| 3:b"},
		{"erased progress", "a\ngot 1%\r      \r\x1b[Kgot 2%\r", "1:a 2:got 2%"},
		{"error over progress", "a\ndownloading 50%\rerror: b\n", "1:a 2:downloading 50% 2:error: b"},
		{"progress over error", "a\nerror: b\rgot 1%\rgot 2%\nc\n", "1:a 2:error: b 2:got 2% 3:c"},
		{"CR lines among LF lines", "a\nb.c:1: no\rb.c:2: no\r\nc\n", "1:a 2:b.c:1: no 2:b.c:2: no 3:c"},
		{"Jenkins notes", "\x1b[8mha:////AAb+9Q==\x1b[0m[ERROR] a\n", "1:[ERROR] a"},
		{"long lines", long + "\na\n" + long, "1:65536 bytes 2:a 3:65536 bytes"},
		{"long lines with CR", long + "\ra\r", "1:65536 bytes 2:a"},
		{"progress longer than a line", strings.Repeat("got 1%\r", maxSavedLine/4) + "error: a\nb\n", "1:got 1% 1:error: a 2:b"},
	} {
		var got []string
		err := CleanLines(iotest.HalfReader(strings.NewReader(c.raw)), func(number int64, line []byte) {
			if len(line) > 100 {
				line = fmt.Appendf(nil, "%d bytes", len(line))
			}
			got = append(got, fmt.Sprintf("%d:%s", number, line))
		})
		if joined := strings.Join(got, " "); err != nil || joined != c.want {
			t.Errorf("%s: got %.200q, %v; want %q", c.name, joined, err, c.want)
		}
	}
}

func TestCleanLinesReadsPastItsLookahead(t *testing.T) {
	broken := errors.New("broken")
	line := strings.Repeat("x", 999)
	for _, end := range []string{"\r", "\n", "\r\n"} {
		const count = 2 * lookahead / 1000
		var last int64
		err := CleanLines(io.MultiReader(strings.NewReader(strings.Repeat(line+end, count)), iotest.ErrReader(broken)), func(number int64, text []byte) {
			if number != last+1 || string(text) != line {
				t.Fatalf("%q: line %d, of %d bytes, follows line %d", end, number, len(text), last)
			}
			last = number
		})
		if last != count || !errors.Is(err, broken) {
			t.Errorf("%q: %d lines of %d, %v", end, last, count, err)
		}
	}
}
