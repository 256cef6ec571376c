package syntax

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadSource reads UTF-8, or UTF-16 with a byte order mark, and returns it as valid UTF-8.
// The mark is dropped, invalid bytes become U+FFFD, and line ends stay as they are.
func ReadSource(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxSize {
		return "", ErrTooLarge
	}
	// After a UTF-8 mark, BOMOverride passes invalid bytes on, so the second step is not its fallback.
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder())
	data, err = io.ReadAll(transform.NewReader(bytes.NewReader(data), decoder))
	return string(data), err
}
