package reading

import "bytes"

// minLetters is how many letters a line needs to be a message. With fewer, its time is the data.
const minLetters = 8

// attemptWords are those after which a number only counts the repeats.
var attemptWords = [][]byte{[]byte("attempt"), []byte("retry"), []byte("retrying"), []byte("try")}

// appendKey appends what a line must share with another to be its repeat: all but its first
// time of day and the number of an attempt. Any other number may be what the reader is after.
func appendKey(key, line []byte) []byte {
	if !isMessage(line) {
		return append(key, line...)
	}
	timeSeen := false
	for i := 0; i < len(line); {
		digits := countDigits(line[i:])
		switch {
		case digits == 0:
			key = append(key, line[i])
			i++
		case !timeSeen && timeLength(line[i:]) > 0:
			timeSeen = true
			key = append(key, 0) // A log has no NULs of its own.
			i += timeLength(line[i:])
		case endsInAttemptWord(line[:i]):
			key = append(key, 0)
			i += digits
		default:
			key = append(key, line[i:i+digits]...)
			i += digits
		}
	}
	return key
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

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}

// timeLength returns the length of a time such as 9:30:00, 09:30:00.123456 or 09:30:00,123 at
// the start of text, or 0.
func timeLength(text []byte) int {
	n := countDigits(text)
	if n > 2 {
		return 0
	}
	for range 2 {
		if n == len(text) || text[n] != ':' || countDigits(text[n+1:]) != 2 {
			return 0
		}
		n += len(":00")
	}
	if n == len(text) {
		return n
	}
	fraction := countDigits(text[n+1:])
	after := text[n+1+fraction:]
	switch {
	case text[n] == ':' && fraction == 2: // It is a hardware address.
		return 0
	case text[n] == '.', text[n] == ',' && fraction == 3 && len(after) > 0 && after[0] != ',':
		return n + 1 + fraction
	}
	return n
}

func endsInAttemptWord(text []byte) bool {
	text = bytes.TrimRight(text, " #=:(")
	start := len(text)
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	for _, word := range attemptWords {
		if len(word) == len(text)-start && bytes.EqualFold(word, text[start:]) {
			return true
		}
	}
	return false
}
