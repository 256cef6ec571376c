package digest

// These are the steps that the prefix scanner is made of. Each takes a position in a line, which may
// be past its end.

// at returns the byte at i, or 0 past the end.
func at(b []byte, i int) byte {
	if i < len(b) {
		return b[i]
	}
	return 0
}

func hasAt(b []byte, i int, text string) bool {
	return i+len(text) <= len(b) && string(b[i:i+len(text)]) == text
}

// hasShape reports whether the bytes at i are those of shape, in which 0 stands for any digit.
func hasShape(b []byte, i int, shape string) bool {
	if i+len(shape) > len(b) {
		return false
	}
	for j := range len(shape) {
		if c := b[i+j]; c != shape[j] && (shape[j] != '0' || !isDigit(c)) {
			return false
		}
	}
	return true
}

// afterSpace returns where the text starts if a prefix ends at i, and 0 if no space, tab or end of the line is there.
func afterSpace(b []byte, i int) int {
	switch {
	case i == len(b):
		return i
	case at(b, i) == ' ' || at(b, i) == '\t':
		return i + 1
	}
	return 0
}

// afterMark is afterSpace for a prefix whose last byte, at i, must be mark.
func afterMark(b []byte, i int, mark byte) int {
	if at(b, i) != mark {
		return 0
	}
	return afterSpace(b, i+1)
}

// skip returns the end of the run of bytes of a kind that starts at i, going at most maxName bytes.
func skip(b []byte, i int, kind func(byte) bool) int {
	for limit := min(len(b), i+maxName); i < limit && kind(b[i]); {
		i++
	}
	return i
}

// sharedStart returns how many bytes a and b start with alike.
func sharedStart(a, b []byte) int {
	size := min(len(a), len(b))
	for i := range size {
		if a[i] != b[i] {
			return i
		}
	}
	return size
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | ' ') }
func isSpace(c byte) bool  { return c == ' ' }

// isNameByte reports whether c may be in the name of a service, package, task or host.
func isNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = func() (set [256]bool) {
	for i := range set {
		c := byte(i)
		set[i] = isLetter(c) || isDigit(c) || c >= 0x80
	}
	for _, c := range "-_./@+" {
		set[c] = true
	}
	return set
}()
