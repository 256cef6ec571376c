package logstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paddock/paddock/internal/terminal"
)

// Size returns the disk use of the log in dir: the Stats.Disk that Open would give.
func Size(dir string) (total int64) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be read has no size.
	segments, _ := listSegments(dir, entries)
	return diskUse(segments) + pictureBytes(listPictures(dir, entries))
}

// listSegments returns the segments among the entries of dir, oldest first, and the name of the newest index.
func listSegments(dir string, entries []fs.DirEntry) (segments []segment, newestIndex string) {
	indexSizes := map[string]int64{} // An index sorts just before its text.
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, filePrefix) {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if stem, ok := strings.CutSuffix(name, indexSuffix); ok {
			indexSizes[stem], newestIndex = info.Size(), name
		}
		stem, isText := strings.CutSuffix(name, textSuffix)
		if offset, line, ok := parseStem(stem); isText && ok {
			segments = append(segments, segment{
				path: filepath.Join(dir, stem), offset: offset, line: line, found: true,
				size: info.Size(), marks: max(indexSizes[stem]-markPosition(0), 0) / markSize,
				micros: info.ModTime().UnixMicro(), textDisk: info.Size(), indexDisk: indexSizes[stem],
			})
		}
	}
	return segments, newestIndex
}

// parseStem returns the offset and line in a segment's file name.
func parseStem(stem string) (offset, line int64, ok bool) {
	first, second, _ := strings.Cut(strings.TrimPrefix(stem, filePrefix), "-")
	o, err1 := strconv.ParseUint(first, 16, 62)
	l, err2 := strconv.ParseUint(second, 16, 62)
	return int64(o), int64(l), err1 == nil && err2 == nil && len(first) == 16 && len(second) == 16 && l <= o
}

// A logEnd is where the text on disk stops.
type logEnd struct {
	offset, line int64
	midLine      bool
}

// load finds the segments and pictures on disk. It changes nothing: damage is cut off by the next write.
func (s *store) load() (end logEnd, err error) {
	entries, err := os.ReadDir(s.dir)
	segments, newestIndex := listSegments(s.dir, entries)
	if err == nil && newestIndex != "" {
		err = checkFormat(filepath.Join(s.dir, newestIndex))
	}
	if err == nil && len(segments) > 0 {
		for i := range len(segments) - 1 {
			seg, next := &segments[i], segments[i+1].offset
			seg.size = min(seg.size, next-seg.offset)
			s.lost += next - seg.end()
		}
		s.segments, s.dropped = segments, segments[0].offset
		end, err = segments[len(segments)-1].findEnd()
	}
	if err != nil {
		return end, fmt.Errorf("cannot open the log in %s: %w", s.dir, err)
	}
	s.adoptPictures(listPictures(s.dir, entries), end.offset)
	return end, nil
}

// checkFormat refuses an index that a later release wrote in a newer format.
func checkFormat(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	header := make([]byte, len(indexHeader))
	n, _ := f.ReadAt(header, 0) // A torn header says nothing.
	if digits, ok := bytes.CutPrefix(header[:n], []byte(indexMagic)); ok {
		if version, err := strconv.Atoi(string(digits)); err == nil && version > format {
			return fmt.Errorf("it has format %d and this version of Paddock reads format %d (upgrade Paddock)", version, format)
		}
	}
	return nil
}

// findEnd leaves out what a crash tore off the segment's end, and counts the lines after its last mark.
func (s *segment) findEnd() (end logEnd, err error) {
	buf := make([]byte, min(s.size, maxBlock))
	for s.size > 0 {
		n := min(s.size, minBlock)
		tail, err := s.readText(buf[:n], s.end()-n)
		if err != nil {
			return end, err
		}
		// A file system may grow a file before the data arrives, which leaves zeros.
		tail = bytes.TrimRight(tail, "\x00")
		tail = tail[:terminal.WholeLen(tail)]
		s.size -= n - int64(len(tail))
		if int64(len(tail)) == n {
			end.midLine = tail[n-1] != '\n'
			break
		}
	}
	last := s.start()
	if index, err := os.Open(s.path + indexSuffix); err == nil {
		last, s.marks = s.search(index, func(mark) bool { return true })
		index.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return end, err
	}
	end.offset, end.line = last.offset, last.line
	for end.offset < s.end() {
		text, err := s.readText(buf[:min(int64(len(buf)), s.end()-end.offset)], end.offset)
		if errors.Is(err, io.EOF) {
			s.size = end.offset - s.offset
		} else if err != nil {
			return end, err
		}
		end.offset, end.line = end.offset+int64(len(text)), end.line+int64(countLines(text))
	}
	return end, nil
}
