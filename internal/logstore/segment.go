package logstore

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"os"
)

const (
	format      = 1
	indexMagic  = "paddock-log "
	indexHeader = indexMagic + "0001"
	markSize    = 24

	filePrefix  = "out-"
	textSuffix  = ".txt"
	indexSuffix = ".idx"
)

// A mark gives the line at an offset, and the time and stream of the text up to the next mark.
type mark struct {
	offset, line int64
	micros       int64
	stream       Stream
}

func compareOffset(m mark, offset int64) int { return cmp.Compare(m.offset, offset) }

// A segment describes a text file and its index. What it describes never changes, so a reader can
// use a copy without the lock.
type segment struct {
	path         string // It lacks the files' suffixes.
	offset, line int64
	size, marks  int64 // These count the final bytes and their marks.
	micros       int64 // This time stands in where the index has none.
	found        bool  // It was there at Open, so it may be damaged.

	textDisk, indexDisk int64 // These are the sizes of the files, which also hold the draft.
}

func (s *segment) end() int64 { return s.offset + s.size }

func (s *segment) start() mark { return mark{s.offset, s.line, s.micros, Stdout} }

func markPosition(i int64) int64 { return int64(len(indexHeader)) + i*markSize }

func (s *segment) encode(b []byte, m mark) []byte {
	le := binary.LittleEndian
	b = le.AppendUint32(b, uint32(m.offset-s.offset))
	b = le.AppendUint32(b, uint32(m.line-s.line))
	b = le.AppendUint64(b, uint64(m.micros))
	b = le.AppendUint32(b, uint32(m.stream))
	return le.AppendUint32(b, crc32.ChecksumIEEE(b[len(b)-20:]))
}

func (s *segment) decode(b []byte) (m mark, ok bool) {
	le := binary.LittleEndian
	offset, line := int64(le.Uint32(b)), int64(le.Uint32(b[4:]))
	m = mark{s.offset + offset, s.line + line, int64(le.Uint64(b[8:])), Stream(b[16])}
	return m, le.Uint32(b[20:]) == crc32.ChecksumIEEE(b[:20]) &&
		offset < s.size && line <= offset && (m.stream == Stdout || m.stream == Stderr)
}

// search returns the last intact mark that is early enough, and how many marks it ends.
func (s *segment) search(index *os.File, early func(mark) bool) (last mark, count int64) {
	last = s.start()
	var b [markSize]byte
	for high := s.marks; count < high; {
		i := (count + high) / 2
		_, err := index.ReadAt(b[:], markPosition(i))
		if m, ok := s.decode(b[:]); err == nil && ok && early(m) {
			last, count = m, i+1
		} else {
			high = i
		}
	}
	return last, count
}

// readMarks returns up to limit marks, from the last that is early enough. There is always one.
func (s *segment) readMarks(early func(mark) bool, limit int64) []mark {
	index, err := os.Open(s.path + indexSuffix)
	if err != nil {
		return []mark{s.start()}
	}
	defer index.Close()
	first, next := s.search(index, early)
	b := make([]byte, min(limit-1, s.marks-next)*markSize)
	n, _ := index.ReadAt(b, markPosition(next)) // A short index has fewer marks.
	marks := append(make([]mark, 0, 1+n/markSize), first)
	b = b[:n]
	for ; len(b) >= markSize; b = b[markSize:] {
		if m, ok := s.decode(b); ok && m.offset > marks[len(marks)-1].offset {
			if early(m) { // Damage misled the search.
				marks = marks[:0]
			}
			marks = append(marks, m)
		}
	}
	return marks
}

// readText fills as much of b as it can with the text at offset.
func (s *segment) readText(b []byte, offset int64) ([]byte, error) {
	f, err := os.Open(s.path + textSuffix)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	n, err := f.ReadAt(b, offset-s.offset)
	if n == 0 {
		return nil, err
	}
	return b[:n], nil
}
