package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one source.
const (
	// MaxSize is the most bytes, both as they are read and as UTF-8.
	MaxSize = 16 << 20
	// MaxDepth is the most ancestors that a node may have, so code may recurse over a [Tree].
	MaxDepth = 4000
	// maxHTMLDepth is lower because that grammar restores every open tag at each token, so
	// that it would take minutes to reach the depth at which a parse is given up.
	maxHTMLDepth = 512
	// maxMemory is the most that the parser's WebAssembly memory may grow to.
	maxMemory = 1 << 30
)

// The errors for a source that is beyond a limit.
var (
	ErrTooLarge   = fmt.Errorf("too large: the limit is %d MiB", MaxSize>>20)
	ErrTooDeep    = errors.New("nested too deeply")
	ErrTooComplex = fmt.Errorf("too complex: its tree needs more than %d MiB of memory", maxMemory>>20)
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
