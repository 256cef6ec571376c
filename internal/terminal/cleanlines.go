package terminal

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"unicode"
)

const (
	maxSavedLine = 64 << 10 // A longer line is cut.
	lookahead    = 1 << 20  // This much of a saved log shows how its lines end.
)

// CleanLines visits each line of a saved log as clean text, cut at 64 KB. Lines are
// cleaned one by one, so that their numbers, from 1, are those of the file.
//
// A bare CR ends a line if the first megabyte has no LF before its end. Otherwise the text that a CR
// would overwrite is visited too, under its line's number, except for the frames of a progress bar.
func CleanLines(r io.Reader, visit func(number int64, line []byte)) error {
	head, err := io.ReadAll(io.LimitReader(r, lookahead))
	if err != nil {
		return err
	}
	whole := io.Reader(bytes.NewReader(head))
	if len(head) == lookahead {
		whole = io.MultiReader(whole, r)
	}
	pieces := newPieces(whole)
	body := bytes.TrimRight(head, "\r\n")
	if bytes.IndexByte(body, '\r') >= 0 && bytes.IndexByte(body, '\n') < 0 {
		visitCRLines(pieces, visit)
	} else {
		visitLFLines(pieces, visit)
	}
	return pieces.Err()
}

func visitCRLines(pieces *bufio.Scanner, visit func(int64, []byte)) {
	var number int64
	var previous byte
	for pieces.Scan() {
		text, end := cleanPiece(pieces.Bytes())
		if endsCRLF := previous == '\r' && end == '\n' && len(text) == 0; !endsCRLF {
			number++
			visit(number, text)
		}
		previous = end
	}
}

func visitLFLines(pieces *bufio.Scanner, visit func(int64, []byte)) {
	number := int64(1)
	var held []byte // This is the latest text that a CR has followed on this line.
	isHolding := false
	for pieces.Scan() {
		text, end := cleanPiece(pieces.Bytes())
		switch {
		case !isHolding:
		case isBlank(text):
			text = held
		case !isBlank(held) && !redraws(text, held):
			visit(number, held)
		}
		isHolding = end == '\r'
		if isHolding {
			held = append(held[:0], text...)
			continue
		}
		visit(number, text)
		number++
	}
	if isHolding {
		visit(number, held)
	}
}

// newPieces returns a scanner of the text up to and with each CR or LF. It leaves out the middle of a piece
// that is too long.
func newPieces(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, maxSavedLine), maxSavedLine)
	var long []byte // This is the start of a piece that has filled the buffer.
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size := bytes.IndexAny(data, "\r\n") + 1
		switch {
		case size > 0 && long != nil:
			piece := append(long, data[size-1])
			long = nil
			return size, piece, nil
		case size > 0:
			return size, data[:size], nil
		case atEOF && long != nil:
			return len(data), long, bufio.ErrFinalToken
		case atEOF && len(data) > 0:
			return len(data), data, nil
		case long != nil:
			return len(data), nil, nil
		case len(data) == maxSavedLine:
			long = bytes.Clone(data)
			return len(data), nil, nil
		}
		return 0, nil, nil
	})
	return scanner
}

// cleanPiece returns a piece's clean text, and the CR or LF that ended it, or 0.
func cleanPiece(piece []byte) (text []byte, end byte) {
	text = piece
	if last := piece[len(piece)-1]; last == '\r' || last == '\n' {
		text, end = piece[:len(piece)-1], last
	}
	if !plainASCII(text) {
		text = []byte(Clean(withoutJenkinsNotes(text)))
	}
	return text, end
}

// withoutJenkinsNotes drops the concealed markup that Jenkins stores in a build's log and never shows.
func withoutJenkinsNotes(text []byte) []byte {
	if !bytes.Contains(text, []byte("\x1b[8mha:")) {
		return text
	}
	return jenkinsNote.ReplaceAll(text, nil)
}

var jenkinsNote = regexp.MustCompile(`\x1b\[8mha:[A-Za-z0-9+/=]*\x1b\[0m`)

var sourceLocation = regexp.MustCompile(`\.[A-Za-z]+[:(]\d`)

// redraws reports whether text is the next frame of a progress bar: it has the letters of the one before,
// and is no diagnostic that differs from it only in its line's number.
func redraws(text, before []byte) bool {
	return bytes.Equal(letters(text), letters(before)) && !sourceLocation.Match(before)
}

func letters(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text)
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

func plainASCII(line []byte) bool {
	for _, c := range line {
		if c-' ' > '~'-' ' && c != '\t' {
			return false
		}
	}
	return true
}
