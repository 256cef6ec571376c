package digest

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r's text without its byte order mark, and as UTF-8 if the mark says
// that it is UTF-16. Text without a mark passes through unchanged.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
