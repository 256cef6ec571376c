package logstore

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

// writeSample leaves a closed log of several segments in dir, and returns its files in order.
func writeSample(t testing.TB, dir string) []string {
	l := openLog(t, dir, Options{MaxBytes: 4000})
	for n := 0; n < 400; n += 20 {
		l.Write(Stream(1+n/20%2), []byte(terminaltest.Numbered(n+1, n+20, "\n")))
	}
	l.print("山川")
	check(l.Close())
	return must(filepath.Glob(filepath.Join(dir, "out-*")))
}

func TestFormat1(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"out-0000000000000064-000000000000000a.txt": "warn\n",
		"out-0000000000000064-000000000000000a.idx": "paddock-log 0001" +
			"\x00\x00\x00\x00" + "\x00\x00\x00\x00" + "\x40\x42\x0f\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00" + "\x55\x1f\x90\xea",
		"record.json": "{}",
	}
	for name, content := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	l := openLog(t, dir, Options{})
	equal(t, "stats", l.Stats(), Stats{Lines: 11, Bytes: 105, Dropped: 100, FirstLine: 11, Disk: 45})
	equal(t, "lines", describe(l.Lines(Pos{}, l.End(), Stderr)), "11:warn\n")
	for line := range l.Lines(Pos{}, l.End(), Both) {
		equal(t, "time", line.Time.Unix(), 1)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "out-other.idx"), []byte("paddock-log 0002"), 0o600))
	if _, err := Open(dir, Options{}); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Fatalf("got %v", err)
	}
}

func TestTornLog(t *testing.T) {
	resize := func(path string, by int64) { check(os.Truncate(path, must(os.Stat(path)).Size()+by)) }
	all := terminaltest.Numbered(1, 400, "\n")
	for name, c := range map[string]struct {
		tear func(index, text string)
		want string
	}{
		"inside a character":    {func(_, text string) { resize(text, -1) }, all + "山"},
		"before the last mark":  {func(_, text string) { resize(text, -10) }, terminaltest.Numbered(1, 399, "\n")},
		"zeros after the text":  {func(_, text string) { resize(text, 40000) }, all + "山川"},
		"inside a mark":         {func(index, _ string) { resize(index, -5) }, all + "山川"},
		"zeros after the marks": {func(index, _ string) { resize(index, 500) }, all + "山川"},
		"inside the header":     {func(index, _ string) { check(os.Truncate(index, 7)) }, all + "山川"},
		"no index":              {func(index, _ string) { check(os.Remove(index)) }, all + "山川"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			files := writeSample(t, dir)
			c.tear(files[len(files)-2], files[len(files)-1])
			l := openLog(t, dir, Options{})
			l.Write(Stderr, []byte("more\n"))
			check(l.Close())
			l = openLog(t, dir, Options{})
			equal(t, "text", l.since(Pos{}, Both), c.want+"more\n")
			equal(t, "lines", l.End().Line, int64(strings.Count(c.want, "\n")+1))
			equal(t, "stream", string(l.Slice(int64(len(c.want)), l.End().Offset, Stderr)), "more\n")
		})
	}
}

func FuzzDamagedLog(f *testing.F) {
	for file := range uint8(8) {
		f.Add(file, uint16(20), []byte("\x00\xff\n\xe5"), file%4 > 1)
	}
	f.Fuzz(func(t *testing.T, file uint8, at uint16, junk []byte, cut bool) {
		dir := t.TempDir()
		files := writeSample(t, dir)
		damaged := must(os.OpenFile(files[len(files)-1-int(file)%len(files)], os.O_WRONLY, 0))
		must(damaged.WriteAt(junk, int64(at%1024)))
		if cut {
			check(damaged.Truncate(int64(at % 1024)))
		}
		check(damaged.Close())
		l, err := Open(dir, Options{})
		if err != nil {
			equal(t, err.Error(), strings.Contains(err.Error(), "upgrade"), true)
			return
		}
		l.print("\nlast\n")
		check(l.Close())
		equal(t, "ends with new output", strings.HasSuffix(l.since(l.TailPos(1, Stdout), Stdout), "last\n"), true)
		for _, s := range []Stream{Both, Stdout, Stderr} {
			text := l.since(Pos{}, s) + describe(l.Grep(regexp.MustCompile("1"), l.LinePos(int64(at)), l.End(), s))
			equal(t, "clean", terminaltest.IsClean(text+l.since(l.TailPos(int64(at), s), s)), true)
		}
	})
}
