package plan

import (
	"encoding/hex"
	"regexp"
)

// keyEscapes has the key that each character stands for after a backslash.
var keyEscapes = map[byte]byte{'r': '\r', 'n': '\n', 't': '\t', 'e': 0x1b, '0': 0, '\\': '\\', 'a': '\a', 'b': '\b', 'f': '\f', 'v': '\v'}

// keystrokes returns the bytes that a send_keys stands for. An unknown escape stays as written.
func keystrokes(written string) []byte {
	return regexp.MustCompile(`\\(?:[xX][[:xdigit:]]{2}|.)`).ReplaceAllFunc([]byte(written), func(escape []byte) []byte {
		if key, isKnown := keyEscapes[escape[1]]; isKnown {
			return []byte{key}
		}
		if key, err := hex.DecodeString(string(escape[2:])); err == nil && len(key) == 1 {
			return key
		}
		return escape
	})
}
