package terminal

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// nonPlainBits sets the high bit of the first byte of w that is not printable ASCII, tab or newline.
// Adding 0x80-n to a byte sets its high bit if it is n or more. Only a byte outside ASCII can
// carry, which makes the bits after its own unreliable.
func nonPlainBits(w uint64) uint64 {
	control := ^(w + (0x80-' ')*eachByte)
	notTabOrNewline := ^(w + (0x80-'\t')*eachByte) | (w + (0x80-'\v')*eachByte)
	return (w | (w + eachByte) | control&notTabOrNewline) & highBits
}

// PlainLen returns the length of the longest prefix of b that is already clean text.
func PlainLen(b []byte) int {
	le, rest := binary.LittleEndian, b
	for {
		for len(rest) >= 8 {
			if s := nonPlainBits(le.Uint64(rest)); s != 0 {
				rest = rest[bits.TrailingZeros64(s)/8:]
				break
			}
			rest = rest[8:]
			for len(rest) >= 32 && nonPlainBits(le.Uint64(rest))|nonPlainBits(le.Uint64(rest[8:]))|
				nonPlainBits(le.Uint64(rest[16:]))|nonPlainBits(le.Uint64(rest[24:])) == 0 {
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
		s := nonPlainBits(w)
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
		if nonPlainBits(w)&^isReturn != 0 {
			break
		}
	}
	return len(b) - len(rest)
}

func printableASCII(b byte) bool { return b >= ' ' && b < 0x7f }
