package logstore

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal"
	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T comparable](t fataler, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %.600q\nwant %.600q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func openLog(t testing.TB, dir string, o Options) *Log {
	l := must(Open(dir, o))
	t.Cleanup(func() { l.Close() })
	return l
}

func (l *Log) print(text string) { l.Write(Stdout, []byte(text)) }

func (l *Log) since(from Pos, s Stream) string {
	return string(must(io.ReadAll(l.Reader(from, l.End(), s))))
}

func describe(lines func(func(Line) bool)) string {
	var b strings.Builder
	for line := range lines {
		fmt.Fprintf(&b, "%d:%s", line.Number, line.Text)
		if !line.Open {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func TestEmptyLogHasNoFiles(t *testing.T) {
	dir := t.TempDir()
	l := openLog(t, dir, Options{})
	l.print("\x1b[0m")
	equal(t, "Seal", l.Seal(), Pos{})
	check(l.Close())
	equal(t, "files", len(must(os.ReadDir(dir))), 0)
	equal(t, "stats", l.Stats(), Stats{FirstLine: 1})
	equal(t, "tail", l.TailPos(5, Stderr), Pos{})
}

func TestSealAndClose(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	l.print("one\n$ \x1b]unfinished")
	equal(t, "last line", l.LastLine(), "$ ")
	equal(t, "final", l.Final(), Pos{})
	sealed := l.Seal()
	equal(t, "end", l.End(), sealed)
	equal(t, "final", l.Final(), sealed)
	equal(t, "last line", l.LastLine(), "")
	l.print("\x1b[5Atwo\x1b[30;1Hthree")
	check(l.Close())
	equal(t, "last line from disk", l.LastLine(), "three")
	l.print("\r four")
	equal(t, "last line from both", l.LastLine(), "three four")
	equal(t, "text", l.since(Pos{}, Both), "one\n$ \ntwo\nthree four")
	equal(t, "slice", string(l.Slice(sealed.Offset, sealed.Offset+3, Both)), "two")
}

func TestSliceKeepsCharactersWhole(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	l.print(strings.Repeat("山", 20000))
	for range 2 {
		equal(t, "short", string(l.Slice(1, 8, Both)), "山")
		equal(t, "inside one", string(l.Slice(1, 2, Both)), "")
		equal(t, "long", string(l.Slice(-5, 59999, Both)), strings.Repeat("山", 19999))
		equal(t, "last line", l.LastLine(), strings.Repeat("山", maxLastLine/3))
		check(l.Close())
	}
}

func TestStreams(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	l.print("out \xe5\x1b")
	l.Write(Stderr, []byte("\rwarn\x1b[3"))
	l.print("[0mone\n\xe5\xb1")
	l.Write(Stderr, []byte("1m\x1b[A\x1b[2King\n"))
	l.print("\xb1")
	for range 2 {
		equal(t, "both", l.since(Pos{}, Both), "out \uFFFDwarnone\ning\n山")
		equal(t, "stdout", describe(l.Lines(Pos{}, l.End(), Stdout)), "1:out \uFFFDone\n3:山")
		equal(t, "stderr", describe(l.Lines(Pos{}, l.End(), Stderr)), "1:warning\n")
		check(l.Close())
	}
}

func TestResume(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	p := l.End()
	for _, step := range [][2]string{
		{"a\nb 1%", "a\nb 1%"},
		{"\rb 50%", "b 50%"},
		{"\rb 50%", ""},
		{" x\b!", " !"},
		{"\nc\n", "\nc\n"},
		{"\x1b[2Ab 99\n\n" + terminaltest.Numbered(1, 99, "\n"), "b 99% !\nc\n" + terminaltest.Numbered(1, 99, "\n")},
		{"gone", "gone"},
		{"\r\x1b[K", ""},
		{"new", "new"},
	} {
		l.print(step[0])
		equal(t, fmt.Sprintf("after %q", step[0]), l.since(l.Resume(p), Both), step[1])
		p = l.End()
		equal(t, "unchanged", l.Resume(p), p)
	}
	for range 2 * maxRewrites {
		l.print("\rxx")
		l.print("\ryy\n")
	}
	equal(t, "a position older than what is remembered", l.Resume(p).Offset, p.Offset-int64(len("new")))
}

// A reader that replaces what it has from Resume on always ends up with the log's text.
func TestResumeMissesNothing(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := must(os.MkdirTemp(root, ""))
		l := must(Open(dir, Options{Rows: 4}))
		raw, size := terminaltest.Output().Draw(t, "raw"), terminaltest.PieceSizes(t, 20)
		text, cleaner := terminal.NewText(4, 0, false), terminal.Cleaner{}
		cleaner.Write(&text, raw)
		cleaner.Finish(&text)
		want, seen, p := string(text.Bytes()), "", Pos{}
		for i := 0; len(raw) > 0; i++ {
			n := min(size(), len(raw))
			l.Write(Stdout, raw[:n])
			raw = raw[n:]
			if len(raw) == 0 {
				check(l.Close())
			} else if i%5 == 0 {
				l.onFlushTimer()
			} else if i%3 == 0 {
				continue
			}
			p = l.Resume(p)
			equal(t, "line", p.Line, int64(strings.Count(seen[:p.Offset], "\n")))
			seen, p = seen[:p.Offset]+l.since(p, Both), l.End()
		}
		equal(t, "followed", seen, want)
		reopened := must(Open(dir, Options{}))
		equal(t, "reopened", reopened.since(Pos{}, Both), want)
		equal(t, "stats", reopened.Stats(), l.Stats())
	})
}

// A model is a log as the plainest thing that could work.
type model struct {
	text    []byte
	streams []Stream
}

func (m *model) lines(from int64, s Stream) (lines []string) {
	number, open := 1+countLines(m.text[:from]), false
	for i := from; i < int64(len(m.text)); i++ {
		if s.includes(m.streams[i]) {
			if !open {
				lines = append(lines, fmt.Sprintf("%d:", number))
			}
			lines[len(lines)-1] += string(m.text[i : i+1])
			open = m.text[i] != '\n'
		}
		if m.text[i] == '\n' {
			number++
		}
	}
	return lines
}

func TestPagingReturnsEveryLineOnce(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		// Time stands still, so no delayed flush drops a segment between two checks.
		rapid.SyncTest(t, func(t *rapid.T) { checkPaging(t, must(os.MkdirTemp(root, ""))) })
	})
}

func checkPaging(t *rapid.T, dir string) {
	m := &model{}
	o := Options{Rows: 3, MaxBytes: rapid.SampledFrom([]int64{0, 2000, 5000}).Draw(t, "cap")}
	l := must(Open(dir, o))
	defer func() { l.Close() }()
	for range rapid.IntRange(1, 60).Draw(t, "writes") {
		s, text := Stream(rapid.IntRange(1, 2).Draw(t, "stream")), rapid.StringMatching(`([ab山]{0,30}\n){0,5}a{0,9}`).Draw(t, "text")
		l.Write(s, []byte(text))
		m.text, m.streams = append(m.text, text...), append(m.streams, slices.Repeat([]Stream{s}, len(text))...)
		switch rapid.IntRange(0, 9).Draw(t, "then") {
		case 8:
			l.onFlushTimer()
		case 9:
			check(l.Close())
			equal(t, "disk", l.Stats().Disk, Size(dir))
			l = must(Open(dir, o))
		}
	}
	stats, page := l.Stats(), rapid.Int64Range(1, 40).Draw(t, "page")
	numbers := regexp.MustCompile(`(?m)^\d+:`)
	var paged string
	for n := stats.FirstLine; n <= stats.Lines; n += page {
		paged += describe(l.Lines(l.LinePos(n), l.LinePos(n+page), Both))
	}
	equal(t, "pages", paged, strings.Join(m.lines(stats.Dropped, Both), ""))
	for _, s := range []Stream{Both, Stdout, Stderr} {
		want := m.lines(stats.Dropped, s)
		equal(t, "text", l.since(Pos{}, s), numbers.ReplaceAllString(strings.Join(want, ""), ""))
		equal(t, "tail", describe(l.Lines(l.TailPos(page, s), l.End(), s)), strings.Join(want[max(len(want)-int(page), 0):], ""))
		paged = ""
		for p, more := (Pos{}), true; more; {
			more = false
			for line := range l.Lines(p, l.End(), s) {
				paged += describe(slices.Values([]Line{line}))
				p, more = line.End, line.Number%page == 0
				if more {
					break
				}
			}
		}
		equal(t, "continued", paged, strings.Join(want, ""))
		re := regexp.MustCompile("aab|山b山")
		want = slices.DeleteFunc(want, func(line string) bool { return !re.MatchString(line) })
		equal(t, "grep", describe(l.Grep(re, Pos{}, l.End(), s)), strings.Join(want, ""))
	}
}

func TestLargeInterleavedLog(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	l.Write(Stderr, []byte("first\nsecond\n"))
	l.print(terminaltest.Numbered(3, 100000, "\r\n"))
	for n := 100001; n <= 106000; n++ {
		l.Write(Stream(1+n%2), fmt.Appendln(nil, n))
	}
	for _, n := range []int64{3, 6000, 65536, 100001, 103333, 106000} {
		equal(t, "line", describe(l.Lines(l.LinePos(n), l.LinePos(n+1), Both)), fmt.Sprintf("%d:%d\n", n, n))
	}
	equal(t, "past the end", l.LinePos(1<<40), l.End())
	tail := describe(l.Lines(l.TailPos(3001, Stderr), l.End(), Stderr))
	equal(t, "tail", strings.HasPrefix(tail, "2:second\n100001:100001\n100003:100003\n") && strings.Count(tail, "\n") == 3001, true)
	equal(t, "grep", describe(l.Grep(regexp.MustCompile(`^7777\d?7$`), Pos{}, l.End(), Stdout)), "77777:77777\n")
	check(iotest.TestReader(l.Reader(l.LinePos(3), l.LinePos(9001), Both), []byte(terminaltest.Numbered(3, 9000, "\n"))))
}

func TestPrefilterChangesNoMatch(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	l.print("an ERROR here\nerror\nwarning: x\n\n\u212Aelvin ſign\nÉCOLE\nabab\nfailed 12\nlast Error")
	for _, pattern := range []string{
		"error", "(?i)error", "(?i)kelvin sign", "(?i)école", "error|warn", "error|^$", "(ab){2}", "(zz)*ab", "z?ab",
		`(?i:FAIL)ed \d+`, `r\nw`, "", "^a.*e$", "(?i)ks", "^error$", "^an", "Error$", "ERROR", "^(error|abab)", `d [0-9][0-9]$`,
	} {
		re := regexp.MustCompile(pattern)
		want := describe(func(yield func(Line) bool) {
			l.Lines(Pos{}, l.End(), Both)(func(line Line) bool { return !re.Match(line.Text) || yield(line) })
		})
		equal(t, pattern, describe(l.Grep(re, Pos{}, l.End(), Both)), want)
	}
}

func TestEndlessLine(t *testing.T) { synctest.Test(t, testEndlessLine) }

func testEndlessLine(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{})
	piece := strings.Repeat("山", 100000)
	for range 20 {
		l.print(piece)
		equal(t, "memory is bounded", cap(l.text.Bytes()) < 1<<20, true)
	}
	l.print("\nnext")
	var got []string
	for line := range l.Lines(Pos{}, l.End(), Both) {
		got = append(got, fmt.Sprint(line.Number, len(line.Text), line.Cut, terminaltest.IsClean(string(line.Text))))
	}
	equal(t, "lines", strings.Join(got, ", "), "1 1048575 4951425 true, 2 4 0 true")
}

func TestTimesAndDelayedFlush(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		l, start := openLog(t, dir, Options{}), time.Now()
		for _, text := range []string{"a\nb", "b\nc\n", "long 1%", "\r\x1b[K2%"} {
			l.print(text)
			time.Sleep(time.Second)
			synctest.Wait()
		}
		equal(t, "an idle log holds files or a timer", l.store.text != nil || len(l.store.released) > 0 || l.flushTimer != nil || l.unsaved, false)
		for _, l := range []*Log{l, openLog(t, dir, Options{})} { // the second is as after a crash
			var got string
			for line := range l.Lines(Pos{}, l.End(), Both) {
				got += fmt.Sprintf("%s@%v ", line.Text, line.Time.Sub(start))
			}
			equal(t, "lines", got, "a@0s bb@0s c@1s 2%@3s ")
		}
	})
}

func TestCapAndShrink(t *testing.T) { synctest.Test(t, testCapAndShrink) }

func testCapAndShrink(t *testing.T) {
	dir := t.TempDir()
	var disk atomic.Int64
	l := openLog(t, dir, Options{MaxBytes: 64 << 10, Grew: func(delta int64) { disk.Add(delta) }})
	l.print(terminaltest.Numbered(1, 1000, "\n"))
	early := l.Reader(Pos{}, l.End(), Both)
	l.print(terminaltest.Numbered(1001, 100000, "\n"))
	check(l.Close())
	s := l.Stats()
	if s.Disk > 64<<10 || s.Disk < 48<<10 || s.Disk != Size(dir) || s.Disk != disk.Load() || s.Lines != 100000 {
		t.Fatalf("%+v, reported %d", s, disk.Load())
	}
	equal(t, "dropped meanwhile", len(must(io.ReadAll(early))), 0)
	equal(t, "kept", l.since(Pos{}, Both), terminaltest.Numbered(int(s.FirstLine), 100000, "\n"))
	equal(t, "resume", l.Resume(Pos{}).Offset, s.Dropped)
	freed := l.Shrink(20000)
	equal(t, "freed enough", freed >= 20000 && freed < 30000 && disk.Load() == s.Disk-freed, true)
	l.print("editable")
	l.Shrink(1 << 30)
	equal(t, "all dropped", describe(openLog(t, dir, Options{}).Lines(Pos{}, l.End(), Both)), "100001:editable")
}

func TestWriteErrors(t *testing.T) { synctest.Test(t, testWriteErrors) }

func testWriteErrors(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "log")
	check(os.Mkdir(dir, 0o700))
	l := openLog(t, dir, Options{})
	l.print(terminaltest.Numbered(1, 100, "\n"))
	check(l.Close())
	check(os.Rename(dir, dir+"-away"))
	l.print(terminaltest.Numbered(101, 400000, "\n"))
	if s := l.Stats(); s.Err == nil || s.Lost == 0 || s.Lines != 400000 || len(l.text.Bytes()) > 2*maxBacklog {
		t.Fatalf("%+v", s)
	}
	equal(t, "recent output", l.since(l.TailPos(50000, Both), Both), terminaltest.Numbered(350001, 400000, "\n"))
	equal(t, "Close fails", l.Close() != nil, true)
	check(os.Rename(dir+"-away", dir))
	l.print("400001\n")
	check(l.Close())
	for _, again := range []*Log{l, openLog(t, dir, Options{})} {
		var kept int64
		for line := range again.Lines(Pos{}, again.End(), Both) {
			equal(t, "line", string(line.Text), strconv.FormatInt(line.Number, 10))
			kept += int64(len(line.Text) + 1)
		}
		equal(t, "kept and lost", kept+again.Stats().Lost, l.Stats().Bytes)
		equal(t, "a line in the gap", again.LinePos(200).Offset, int64(len(terminaltest.Numbered(1, 100, "\n")))+l.Stats().Lost)
	}
}

func TestReadersDuringAFlood(t *testing.T) {
	l := openLog(t, t.TempDir(), Options{MaxBytes: 256 << 10})
	var readers sync.WaitGroup
	var done atomic.Bool
	for range 2 {
		readers.Go(func() {
			for !done.Load() {
				for line := range l.Lines(l.TailPos(30000, Stdout), l.Final(), Both) {
					if string(line.Text) != strconv.FormatInt(line.Number, 10) {
						t.Errorf("line %d is %q", line.Number, line.Text)
						return
					}
				}
			}
		})
	}
	for n := 0; n < 300000; n += 500 {
		l.print(terminaltest.Numbered(n+1, n+500, "\n"))
	}
	done.Store(true)
	readers.Wait()
}
