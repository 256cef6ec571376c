package logstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock/paddock/internal/terminal"
)

const (
	minSegment       = 256
	maxSegment       = 32 << 20
	segmentsPerLimit = 8
)

// A store writes and drops a log's segments. The log's lock guards it.
type store struct {
	dir           string
	limit         int64
	segments      []segment
	text, index   *os.File // These are the last segment's files, which are open while output flows.
	dropped, lost int64
	pictures      []Picture // These are in order of offset.
	pictureBytes  int64

	// These wait for Log.cleanUp.
	released         []*os.File
	obsolete         []segment
	obsoletePictures []Picture
	cleanupDue       bool
}

func (s *store) disk() int64 { return s.keptDisk() + s.obsoleteDisk() }

func (s *store) keptDisk() int64 { return diskUse(s.segments) + s.pictureBytes }

func (s *store) obsoleteDisk() int64 { return diskUse(s.obsolete) + pictureBytes(s.obsoletePictures) }

func diskUse(segments []segment) (total int64) {
	for i := range segments {
		total += segments[i].textDisk + segments[i].indexDisk
	}
	return total
}

// endingAt returns the last segment if text at offset would continue it.
func (s *store) endingAt(offset int64) *segment {
	if n := len(s.segments); n > 0 && s.segments[n-1].end() == offset {
		return &s.segments[n-1]
	}
	return nil
}

// fit returns how much of text goes into the current segment, and whether that fills it.
// Segments end with a line where they can, so that dropping one leaves whole lines.
func (s *store) fit(text []byte, marks []mark, midLine bool) (n int, full bool) {
	room, used := int64(maxSegment), false
	if s.limit > 0 {
		room = min(max(s.limit/segmentsPerLimit, minSegment), maxSegment)
	}
	if seg := s.endingAt(marks[0].offset); seg != nil && seg.size > 0 {
		room, used = room-seg.size-markPosition(seg.marks), true
	}
	for i, m := range marks {
		at := m.offset - marks[0].offset
		if at >= min(room, int64(len(text))) {
			break
		}
		room -= markSize
		if i > 0 {
			room = max(room, at)
		}
	}
	if int64(len(text)) <= room {
		return len(text), false
	}
	n = terminal.CharStart(text, int(max(room, 0)))
	if i := bytes.LastIndexByte(text[:n], '\n'); i >= 0 || used && !midLine {
		n = i + 1
	}
	return n, true
}

// append adds final text, which begins at its first mark.
func (s *store) append(text []byte, marks []mark) error {
	seg, err := s.write(text, marks, marks[0])
	if err == nil {
		seg.size += int64(len(text))
		seg.marks += int64(len(marks))
	}
	return err
}

// replaceDraft saves text, which begins at start, in place of the last draft.
func (s *store) replaceDraft(text []byte, marks []mark, start mark) error {
	if seg := s.endingAt(start.offset); len(text) == 0 && (seg == nil || seg.textDisk == seg.size && seg.indexDisk <= markPosition(seg.marks)) {
		return nil
	}
	seg, err := s.write(text, marks, start)
	if err != nil {
		return err
	}
	defer s.applyLimit()
	return seg.truncate(seg.size+int64(len(text)), seg.marks+int64(len(marks)))
}

// extendDraft adds text to the draft, which ends at offset, and leaves the index alone.
func (s *store) extendDraft(text []byte, offset int64) error {
	seg := &s.segments[len(s.segments)-1]
	if err := s.openFiles(seg.path); err != nil {
		return err
	}
	defer s.applyLimit()
	return writeAt(s.text, text, offset-seg.offset, &seg.textDisk)
}

// write puts text and marks after the final text of the last segment.
func (s *store) write(text []byte, marks []mark, start mark) (*segment, error) {
	if s.endingAt(start.offset) == nil {
		if err := s.startSegment(start); err != nil {
			return nil, err
		}
	}
	seg := &s.segments[len(s.segments)-1]
	if err := s.openFiles(seg.path); err != nil {
		return nil, err
	}
	index, at := make([]byte, 0, markPosition(int64(len(marks)))), markPosition(seg.marks)
	if seg.marks == 0 {
		index, at = append(index, indexHeader...), 0
	}
	for _, m := range marks {
		index = seg.encode(index, m)
	}
	if err := writeAt(s.text, text, seg.size, &seg.textDisk); err != nil {
		return nil, err
	}
	return seg, writeAt(s.index, index, at, &seg.indexDisk)
}

// writeAt writes b and keeps size in step with the file, also if only a part was written.
func writeAt(f *os.File, b []byte, at int64, size *int64) error {
	_, err := f.WriteAt(b, at)
	if err == nil {
		*size = max(*size, at+int64(len(b)))
	} else if info, statErr := f.Stat(); statErr == nil {
		*size = info.Size()
	}
	return err
}

// truncate cuts off what an earlier draft or a failed write left after size bytes and their marks.
func (s *segment) truncate(size, marks int64) error {
	cut := func(suffix string, disk *int64, size int64) error {
		if *disk <= size {
			return nil
		}
		err := os.Truncate(s.path+suffix, size)
		if err == nil {
			*disk = size
		}
		return err
	}
	return errors.Join(cut(indexSuffix, &s.indexDisk, markPosition(marks)), cut(textSuffix, &s.textDisk, size))
}

// startSegment ends the last segment and creates an empty one that begins at start.
func (s *store) startSegment(start mark) error {
	s.closeFiles()
	if n := len(s.segments); n > 0 {
		// An empty segment would pile up with each retry on a full disk.
		if last := &s.segments[n-1]; last.size == 0 && last.remove() {
			s.segments = s.segments[:n-1]
		} else if err := last.truncate(last.size, last.marks); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	seg := segment{path: segmentPath(s.dir, start.offset, start.line), offset: start.offset, line: start.line, micros: start.micros}
	if err := s.openFiles(seg.path); err != nil {
		seg.remove()
		return err
	}
	s.segments = append(s.segments, seg)
	return nil
}

func segmentPath(dir string, offset, line int64) string {
	return filepath.Join(dir, fmt.Sprintf("%s%016x-%016x", filePrefix, offset, line))
}

// startEmptySegment follows a last segment that has text with an empty one, which keeps the log's position on
// disk when all others are dropped. It reports whether it did.
func (s *store) startEmptySegment(next mark) bool {
	n := len(s.segments)
	return n > 0 && s.segments[n-1].size > 0 && s.startSegment(next) == nil
}

func (s *store) openFiles(path string) (err error) {
	if s.text != nil {
		return nil
	}
	s.text, err = os.OpenFile(path+textSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		s.index, err = os.OpenFile(path+indexSuffix, os.O_WRONLY|os.O_CREATE, 0o600)
	}
	if err != nil {
		s.closeFiles()
	}
	return err
}

func (s *store) closeFiles() {
	if s.text != nil {
		s.text.Close()
	}
	if s.index != nil {
		s.index.Close()
	}
	s.text, s.index = nil, nil
}

// releaseFiles leaves the closing of the files to Log.cleanUp.
func (s *store) releaseFiles() {
	if s.text != nil {
		s.released = append(s.released, s.text, s.index)
	}
	s.text, s.index, s.cleanupDue = nil, nil, true
}

func (s *store) applyLimit() {
	if s.limit > 0 {
		s.dropTo(s.limit)
	}
}

// dropTo drops the oldest pictures and segments, but not the last segment, until the rest use at
// most size bytes. It leaves the deleting of their files to Log.cleanUp.
func (s *store) dropTo(size int64) {
	for (len(s.segments) > 1 || len(s.pictures) > 0) && s.keptDisk() > size {
		if s.pictureIsOldest() {
			s.dropPicture()
			continue
		}
		s.dropped += s.segments[0].size
		s.obsolete = append(s.obsolete, s.segments[0])
		s.segments = slices.Delete(s.segments, 0, 1)
	}
	s.cleanupDue = s.cleanupDue || len(s.obsolete) > 0
}

// remove deletes the files and reports whether they are gone.
func (s *segment) remove() bool {
	return removeFile(s.path+indexSuffix) && removeFile(s.path+textSuffix)
}
