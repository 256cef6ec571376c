// Package conceal replaces secrets in a program's output.
//
// A Set holds the secrets. A Filter takes raw output, split anywhere, and passes it
// on with Marker in the place of each. It matches the text that a person would
// read: escape sequences inside a secret do not hide it, and neither does the place
// where a line editor wraps it, or a backspace. While a secret is typed, it also
// withholds what a line editor paints. Readings works out what somebody has typed
// from their keys.
//
// The package has no clock and does no I/O. Its user tells a Filter of pauses.
package conceal

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

const (
	// Marker stands in the place of a secret.
	Marker = "[secret]"
	// MinLength is the length in bytes of the shortest secret that is concealed
	// wherever it appears. A shorter one would garble ordinary output.
	MinLength = 4

	// A typed secret of over longSecret bytes is also concealed in pieces, up to
	// maxPieces of them, because a line editor may show only a part of a long line.
	longSecret, pieceLength, maxPieces = 60, 12, 85
	// maxTyped is how many of the latest typed words are remembered.
	maxTyped = 4096
)

// A Set holds secrets as words: each line of a secret, without the spaces around it.
// The zero Set is empty. It is safe for concurrent use.
type Set struct {
	trie atomic.Pointer[trie] // is nil until there has been a secret

	mu         sync.Mutex
	values     []string
	typed      []string // oldest first
	unfinished []string
}

// Unused reports whether the set has never been given a secret.
func (s *Set) Unused() bool { return s.trie.Load() == nil }

// AddValues adds secrets that are never forgotten, such as the values of variables.
func (s *Set) AddValues(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.values)
	s.values = appendNew(s.values, wordsOf(values))
	if len(s.values) > before {
		s.rebuildLocked()
	}
}

// SetTyped adds secrets that have been typed. Unfinished are those that are still
// being typed, and replace the ones of the last call.
func (s *Set) SetTyped(finished, unfinished []string) {
	words := wordsOf(finished)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.typed = appendNew(s.typed, slices.Concat(piecesOf(words), words))
	s.typed = s.typed[max(0, len(s.typed)-maxTyped):]
	s.unfinished = wordsOf(unfinished)
	s.rebuildLocked()
}

func (s *Set) rebuildLocked() { s.trie.Store(newTrie(slices.Concat(s.values, s.typed, s.unfinished))) }

// Replace returns a whole text with Marker in the place of each secret.
func (s *Set) Replace(text string) string {
	if s.Unused() || text == "" {
		return text
	}
	var replaced strings.Builder
	f := NewFilter(s, func(_ Stream, p []byte) { replaced.Write(p) })
	f.Write(Stdout, []byte(text))
	f.Seal()
	return replaced.String()
}

// wordsOf returns the forms in which the lines of some secrets may be printed.
func wordsOf(secrets []string) (words []string) {
	for _, secret := range secrets {
		secret = withoutSequences(secret)
		// What is between tabs counts by itself too, since a tab may be printed as spaces.
		lines := slices.Concat(strings.FieldsFunc(secret, endsLine), strings.FieldsFunc(secret, unicode.IsControl))
		for _, line := range slices.Compact(lines) {
			trimmed := strings.TrimSpace(line)
			if trimmed != "" && len(trimmed) < MinLength {
				trimmed = line // Only its spaces may make it long enough.
			}
			// A shell prints an unquoted variable with single spaces.
			words = append(words, trimmed, strings.Join(strings.Fields(line), " "))
		}
	}
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return len(word) < MinLength })
}

func endsLine(r rune) bool { return r != '\t' && unicode.IsControl(r) }

func piecesOf(words []string) (pieces []string) {
	for _, word := range words {
		if len(word) <= longSecret {
			continue
		}
		for i := range min(len(word)/pieceLength, maxPieces) {
			pieces = append(pieces, word[i*pieceLength:][:pieceLength])
		}
	}
	return pieces
}

// appendNew appends the words that list lacks.
func appendNew(list, words []string) []string {
	known := make(map[string]bool, len(list))
	for _, word := range list {
		known[word] = true
	}
	for _, word := range words {
		if !known[word] {
			known[word] = true
			list = append(list, word)
		}
	}
	return list
}
