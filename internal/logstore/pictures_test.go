package logstore

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func (l *Log) allPictures() []Picture { return l.Pictures(0, math.MaxInt64) }

func (l *Log) paint(size int) Picture { return must(l.AddPicture(make([]byte, size), "image/png")) }

// checkPictureFiles compares the files with the pictures that are listed, and with the disk use.
func checkPictureFiles(t *testing.T, l *Log, dir string) {
	t.Helper()
	check(l.Close())
	equal(t, "files", len(must(filepath.Glob(filepath.Join(dir, "picture-*")))), len(l.allPictures()))
	equal(t, "disk use", l.Stats().Disk, Size(dir))
	equal(t, "the same after Open", slices.Equal(openLog(t, dir, Options{}).allPictures(), l.allPictures()), true)
}

func TestPictureHasALineThatNothingEdits(t *testing.T) {
	for _, c := range []struct{ name, before, after, want string }{
		{"within a line", "a", "b", "a\n@\nb"},
		{"after a line", "a\r\n", "b", "a\n@\nb"},
		{"a progress bar", "10%\r", "\x1b[A\x1b[2K\r20%", "10%\n@\n20%"},
		{"within a sequence", "a\x1b[3", "1mb", "a\n@\nb"},
		{"on the alternate screen", "\x1b[?1049hhidden", "hidden\x1b[?1049lb", "@\nb"},
		{"a terminal that names rows", "\x1b[20;1Ha", "\x1b[21;1Hb", "a\n@\nb"},
	} {
		l := openLog(t, t.TempDir(), Options{})
		l.Seal()
		l.print(c.before)
		picture := l.paint(1)
		l.print(c.after)
		equal(t, c.name, l.since(Pos{}, Both), strings.Replace(c.want, "@", picture.Line(), 1))
		equal(t, c.name, picture.Offset, int64(strings.Index(c.want, "@")))
	}
}

func TestPicturesGoWithOldText(t *testing.T) {
	const limit = 64 << 10
	var reported atomic.Int64
	dir := t.TempDir()
	l := openLog(t, dir, Options{MaxBytes: limit, Grew: func(delta int64) { reported.Add(delta) }})
	var shown []Picture
	for range 10 {
		shown = append(shown, l.paint(20<<10))
		equal(t, "within the cap", l.Stats().Disk <= limit, true)
	}
	equal(t, "the newest are kept", slices.Equal(l.allPictures(), shown[7:]), true)
	equal(t, "lost", l.LostPicturesIn(l.since(Pos{}, Both)+"[image: /elsewhere/picture-1.png]"), 7)
	checkPictureFiles(t, l, dir)
	equal(t, "reported", reported.Load(), Size(dir))

	_, err := l.AddPicture(make([]byte, limit), "image/png")
	equal(t, "one beyond the cap is refused, and drops none", err != nil && len(l.allPictures()) == 3, true)

	l.print(strings.Repeat("text\n", limit/5))
	checkPictureFiles(t, l, dir)
	equal(t, "pictures after much text", len(l.allPictures()), 0)

	first := l.Stats().FirstLine
	l.paint(20 << 10)
	equal(t, "old text makes room for a picture", l.Stats().FirstLine > first && len(l.allPictures()) == 1, true)
	equal(t, "Shrink frees it", l.Shrink(limit) > 20<<10 && len(l.allPictures()) == 0, true)
	checkPictureFiles(t, l, dir)
}

func TestPicturesAreBoundedInNumberAmidOtherText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	l := openLog(t, dir, Options{})
	var others sync.WaitGroup
	for i := range maxPictures + 5 {
		if i%10 == 0 {
			others.Go(func() { l.print("other") })
		}
		l.paint(1)
	}
	others.Wait()
	equal(t, "pictures", len(l.allPictures()), maxPictures)
	text := l.since(Pos{}, Both)
	for _, picture := range l.allPictures() {
		equal(t, "at its line", strings.HasPrefix(text[picture.Offset-1:], "\n"+picture.Line()+"\n"), true)
	}
	checkPictureFiles(t, l, dir)
}

func TestPictureWhoseLineACrashLostIsDeleted(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"picture-0.png", "picture-3.png"} {
		check(os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o600))
	}
	l := openLog(t, dir, Options{})
	equal(t, "pictures", len(l.allPictures()), 0)
	picture := l.paint(5)
	checkPictureFiles(t, l, dir)
	equal(t, "the new one of that name", len(must(os.ReadFile(picture.Path))), 5)
}
