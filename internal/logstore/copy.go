package logstore

import "io"

// A Gap is a stretch of text that the log no longer has.
type Gap struct {
	Offset, Bytes int64
	NextLine      int64 // NextLine is the number of the line in which the text goes on.
}

// Copy writes all that the log has now to w, and in place of each gap what describe
// returns for it. That includes text which is dropped while it is being copied.
func (l *Log) Copy(w io.Writer, describe func(Gap) string) error {
	walker := l.walk(0, l.End().Offset, Both, false)
	for copied := int64(0); ; {
		b, more := walker.next()
		if b.afterGap {
			if _, err := io.WriteString(w, describe(Gap{copied, b.offset - copied, b.line + 1})); err != nil {
				return err
			}
		}
		if !more {
			return walker.err
		}
		if _, err := w.Write(b.text); err != nil {
			return err
		}
		copied = b.offset + int64(len(b.text))
	}
}
