package reading

import (
	"bytes"
	"slices"
)

const (
	// minLetters is how many letters a line needs to be a message. With fewer, its time is the data.
	minLetters = 8
	// maxAttemptDigits keeps an attempt's number within an int.
	maxAttemptDigits = 9
)

// attemptWords are those after which a number only counts the repeats.
var attemptWords = [][]byte{[]byte("attempt"), []byte("retry"), []byte("retrying"), []byte("try")}

// Counters are the numbers in which a repeat may differ. Each is 0 for a line that lacks it.
type counters struct{ second, attempt int }

// follow reports whether the counters have only run on since an earlier line. A number that goes
// back, or an attempt's that jumps, is data.
func (c counters) follow(earlier counters) bool {
	return c.second >= earlier.second && (c.attempt == earlier.attempt || c.attempt == earlier.attempt+1)
}

// appendKey appends what a line must share with another to be its repeat: all but the time in its
// timestamp and the number of an attempt. Any other number may be what the reader is after.
func appendKey(key, line []byte) ([]byte, counters) {
	var found counters
	if !isMessage(line) {
		return append(key, line...), found
	}
	hasTime, hasAttempt := false, false
	for i := 0; i < len(line); {
		digits := countDigits(line[i:])
		if digits == 0 {
			key = append(key, line[i])
			i++
			continue
		}
		second, length := timeOfDay(line[i:])
		switch {
		case !hasTime && length > 0 && isTimestamp(line[:i], line[i+length:]):
			hasTime, found.second = true, second
			key = append(key, 0) // A log has no NULs of its own.
			i += length
		case !hasAttempt && digits <= maxAttemptDigits && endsInAttemptWord(line[:i]):
			hasAttempt, found.attempt = true, decimal(line[i:i+digits])
			key = append(key, 0)
			i += digits
		default:
			key = append(key, line[i:i+digits]...)
			i += digits
		}
	}
	return key, found
}

func isMessage(line []byte) bool {
	letters := 0
	for _, c := range line {
		if isLetter(c) {
			letters++
		}
		if letters == minLetters {
			return true
		}
	}
	return false
}

func isLetter(c byte) bool { return c >= 0x80 || ('a' <= c|0x20 && c|0x20 <= 'z') }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func decimal(digits []byte) int {
	n := 0
	for _, c := range digits {
		n = 10*n + int(c-'0')
	}
	return n
}

func endsInAttemptWord(text []byte) bool {
	text = bytes.TrimRight(text, " #=:(")
	start := len(text)
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	return slices.ContainsFunc(attemptWords, func(word []byte) bool {
		return len(word) == len(text)-start && bytes.EqualFold(word, text[start:])
	})
}
