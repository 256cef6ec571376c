package conceal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// LineEnds are the keys after which a prompt has its answer: Enter and Ctrl-C.
const LineEnds = "\r\n" + ctrlC

const ctrlC = "\x03"

// The keys that edit a line, besides escape sequences.
const (
	ctrlA, ctrlB, ctrlD, ctrlE, ctrlF = "\x01", "\x02", "\x04", "\x05", "\x06"
	ctrlH, ctrlK, ctrlU, ctrlW        = "\b", "\x0b", "\x15", "\x17"
	backspace                         = "\x7f"
)

// Readings returns the lines that a program may have got from the keys of one line.
// Nobody outside it can tell which: a terminal's driver takes an arrow key for
// text whereas a line editor obeys it, and they differ on what Ctrl-W erases.
func Readings(keys string) []string {
	var lines []string
	for _, inWord := range []func(rune) bool{isWordCharacter, isNotSpace} {
		lines = append(lines, readByDriver(keys, inWord), readByEditor(keys, inWord, true), readByEditor(keys, inWord, false))
	}
	if !utf8.ValidString(keys) {
		lines = append(lines, keys) // The other readings have lost the bytes that are no UTF-8.
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func isNotSpace(r rune) bool { return !unicode.IsSpace(r) }

// wordStart returns where the last word of line begins.
func wordStart(line []rune, inWord func(rune) bool) int {
	i := len(line)
	for i > 0 && !inWord(line[i-1]) {
		i--
	}
	for i > 0 && inWord(line[i-1]) {
		i--
	}
	return i
}

func readByDriver(keys string, inWord func(rune) bool) string {
	var line []rune
	for _, key := range keys {
		switch string(key) {
		case backspace:
			line = line[:max(0, len(line)-1)]
		case ctrlU:
			line = nil
		case ctrlW:
			line = line[:wordStart(line, inWord)]
		default:
			line = append(line, key)
		}
	}
	return string(line)
}

// readByEditor follows a line editor. Many password prompts have one that erases,
// but whose cursor never moves.
func readByEditor(keys string, inWord func(rune) bool, moves bool) string {
	var line []rune
	for cursor := 0; keys != ""; {
		key := firstKey(keys)
		keys = keys[len(key):]
		from, to := cursor, cursor
		switch key {
		case backspace, ctrlH:
			from = max(0, cursor-1)
		case ctrlU:
			from = 0
		case ctrlW, "\x1b" + backspace:
			from = wordStart(line[:cursor], inWord)
		case ctrlD, "\x1b[3~":
			to = min(cursor+1, len(line))
		case ctrlK:
			to = len(line)
		}
		line, cursor = slices.Delete(line, from, to), from
		if r, _ := utf8.DecodeRuneInString(key); r == '\t' || !unicode.IsControl(r) {
			line = slices.Insert(line, cursor, r)
			cursor++
		} else if moves {
			cursor = moveCursor(key, cursor, len(line))
		}
	}
	return string(line)
}

func moveCursor(key string, cursor, length int) int {
	switch key {
	case ctrlB, "\x1b[D", "\x1bOD":
		return max(0, cursor-1)
	case ctrlF, "\x1b[C", "\x1bOC":
		return min(cursor+1, length)
	case ctrlA, "\x1b[H", "\x1bOH", "\x1b[1~":
		return 0
	case ctrlE, "\x1b[F", "\x1bOF", "\x1b[4~":
		return length
	}
	return cursor
}

// firstKey returns the character or the escape sequence with which keys begin.
func firstKey(keys string) string {
	_, n := utf8.DecodeRuneInString(keys)
	switch {
	case strings.HasPrefix(keys, "\x1bO"):
		n = min(3, len(keys))
	case strings.HasPrefix(keys, "\x1b"+backspace):
		n = 2
	case keys[0] == esc:
		n, _ = sequenceLength(keys)
	}
	return keys[:n]
}
