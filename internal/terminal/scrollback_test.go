package terminal

import (
	"strings"
	"testing"
)

func TestTextWithScrollback(t *testing.T) {
	const four = "a\r\nb\r\nc\r\nd"
	for _, c := range []struct{ name, output, want string }{
		{"nothing has scrolled", "a", "a|"},
		{"rows have scrolled", four, "a|b|c|d"},
		{"beyond the limit", four + "\r\ne\r\nf", "b|c|d|e|f"},
		{"a long line wraps", "1234567890", "1234|5678|90"},
		{"cleared", four + "\x1b[H\x1b[2J\x1b[3Jx", "x|"},
		{"on the alternate screen", four + "\x1b[?1049h\x1b[Hx", "x|"},
		{"after the alternate screen", four + "\x1b[?1049hx\r\ny\r\nz\x1b[?1049l", "a|b|c|d"},
		{"longer than the ring", strings.Repeat("x\r\n", chunkSize*maxChunks) + four, "x|a|b|c|d"},
	} {
		screen := NewScreen(4, 2)
		screen.Write([]byte(c.output))
		if got := strings.Join(screen.TextWithScrollback(3), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
