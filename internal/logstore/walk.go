package logstore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	minBlock   = 16 << 10
	maxBlock   = 256 << 10
	blockMarks = 1024
)

// A block is a stretch of whole characters, valid until the next block is read.
type block struct {
	offset   int64
	text     []byte
	marks    []mark // They are there only if asked for. The first is at or before offset.
	afterGap bool   // The text just before the block is no longer kept.
	line     int64  // It is set only after a gap.
}

// A walker reads a range of a log in blocks. It holds the lock only to copy from memory, and a
// descriptor only while it reads.
type walker struct {
	log      *Log
	from, to int64
	stream   Stream
	marked   bool
	buf      []byte
	rewrites rewrites // They are copied at the start, so that no position claims to be newer than its text.
	err      error
	giveUp   func() bool // If it is set, it is asked before each block.

	skipped    bool  // Some of the range was no longer kept.
	unreadable int64 // This is the end of the last segment that was gone when its turn came.
}

// walk reads [from, to). It may skip text of other streams. Blocks have marks if marked is set or
// the stream needs them.
func (l *Log) walk(from, to int64, s Stream, marked bool) *walker {
	w := &walker{log: l, from: max(from, 0), to: to, stream: s, marked: marked || s != Both}
	l.mu.Lock()
	defer l.mu.Unlock()
	w.to = min(to, l.end().Offset)
	w.rewrites = l.rewrites
	w.rewrites.list = slices.Clone(l.rewrites.list)
	return w
}

func (w *walker) blocks(yield func(block) bool) {
	for {
		if b, ok := w.next(); !ok || !yield(b) {
			return
		}
	}
}

// texts yields the stream's text in pieces, each with its offset.
func (w *walker) texts(yield func(int64, []byte) bool) {
	for b := range w.blocks {
		for m, text := range b.runs {
			if w.stream.includes(m.stream) && !yield(m.offset, text) {
				return
			}
		}
	}
}

// runs yields the text between the block's marks, each with its mark moved up to where it begins.
// The line of a mark that was moved is out of date.
func (b block) runs(yield func(mark, []byte) bool) {
	if len(b.marks) == 0 {
		yield(mark{offset: b.offset}, b.text)
	}
	for i, m := range b.marks {
		end := int64(len(b.text))
		if i+1 < len(b.marks) {
			end = min(end, b.marks[i+1].offset-b.offset)
		}
		m.offset = max(m.offset, b.offset)
		if start := m.offset - b.offset; start < end && !yield(m, b.text[start:end]) {
			return
		}
	}
}

// next returns the next block that has text.
func (w *walker) next() (b block, ok bool) {
	for w.from < w.to && w.err == nil && (w.giveUp == nil || !w.giveUp()) {
		w.read(&b)
		skip := terminal.CharStart(b.text, 0)
		b.offset, b.text = b.offset+int64(skip), b.text[skip:]
		if len(b.text) > 0 {
			return b, true
		}
	}
	return b, false
}

// read fills b from the segment that holds the next offset, or from memory. It may leave b empty.
func (w *walker) read(b *block) {
	l := w.log
	l.mu.Lock()
	segments := l.store.segments
	i := sort.Search(len(segments), func(i int) bool { return segments[i].end() > max(w.from, w.unreadable) })
	if i == len(segments) {
		w.readMemory(b)
		l.mu.Unlock()
		return
	}
	seg := segments[i]
	l.mu.Unlock()
	w.readSegment(b, &seg)
}

// begin starts b at the walker's offset, or at the start of what is kept if that is later.
func (w *walker) begin(b *block, kept mark) {
	if w.from < kept.offset {
		w.from, w.skipped, b.afterGap, b.line = kept.offset, true, true, kept.line
	}
	b.offset, b.text, b.marks = w.from, nil, nil
}

// readMemory takes all the rest at once, so that the editable text is of one moment.
func (w *walker) readMemory(b *block) {
	l := w.log
	w.begin(b, l.marks[0])
	if to := min(w.to, l.end().Offset); w.from < to {
		w.buf = append(w.buf[:0], l.text.Bytes()[w.from-l.base:to-l.base]...)
		b.text = w.buf[:terminal.WholeLen(w.buf)]
		if w.marked {
			b.marks = slices.Clone(l.marksBefore(int(to - l.base))[len(l.marksBefore(int(w.from-l.base)+1))-1:])
		}
	}
	w.from = w.to
}

// readSegment fills b from disk, without the lock. A segment that has gone is skipped.
func (w *walker) readSegment(b *block, seg *segment) {
	w.begin(b, seg.start())
	end := min(w.to, seg.end())
	if w.marked {
		b.marks = seg.readMarks(func(m mark) bool { return m.offset <= w.from }, blockMarks)
		if len(b.marks) == blockMarks {
			end, b.marks = min(end, b.marks[blockMarks-1].offset), b.marks[:blockMarks-1]
		}
		i := slices.IndexFunc(b.marks, func(m mark) bool { return w.stream.includes(m.stream) })
		if i < 0 {
			w.from = max(w.from, end)
			return
		}
		b.marks = b.marks[i:]
		w.from = max(w.from, b.marks[0].offset)
		b.offset = w.from
	}
	if w.from >= end {
		return
	}
	// Blocks start small, for a page, and grow, for a search.
	if size := min(end-w.from, max(2*int64(cap(w.buf)), minBlock), maxBlock); size > int64(cap(w.buf)) {
		w.buf = make([]byte, size)
	}
	text, err := seg.readText(w.buf[:min(end-w.from, int64(cap(w.buf)))], w.from)
	if err != nil {
		w.unreadable = seg.end()
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, io.EOF) {
			w.err = fmt.Errorf("cannot read the log: %w", err)
			w.log.readErr.Store(new(w.err))
		}
		return
	}
	w.log.readErr.Store(nil)
	b.text = text[:terminal.WholeLen(text)]
	if len(text) >= utf8.UTFMax {
		text = b.text
	}
	w.from += int64(len(text))
	if seg.found {
		maskDamage(b.text[terminal.CharStart(b.text, 0):])
	}
}

// maskDamage overwrites whatever is not clean text, and so keeps all offsets.
func maskDamage(text []byte) {
	for n := terminal.PlainLen(text); n < len(text); n += terminal.PlainLen(text[n:]) {
		text[n] = '?'
	}
}
