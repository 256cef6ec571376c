package terminal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// CleanLines visits each line of a saved log as clean text, cut at 64 KB. Lines are
// cleaned one by one, so that their numbers, from 1, are those of the file.
func CleanLines(r io.Reader, visit func(number int64, line []byte)) error {
	reader := bufio.NewReaderSize(r, 64<<10)
	for number := int64(1); ; number++ {
		line, err := reader.ReadSlice('\n')
		if len(line) > 0 {
			line = bytes.TrimRight(line, "\r\n")
			if !plainASCII(line) {
				line = []byte(Clean(line))
			}
			visit(number, line)
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func plainASCII(line []byte) bool {
	for _, c := range line {
		if c-' ' > '~'-' ' && c != '\t' {
			return false
		}
	}
	return true
}
