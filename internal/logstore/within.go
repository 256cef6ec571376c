package logstore

import (
	"bytes"
	"unicode/utf8"
)

// WithinLine returns the place n bytes of a stream after from, or the start of the character
// that this falls in. It goes no further than the stream's next newline, and lacking is the
// number of bytes by which the line was too short.
func (l *Log) WithinLine(from Pos, n int64, s Stream) (at Pos, lacking int64) {
	end := l.End()
	w := l.walk(from.Offset, end.Offset, s, false)
	for offset, text := range w.texts {
		i := int(min(n, int64(len(text))))
		if newline := bytes.IndexByte(text[:i], '\n'); newline >= 0 {
			i = newline
		}
		n -= int64(i)
		if i == len(text) {
			continue
		}
		for i > 0 && !utf8.RuneStart(text[i]) {
			i--
		}
		line, _ := l.lineAt(offset + int64(i)) // If the text was dropped meanwhile, its reader finds that out.
		return w.rewrites.pos(offset+int64(i), line), n
	}
	return end, n
}
