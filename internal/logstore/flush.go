package logstore

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/paddock/paddock/internal/terminal"
)

// A draft describes the copy on disk of the text that is still in memory. It follows
// the last segment's final text, where a later Open takes it for final text too.
// The zero draft means that the copy cannot be relied on.
type draft struct {
	end      int64 // The copy equals the text in memory up to this offset, and ends there.
	lastMark mark  // This is the last mark in the index.
}

// Sync writes out the text that is only in memory, so that it outlives this process.
// It does not wait for the disk. Stats reports a failure.
//
// It is cheap enough to call before every reply. It does nothing if nothing is unsaved,
// usually makes one write otherwise, and leaves the files open for the flush timer to close.
func (l *Log) Sync() {
	l.mu.Lock()
	defer l.unlock()
	if !l.unsaved {
		return
	}
	l.unsaved = false
	text := l.text.Bytes()
	_, fillsSegment := l.store.fit(text, l.marks, l.text.StartsMidLine())
	switch {
	case fillsSegment || l.failing:
		l.recordWrite(l.commitAndDraft())
	case l.canExtendDraft():
		l.recordWrite(l.store.extendDraft(text[l.draft.end-l.base:], l.draft.end))
		l.draft.end = l.end().Offset
	default:
		l.recordWrite(l.writeDraft())
	}
}

// canExtendDraft reports whether the unsaved text can be added to the draft without a
// write to the index. The index's last mark then stands for it, so that mark must have
// the same stream and nearly the same time.
func (l *Log) canExtendDraft() bool {
	if l.draft == (draft{}) {
		return false
	}
	saved := l.draft.lastMark
	first := len(l.marksBefore(int(l.draft.end-l.base)+1)) - 1
	return !slices.ContainsFunc(l.marks[first:], func(m mark) bool {
		return m.stream != saved.stream || m.micros-saved.micros > flushDelay.Microseconds()
	})
}

// writeDraft saves all the text in memory, with its marks, in place of the last draft.
func (l *Log) writeDraft() error {
	l.draft = draft{}
	text := l.text.Bytes()
	marks := l.marksBefore(len(text))
	err := l.store.replaceDraft(text, marks, l.marks[0])
	if err == nil && len(marks) > 0 {
		l.draft = draft{end: l.end().Offset, lastMark: marks[len(marks)-1]}
	}
	return err
}

func (l *Log) commitAndDraft() error {
	if err := l.commit(); err != nil {
		return err
	}
	return l.writeDraft()
}

func (l *Log) onFlushTimer() {
	if l.guard != nil {
		l.guard(l.flushIfChanged)
	} else {
		l.flushIfChanged()
	}
}

func (l *Log) flushIfChanged() {
	l.mu.Lock()
	defer l.unlock()
	if l.flushTimer != nil {
		l.flush()
	}
}

// flush brings the disk up to date, and lets go of all that an idle log does not need.
func (l *Log) flush() {
	changed := l.flushTimer != nil
	if changed {
		l.flushTimer.Stop()
		l.flushTimer = nil
	}
	if changed || l.unsaved || l.failing || l.text.FinalLen() > 0 {
		l.recordWrite(l.commitAndDraft())
	}
	l.unsaved = false
	l.store.releaseFiles()
	if text := l.text.Bytes(); cap(text) > 2*len(text)+idleBuffer {
		l.text.Compact()
	}
	if cap(l.marks) > 2*len(l.marks)+idleBuffer/markSize {
		l.marks = slices.Clone(l.marks)
	}
}

// recordWrite keeps the outcome of a write for Stats. An error that lost text stays.
func (l *Log) recordWrite(err error) {
	l.failing = err != nil
	if l.failing {
		l.err = fmt.Errorf("cannot write the log: %w", err)
	} else if l.store.lost == 0 {
		l.err = nil
	}
}

// commit moves the final text from memory to disk.
func (l *Log) commit() error {
	for l.text.FinalLen() > 0 {
		l.draft = draft{}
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
	l.draft = draft{}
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
