package logstore

import (
	"bytes"
	"io"

	"github.com/paddock/paddock/internal/terminal"
)

// Reader streams the text of a stream in [from, to). It skips what has been dropped meanwhile,
// and needs no closing.
func (l *Log) Reader(from, to Pos, s Stream) io.Reader {
	return &reader{walker: l.walk(from.Offset, to.Offset, s, false)}
}

type reader struct {
	walker *walker
	unread []byte
}

func (r *reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		b, ok := r.walker.next()
		if !ok {
			if r.walker.err != nil {
				return 0, r.walker.err
			}
			return 0, io.EOF
		}
		r.unread = b.keep(r.walker.stream)
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// keep returns the text of one stream, and spoils the block.
func (b block) keep(s Stream) []byte {
	if s == Both {
		return b.text
	}
	kept := b.text[:0]
	for m, text := range b.runs {
		if m.stream == s {
			kept = append(kept, text...)
		}
	}
	return kept
}

// Slice returns the whole characters of a stream between two offsets.
func (l *Log) Slice(from, to int64, s Stream) (text []byte) {
	w := l.walk(from, to, s, false)
	for b := range w.blocks {
		if text == nil && w.from >= w.to {
			return b.keep(s)
		}
		text = append(text, b.keep(s)...)
	}
	return text
}

// LastLine returns the unfinished last line, or at most its last 4 KiB.
func (l *Log) LastLine() string {
	l.mu.Lock()
	tail := l.text.Bytes()[max(len(l.text.Bytes())-maxLastLine, 0):]
	start := bytes.LastIndexByte(tail, '\n') + 1
	if start > 0 || len(tail) == maxLastLine || !l.text.StartsMidLine() {
		defer l.mu.Unlock()
		return string(tail[terminal.CharStart(tail, start):])
	}
	end := l.end().Offset
	l.mu.Unlock()
	tail = l.Slice(end-maxLastLine, end, Both)
	return string(tail[bytes.LastIndexByte(tail, '\n')+1:])
}
