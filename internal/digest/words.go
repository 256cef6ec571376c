package digest

import "bytes"

const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
	// variable stands for any word that names a particular thing.
	variable = 0
)

// appendWords appends a hash of each of a message's words. Quoted text, paths,
// rules of underscores and words with digits all count as the same word, so that one complaint about
// different things reads the same.
func appendWords(words []uint64, message []byte) []uint64 {
	for len(message) > 0 && len(words) < maxWords {
		if message[0] == ' ' || message[0] == '\t' {
			message = message[1:]
			continue
		}
		end := quotedLength(message)
		hash, particular := uint64(fnvOffset), end > 0 || bytes.HasPrefix(message, []byte("___"))
		for ; end < len(message) && message[end] != ' '; end++ {
			b := message[end]
			hash = (hash ^ uint64(b)) * fnvPrime
			particular = particular || '/' <= b && b <= '9' || b == '\\'
		}
		if particular {
			hash = variable
		}
		words, message = append(words, hash), message[end:]
	}
	return words
}

// quotedLength returns the length of the quotation that starts text, or 0.
func quotedLength(text []byte) int {
	var closers string
	switch {
	case text[0] == '"':
		closers = `"`
	case text[0] == '\'':
		closers = "'"
	case text[0] == '`':
		closers = "`'"
	case bytes.HasPrefix(text, []byte("‘")):
		closers = "’"
	default:
		return 0
	}
	if end := bytes.IndexAny(text[1:min(len(text), maxText)], closers); end >= 0 {
		return end + 2
	}
	return 0
}
