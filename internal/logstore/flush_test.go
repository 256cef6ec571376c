package logstore

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

// A second Open of the folder sees what a process that was killed would have left.
func TestSyncedTextOutlivesTheProcess(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := must(os.MkdirTemp(parent, ""))
		l := must(Open(dir, Options{Rows: 3, MaxBytes: rapid.SampledFrom([]int64{0, 0, 2000}).Draw(t, "cap")}))
		defer l.Close()
		raw, size := terminaltest.Output().Draw(t, "raw"), terminaltest.PieceSizes(t, 60)
		for len(raw) > 0 {
			n := min(size(), len(raw))
			l.Write(rapid.SampledFrom([]Stream{Stdout, Stdout, Stdout, Stderr}).Draw(t, "stream"), raw[:n])
			raw = raw[n:]
			switch rapid.IntRange(0, 9).Draw(t, "then") {
			case 0:
				continue
			case 1:
				l.Seal()
			case 2:
				l.onFlushTimer()
			}
			l.Sync()
			checkSaved(t, l, dir)
		}
	})
}

func checkSaved(t fataler, l *Log, dir string) {
	// The flush timer must not move segments while the second log finds and reads them.
	l.mu.Lock()
	if l.flushTimer != nil {
		l.flushTimer.Reset(time.Hour)
	}
	l.mu.Unlock()
	saved := must(Open(dir, Options{}))
	equal(t, "lines", saved.End().Line, l.End().Line)
	for _, s := range []Stream{Both, Stdout, Stderr} {
		equal(t, "text", describe(saved.Lines(Pos{}, saved.End(), s)), describe(l.Lines(Pos{}, l.End(), s)))
	}
}

func TestSyncWritesNoMoreThanItMust(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		l := openLog(t, dir, Options{})
		l.Sync()
		equal(t, "files of an empty log", len(must(os.ReadDir(dir))), 0)

		l.print("one\n")
		l.Sync()
		text, indexSize := l.store.text, l.store.segments[0].indexDisk
		time.Sleep(flushDelay / 2)
		l.print("two\n")
		l.Seal()
		l.Sync()
		equal(t, "the file stays open", text != nil && l.store.text == text, true)
		equal(t, "the index after more of one stream", l.store.segments[0].indexDisk, indexSize)
		equal(t, "saved", describe(must(Open(dir, Options{})).Lines(Pos{}, l.End(), Stdout)), "1:one\n2:two\n")

		time.Sleep(time.Minute)
		synctest.Wait()
		equal(t, "the timer closed the file", text.Close() != nil, true)
		l.Sync()
		equal(t, "a Sync with nothing to save opens a file", l.store.text != nil, false)

		for _, line := range []string{"three\n", "four\n"} {
			time.Sleep(time.Minute)
			l.print(line)
			l.Sync()
			saved := must(Open(dir, Options{}))
			var last time.Time
			for line := range saved.Lines(Pos{}, saved.End(), Both) {
				last = line.Time
			}
			equal(t, "age of the line after a pause", time.Since(last), 0)
		}
	})
}

func TestSlowDeletionHoldsUpNoReader(t *testing.T) {
	dir := t.TempDir()
	l := openLog(t, dir, Options{})
	l.print("old\n")
	check(l.Close())

	l.cleanupMu.Lock() // This stands for a deletion that takes long.
	freed := make(chan int64)
	go func() { freed <- l.Shrink(1) }()
	for l.Stats().Dropped == 0 {
		time.Sleep(time.Millisecond)
	}
	equal(t, "dropped text", l.since(Pos{}, Both), "")
	equal(t, "deleted under the lock", Size(dir) == 0, false)
	l.cleanupMu.Unlock()
	equal(t, "freed", <-freed > 0, true)
	equal(t, "left", Size(dir), 0)
}

func BenchmarkSync(b *testing.B) {
	l := openLog(b, b.TempDir(), Options{})
	for b.Loop() {
		l.print(">>> 1 + 1\r\n2\r\n")
		l.Seal()
		l.Sync()
	}
}
