package logstore

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/terminal"
)

// Sync writes out the text that is only in memory, so that it outlives this process.
// It does not wait for the disk. Stats reports a failure.
func (l *Log) Sync() { l.flushLater() }

func (l *Log) flushLater() {
	l.mu.Lock()
	defer l.unlock()
	if l.unsaved {
		l.flush()
	}
}

// flush brings the disk up to date, and lets go of all that an idle log does not need.
func (l *Log) flush() {
	if l.timer != nil {
		l.timer.Stop()
	}
	e := &l.text
	if l.unsaved || l.failing || e.FinalLen() > 0 {
		err := l.commit()
		if err == nil {
			err = l.store.draft(e.Bytes(), l.marksBefore(len(e.Bytes())), l.marks[0])
		}
		l.noteFlush(err)
	}
	l.unsaved = false
	l.store.closeFiles()
	if cap(e.Bytes()) > 2*len(e.Bytes())+idleBuffer {
		e.Compact()
	}
	if cap(l.marks) > 2*len(l.marks)+idleBuffer/markSize {
		l.marks = slices.Clone(l.marks)
	}
}

func (l *Log) noteFlush(err error) {
	if l.failing = err != nil; l.failing {
		l.err = fmt.Errorf("cannot write the log: %w", err)
	} else if l.store.lost == 0 {
		l.err = nil
	}
}

// commit moves the final text from memory to disk.
func (l *Log) commit() error {
	for l.text.FinalLen() > 0 {
		text := l.text.Bytes()[:l.text.FinalLen()]
		n, full := l.store.fit(text, l.marks, l.text.StartsMidLine())
		if n > 0 {
			if err := l.store.append(text[:n], l.marksBefore(n)); err != nil {
				return err
			}
			l.advance(n)
		}
		if full {
			if err := l.store.startSegment(l.marks[0]); err != nil {
				return err
			}
		}
		l.store.applyLimit()
	}
	return nil
}

// marksBefore returns the marks of the first n bytes in memory.
func (l *Log) marksBefore(n int) []mark {
	i, _ := slices.BinarySearchFunc(l.marks, l.base+int64(n), compareOffset)
	return l.marks[:i]
}

// advance forgets the first n bytes in memory.
func (l *Log) advance(n int) {
	i := len(l.marksBefore(n+1)) - 1
	m := &l.marks[i]
	m.line += int64(countLines(l.text.Bytes()[m.offset-l.base : n]))
	l.base += int64(n)
	m.offset = l.base
	l.marks = slices.Delete(l.marks, 0, i)
	l.text.Discard(n)
}

// loseBacklog gives up the final text that could not be written, except for about its last keep bytes.
func (l *Log) loseBacklog(keep int) {
	text := l.text.Bytes()[:l.text.FinalLen()]
	if len(text) <= keep {
		return
	}
	n := terminal.CharStart(text, len(text)-keep)
	if i := bytes.IndexByte(text[n:], '\n'); i >= 0 && i < keep/2 {
		n += i + 1
	}
	l.store.lost += int64(n)
	l.advance(n)
}
