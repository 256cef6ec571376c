package reading

import (
	"bytes"
	"slices"
	"strings"
)

// dateShapes are the dates that a timestamp has before its time. A 9 stands for any digit, and
// MMM for a month's name.
var dateShapes = []string{
	"9999-99-99T", "9999-99-99 ", "9999/99/99 ", "9999/99/99 - ", "99/99/9999 ", "99.99.9999 ",
	"99/MMM/9999:", "99/MMM/9999 ", "99 MMM 9999 ", "99-MMM-9999 ", "MMM 99 ", "MMM  9 ",
	"I9999 ", "W9999 ", "E9999 ",
}

var months = strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")

// timeOfDay reads a time such as 9:30:00, 09:30:00.123456 or 09:30:00,123 at the start of text.
// It returns the seconds since midnight and the time's length, which is 0 if there is none.
func timeOfDay(text []byte) (second, length int) {
	n := countDigits(text)
	if n > 2 || decimal(text[:n]) > 23 {
		return 0, 0
	}
	second = decimal(text[:n])
	for range 2 {
		if n == len(text) || text[n] != ':' || countDigits(text[n+1:]) != 2 || text[n+1] > '5' {
			return 0, 0
		}
		second = 60*second + decimal(text[n+1:n+3])
		n += len(":00")
	}
	if n == len(text) {
		return second, n
	}
	fraction := countDigits(text[n+1:])
	after := text[n+1+fraction:]
	switch {
	case text[n] == ':' && n+1 < len(text) && text[n+1] != ' ': // It is part of an address or a position.
		return 0, 0
	case text[n] == '.', text[n] == ',' && fraction == 3 && len(after) > 0 && after[0] != ',':
		return second, n + 1 + fraction
	}
	return second, n
}

// isTimestamp reports whether a time between these texts says when its line was written: it
// begins the line, has brackets of its own or follows a date.
func isTimestamp(before, after []byte) bool {
	if len(before) == 0 || string(before) == "[" || bytes.HasSuffix(before, []byte(" [")) && bytes.HasPrefix(after, []byte("]")) {
		return true
	}
	return slices.ContainsFunc(dateShapes, func(shape string) bool {
		return len(before) >= len(shape) && hasShape(before[len(before)-len(shape):], shape)
	})
}

func hasShape(text []byte, shape string) bool {
	for i, c := range text {
		if shape[i] != 'M' && shape[i] != c && (shape[i] != '9' || !isDigit(c)) {
			return false
		}
	}
	month := strings.Index(shape, "MMM")
	return month < 0 || slices.Contains(months, string(text[month:month+len("MMM")]))
}
