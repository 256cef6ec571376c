package logstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	picturePrefix = "picture-"
	lineOpening   = "[image: "
	// maxPictures bounds the number of files, which small pictures would not under the cap.
	maxPictures = 1000
)

// pictureSuffixes gives the suffix of a picture's file for each media type.
var pictureSuffixes = map[string]string{"image/png": ".png", "image/jpeg": ".jpg"}

// A Picture is a file that is kept with a log, in which a line stands for it.
type Picture struct {
	// Path is the file.
	Path string
	// MediaType is "image/png" or "image/jpeg".
	MediaType string
	// Offset is where its line starts in the log.
	Offset int64
	// Bytes is the size of the file.
	Bytes int64
}

// Line returns the line that stands for the picture, without a newline.
func (p Picture) Line() string { return lineOpening + p.Path + "]" }

func pictureName(offset int64, mediaType string) string {
	return picturePrefix + strconv.FormatInt(offset, 10) + pictureSuffixes[mediaType]
}

func parsePictureName(name string) (offset int64, mediaType string, ok bool) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(name, picturePrefix), ".")
	offset, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || offset < 0 {
		return 0, "", false
	}
	for mediaType := range pictureSuffixes {
		if name == pictureName(offset, mediaType) {
			return offset, mediaType, true
		}
	}
	return 0, "", false
}

// AddPicture stores data, and adds its line to the text as a line of its own that nothing
// can edit. It writes the file without the log's lock, so the caller should hold none.
func (l *Log) AddPicture(data []byte, mediaType string) (Picture, error) {
	picture := Picture{MediaType: mediaType, Bytes: int64(len(data))}
	// The newest segment is never dropped, and a picture has to fit beside it.
	if limit := l.store.limit; limit > 0 && picture.Bytes > limit-limit/segmentsPerLimit {
		return Picture{}, fmt.Errorf("its %d bytes do not fit in a log of %d (raise log_mb)", picture.Bytes, limit)
	}
	l.addingPicture.Lock()
	defer l.addingPicture.Unlock()
	l.cleanUp() // A crash may have left a file of the same name.
	for {
		picture.Offset = l.endLine()
		picture.Path = filepath.Join(l.store.dir, pictureName(picture.Offset, mediaType))
		if err := writeNewFile(picture.Path, data); err != nil {
			return Picture{}, err
		}
		if l.addPictureLine(picture) {
			l.Sync() // The next Open keeps only the pictures whose lines it finds.
			return picture, nil
		}
		removeFile(picture.Path) // Other text has taken its place meanwhile.
	}
}

// endLine makes all text final, ends an unfinished line and returns the offset after it.
func (l *Log) endLine() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.insert("")
	return l.end().Offset
}

// addPictureLine reports false if the text no longer ends where the picture belongs.
func (l *Log) addPictureLine(picture Picture) bool {
	l.mu.Lock()
	defer l.unlock()
	if l.end().Offset != picture.Offset {
		return false
	}
	l.insert(picture.Line())
	l.store.addPicture(picture)
	return true
}

func (l *Log) insert(line string) {
	l.change(Stdout, func() { l.cleaner(Stdout).Insert(&l.text, line) })
}

// writeNewFile replaces whatever has that name, and so never writes through a link.
func writeNewFile(path string, data []byte) error {
	removeFile(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = cmp.Or(err, file.Close())
	if err != nil {
		removeFile(path)
	}
	return err
}

// removeFile reports whether the file is gone.
func removeFile(path string) bool {
	err := os.Remove(path)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// Pictures returns the kept pictures whose lines start in [from, to), oldest first.
func (l *Log) Pictures(from, to int64) []Picture {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := l.store.pictures
	kept = kept[:picturesBefore(kept, to)]
	return append([]Picture(nil), kept[picturesBefore(kept, from):]...)
}

// LostPicturesIn counts the lines in text that stand for a picture of this log which is no
// longer kept. Nothing remembers those, so they are known by the form of their lines, which
// a program can imitate: the count is good for a warning, and for nothing else.
func (l *Log) LostPicturesIn(text string) (lost int) {
	if !strings.Contains(text, lineOpening) {
		return 0
	}
	for line := range strings.Lines(text) {
		_, rest, _ := strings.Cut(line, lineOpening+l.store.dir+string(filepath.Separator))
		name, _, closed := strings.Cut(rest, "]")
		if offset, _, ok := parsePictureName(name); closed && ok && len(l.Pictures(offset, offset+1)) == 0 {
			lost++
		}
	}
	return lost
}

func picturesBefore(pictures []Picture, offset int64) int {
	n, _ := slices.BinarySearchFunc(pictures, offset, func(p Picture, offset int64) int { return cmp.Compare(p.Offset, offset) })
	return n
}

func (s *store) addPicture(picture Picture) {
	s.pictures = append(s.pictures, picture)
	s.pictureBytes += picture.Bytes
	for len(s.pictures) > maxPictures {
		s.dropPicture()
	}
	s.applyLimit()
}

// pictureIsOldest reports whether a picture goes before the oldest segment: one whose line
// is in that segment does, and any does if that is the last.
func (s *store) pictureIsOldest() bool {
	return len(s.pictures) > 0 && (len(s.segments) < 2 || s.pictures[0].Offset < s.segments[1].offset)
}

// dropPicture drops the oldest picture, and leaves the deleting of its file to Log.cleanUp.
func (s *store) dropPicture() {
	s.pictureBytes -= s.pictures[0].Bytes
	s.obsoletePictures = append(s.obsoletePictures, s.pictures[0])
	s.pictures = slices.Delete(s.pictures, 0, 1)
	s.cleanupDue = true
}

func pictureBytes(pictures []Picture) (total int64) {
	for _, picture := range pictures {
		total += picture.Bytes
	}
	return total
}

// listPictures returns the pictures among the entries of dir, oldest first.
func listPictures(dir string, entries []fs.DirEntry) (pictures []Picture) {
	for _, entry := range entries {
		offset, mediaType, ok := parsePictureName(entry.Name())
		if !ok {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			pictures = append(pictures, Picture{Path: filepath.Join(dir, entry.Name()), MediaType: mediaType, Offset: offset, Bytes: info.Size()})
		}
	}
	slices.SortFunc(pictures, func(a, b Picture) int { return cmp.Compare(a.Offset, b.Offset) })
	return pictures
}

// adoptPictures takes the pictures that were found with a text that ends at end. A crash
// has lost the lines of those beyond it, so they are deleted with the next flush.
func (s *store) adoptPictures(found []Picture, end int64) {
	n := picturesBefore(found, end)
	s.pictures, s.obsoletePictures = slices.Clip(found[:n]), found[n:]
	s.pictureBytes = pictureBytes(s.pictures)
}
