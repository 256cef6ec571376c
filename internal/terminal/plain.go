package terminal

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// special sets the high bit of the first byte of w that is not printable ASCII, tab or newline.
// Adding 0x80-n to a byte sets its high bit if it is n or more. Only a byte outside ASCII can
// carry, which makes the bits after its own unreliable.
func special(w uint64) uint64 {
	control := ^(w + (0x80-' ')*eachByte)
	notTabOrNewline := ^(w + (0x80-'\t')*eachByte) | (w + (0x80-'\v')*eachByte)
	return (w | (w + eachByte) | control&notTabOrNewline) & highBits
}

// PlainLen returns the length of the longest prefix of b that is already clean text.
func PlainLen(b []byte) int {
	le, rest := binary.LittleEndian, b
	for {
		for len(rest) >= 8 {
			if s := special(le.Uint64(rest)); s != 0 {
				rest = rest[bits.TrailingZeros64(s)/8:]
				break
			}
			rest = rest[8:]
			for len(rest) >= 32 && special(le.Uint64(rest))|special(le.Uint64(rest[8:]))|
				special(le.Uint64(rest[16:]))|special(le.Uint64(rest[24:])) == 0 {
				rest = rest[32:]
			}
		}
		if len(rest) == 0 {
			return len(b)
		}
		if c := rest[0]; c < utf8.RuneSelf {
			if !printableASCII(c) && c != '\n' && c != '\t' {
				return len(b) - len(rest)
			}
			rest = rest[1:]
		}
		for len(rest) > 0 && rest[0] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(rest)
			if size == 1 || r < 0xa0 {
				return len(b) - len(rest)
			}
			rest = rest[size:]
		}
	}
}

// appendASCIILines appends a prefix of raw that is ASCII text, with CRLF turned into LF, and returns
// the rest. It copies each word before it looks at it, so short lines cost no calls.
func appendASCIILines(dst, raw []byte) (grown, rest []byte) {
	n := len(dst)
	dst = slices.Grow(dst, len(raw))[:n+len(raw)]
	for len(raw) > 8 {
		w := binary.LittleEndian.Uint64(raw)
		binary.LittleEndian.PutUint64(dst[n:], w)
		s := special(w)
		if s == 0 {
			n, raw = n+8, raw[8:]
			continue
		}
		i := bits.TrailingZeros64(s) / 8
		if raw[i] != '\r' || raw[i+1] != '\n' {
			break
		}
		dst[n+i] = '\n'
		n, raw = n+i+1, raw[i+2:]
	}
	return dst[:n], raw
}

// asciiLinesLen returns the length of a prefix of b that is ASCII text, in which CR counts as text.
func asciiLinesLen(b []byte) int {
	rest := b
	for ; len(rest) >= 8; rest = rest[8:] {
		w := binary.LittleEndian.Uint64(rest)
		isReturn := ^((w ^ '\r'*eachByte) + 0x7f*eachByte) &^ w & highBits
		if special(w)&^isReturn != 0 {
			break
		}
	}
	return len(b) - len(rest)
}

func printableASCII(b byte) bool { return b >= ' ' && b < 0x7f }

// CharStart returns the first index from i on that is not inside a character.
func CharStart(b []byte, i int) int {
	for i < len(b) && !utf8.RuneStart(b[i]) {
		i++
	}
	return i
}

// WholeLen returns the length of b without a last character that is cut short.
func WholeLen(b []byte) int {
	for i := len(b) - 1; i >= max(len(b)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(b[i]) {
			if !utf8.FullRune(b[i:]) {
				return i
			}
			break
		}
	}
	return len(b)
}

// charWidth returns the number of terminal columns that r takes.
func charWidth(r rune) int {
	if r < 0x300 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
