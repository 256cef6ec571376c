package digest

import "bytes"

// errorWords are what is looked for in the rest of a line that is too long for the patterns.
var errorWords = []string{"rror: ", "xception: ", "ERROR", "FATAL", "fatal: ", "panic: "}

// laterError returns the part of a long line around the first of the errorWords
// that its first maxLine bytes do not hold, or nil.
func laterError(line []byte) []byte {
	const from = maxLine - len("xception: ")
	first := len(line)
	for _, word := range errorWords {
		if i := bytes.Index(line[from:first], []byte(word)); i >= 0 {
			first = from + i
		}
	}
	if first == len(line) {
		return nil
	}
	return searchedPart(line[runeStart(line, first-maxText):])
}

// searchedPart returns as much of a line as the patterns see.
func searchedPart(line []byte) []byte {
	if len(line) <= maxLine {
		return line
	}
	return line[:runeStart(line, maxLine)]
}
