// Package terminaltest makes raw output for the tests of packages that interpret it.
package terminaltest

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Numbered returns the numbers from and to and all between, each followed by newline.
func Numbered(from, to int, newline string) string {
	var b strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&b, "%d%s", n, newline)
	}
	return b.String()
}

// Output generates a mix of text, controls and escape sequences, with the extra pieces among them.
func Output(extra ...string) *rapid.Generator[[]byte] {
	piece := rapid.OneOf(
		rapid.StringMatching(`[a-z ]{1,12}`),
		rapid.SampledFrom([]string{"\n", "\r\n", "\r\n", "\r", "\b", "\t", "山", "é", "e\u0301", "🌲"}),
		rapid.StringMatching(`\x1b\[([0-4](;[1-9])?)?[A-HJKLMPX@bdmrsu]`),
		rapid.SampledFrom(append([]string{
			"\x1b7", "\x1b8", "\x1bM", "\x1bE", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?1049l", "\x1b]0;t\a", "\x1b[31m",
			"\x1b", "\x1b[", "\x1b]", "\x1b\\", "\xe5\xb1", "\xff", "\x00", "\u009b",
		}, extra...)),
	)
	return rapid.Custom(func(t *rapid.T) []byte {
		return []byte(strings.Join(rapid.SliceOfN(piece, 20, 120).Draw(t, "pieces"), ""))
	})
}

// PieceSizes returns a function that gives, in turn, the sizes of the pieces to split output into.
func PieceSizes(t *rapid.T, largest int) func() int {
	sizes, i := rapid.SliceOfN(rapid.IntRange(1, largest), 1, 8).Draw(t, "sizes"), 0
	return func() int { i++; return sizes[i%len(sizes)] }
}

// IsClean reports whether text is valid UTF-8 without controls other than tab and newline.
func IsClean(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

// SampleLine is a typical line of a log.
const SampleLine = "2031-04-05T06:07:08Z INFO compiled package example.com/some/module in 123 ms\n"

// EachOutput runs a benchmark on 64 KiB of each kind of output.
func EachOutput(b *testing.B, run func(b *testing.B, raw []byte)) {
	for _, c := range [][2]string{
		{"text", SampleLine},
		{"seq", Numbered(1000000, 1000999, "\n")},
		{"seq-crlf", Numbered(1000000, 1000999, "\r\n")},
		{"unicode", "✓ 山川 compiled naïvely 🌲 in 123 ms\n"},
		{"colour", "\x1b[1;32mINFO\x1b[0m " + SampleLine},
		{"progress", "\r\x1b[Kcopied 1234 of 5678 files"},
		{"redraw", SampleLine + SampleLine + "\x1b[2A"},
	} {
		b.Run(c[0], func(b *testing.B) {
			raw := []byte(strings.Repeat(c[1], 64<<10/len(c[1])))
			b.SetBytes(int64(len(raw)))
			run(b, raw)
		})
	}
}
