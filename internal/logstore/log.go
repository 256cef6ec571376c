package logstore

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	flushDelay  = 100 * time.Millisecond // Text is only in memory for at most this long.
	flushBytes  = 128 << 10              // This much final text is written without delay.
	flushMarks  = 1024
	markBytes   = 32 << 10 // There is a mark at least once in this many raw bytes.
	markMicros  = 5000     // A line's time is this precise.
	maxBacklog  = 1 << 20  // This much final text is kept in memory while the disk fails.
	idleBuffer  = 4 << 10  // An idle log may keep this much spare capacity.
	maxLastLine = 4 << 10
)

// A Stream is where output came from.
type Stream uint8

// Both selects all output when reading. When writing it means Stdout.
const (
	Both Stream = iota
	Stdout
	Stderr
)

func (s Stream) includes(other Stream) bool { return s == Both || s == other }

// Options configure a Log.
type Options struct {
	// MaxBytes caps the disk use of text and pictures, or is 0 for no cap. The editable text is kept even if it is larger.
	MaxBytes int64
	// Rows is the height of the editable screenful; 0 means 43.
	Rows int
	// Grew, if set, is told of each change in disk use after Open. It is called without the log's
	// lock, from Write, Sync, Close, Shrink or a timer, and possibly from several of them at once.
	Grew func(delta int64)
	// Guard, if set, runs the work of the log's timer, so that the owner can recover from a panic in it.
	Guard func(work func())
}

// Stats describe a Log.
type Stats struct {
	Lines     int64 // Lines is the number of the last line, even if that is unfinished.
	Bytes     int64 // Bytes counts all clean text, kept or not.
	Dropped   int64 // Dropped counts the bytes given up for MaxBytes or Shrink.
	FirstLine int64 // FirstLine is the number of the first line that is kept, from 1.
	Lost      int64 // Lost counts the bytes given up after write errors.
	Disk      int64
	Err       error // Err is a write error that lasts or that lost text, or else the error of the latest read from disk.
}

// A Log is a session's clean text. It is safe for concurrent use.
//
// The text before base is final and on disk. The rest is in memory, and readers copy it from there.
// The only file I/O under mu is the writing of the log: readers open files without it, and
// cleanUp closes and deletes files without it.
type Log struct {
	grew    func(int64)
	readErr atomic.Pointer[error] // This is the error of the latest read from disk.

	addingPicture sync.Mutex // It is held throughout AddPicture, and is taken before cleanupMu.
	cleanupMu     sync.Mutex // It is held throughout cleanUp, and is taken before mu.

	mu       sync.Mutex
	store    store
	text     terminal.Text
	base     int64  // The text in memory starts at this offset.
	marks    []mark // These mark the text in memory. The first is at base.
	stream   Stream // The editable text belongs to this stream.
	cleaners [2]terminal.Cleaner
	rewrites rewrites

	guard      func(work func())
	draft      draft
	flushTimer *time.Timer // It is set from a change until the next flush.
	unsaved    bool        // The text has changed since the last flush or Sync.
	failing    bool        // The last write failed, so Write leaves the next try to the timer or Sync.
	err        error
	reported   int64 // This is the disk use that grew was last told.
}

// Open opens the log in dir, or an empty one. It creates nothing until there is output.
func Open(dir string, o Options) (*Log, error) {
	l := &Log{grew: o.Grew, guard: o.Guard, store: store{dir: dir, limit: o.MaxBytes}, stream: Stdout}
	end, err := l.store.load()
	if err != nil {
		return nil, err
	}
	l.base, l.text = end.offset, terminal.NewText(o.Rows, end.line, end.midLine)
	l.marks = []mark{{offset: end.offset, line: end.line, stream: Stdout}}
	l.reported = l.store.disk()
	return l, nil
}

// Write adds raw output. It cannot fail: see Stats.
func (l *Log) Write(s Stream, raw []byte) {
	if s != Stderr {
		s = Stdout
	}
	l.mu.Lock()
	defer l.unlock()
	for piece := range slices.Chunk(raw, markBytes) {
		l.change(s, func() { l.cleaner(s).Write(&l.text, piece) })
		if l.text.FinalLen() < flushBytes && len(l.marks) < flushMarks+2*l.text.Rows() {
			continue
		}
		if !l.failing {
			l.recordWrite(l.commit())
		}
		if l.failing && l.text.FinalLen()+len(l.marks)*markSize > maxBacklog {
			l.loseBacklog(min(l.text.FinalLen(), maxBacklog) / 2)
		}
	}
}

func (l *Log) cleaner(s Stream) *terminal.Cleaner { return &l.cleaners[s-Stdout] }

// change runs edit on behalf of a stream, and brings marks, rewrites and the timer up to date.
func (l *Log) change(s Stream, edit func()) {
	text := &l.text
	if s != l.stream {
		text.Freeze()
		l.stream = s
	}
	size, floor, unfinished := len(text.Bytes()), text.FinalLen(), text.Unfinished()
	m := mark{offset: l.base + int64(size), line: text.Newlines(), stream: s}
	changedFrom := text.Track(edit)
	if changedFrom >= size && len(text.Bytes()) == size {
		return
	}
	m.micros = time.Now().UnixMicro()
	last := l.marks[len(l.marks)-1]
	startsLine := !unfinished || text.Newlines() > m.line
	if changedFrom < size {
		start := floor + bytes.LastIndexByte(text.Bytes()[floor:changedFrom], '\n') + 1
		m.offset, m.line = l.base+int64(start), text.Newlines()-int64(countLines(text.Bytes()[start:]))
		l.rewrites.add(l.base+int64(changedFrom), m.offset, m.line)
		l.addMark(m)
	} else if s != last.stream || m.offset == last.offset || m.offset-last.offset >= markBytes ||
		startsLine && (m.micros-last.micros >= markMicros || m.micros < last.micros) {
		l.addMark(m)
	}
	if l.base+int64(changedFrom) < l.draft.end {
		l.draft = draft{}
	}
	l.unsaved = true
	if l.flushTimer == nil {
		l.flushTimer = time.AfterFunc(flushDelay, l.onFlushTimer)
	}
}

// addMark appends m, in place of any marks at or after its offset.
func (l *Log) addMark(m mark) {
	for len(l.marks) > 0 && l.marks[len(l.marks)-1].offset >= m.offset {
		l.marks = l.marks[:len(l.marks)-1]
	}
	l.marks = append(l.marks, m)
}

// Seal makes all text final, ends an unfinished line, forgets the state of escape sequences and
// returns End.
func (l *Log) Seal() Pos {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.finishStreams()
	l.change(l.stream, l.text.NewPage)
	return l.end()
}

// finishStreams ends both streams, starting with the one that owns the editable text.
func (l *Log) finishStreams() {
	for _, s := range [...]Stream{l.stream, Stdout + Stderr - l.stream} {
		if c := l.cleaner(s); c.InCharacter() {
			l.change(s, func() { c.Finish(&l.text) })
		} else {
			c.Finish(&l.text)
		}
	}
}

// Close makes all text final and writes it out. The log can still be read, and a Write resumes it.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.unlock()
	l.finishStreams()
	l.text.Freeze()
	l.flush()
	if l.failing {
		l.loseBacklog(terminal.MaxEditable)
		l.text.Compact()
		return l.err
	}
	l.text.Compact()
	l.cleaners[0].Compact()
	l.cleaners[1].Compact()
	return nil
}

// Shrink drops the oldest pictures and segments until it has freed that many bytes, or only editable text is left.
func (l *Log) Shrink(bytes int64) (freed int64) {
	l.mu.Lock()
	l.flush()
	before := l.store.disk()
	l.store.dropTo(before - bytes)
	if l.store.keptDisk() > before-bytes {
		if l.store.startEmptySegment(l.marks[0]) {
			l.store.dropTo(0)
		}
		l.unsaved = true // Ending a segment cuts off its draft, even if no new one could be made.
		l.flush()
	}
	kept := l.store.keptDisk()
	l.unlock()

	l.mu.Lock()
	defer l.mu.Unlock()
	return max(before-kept-l.store.obsoleteDisk(), 0)
}

// Stats returns the current figures.
func (l *Log) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := Stats{
		Lines: l.text.Newlines(), Bytes: l.end().Offset, FirstLine: l.first().Line + 1,
		Dropped: l.store.dropped, Lost: l.store.lost, Disk: l.store.disk(), Err: l.err,
	}
	if l.text.Unfinished() {
		s.Lines++
	}
	if err := l.readErr.Load(); err != nil && s.Err == nil {
		s.Err = *err
	}
	return s
}
