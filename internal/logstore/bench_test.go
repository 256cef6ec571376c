package logstore

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/terminal/terminaltest"
)

// BenchmarkFileWrite is the baseline for BenchmarkLogWrite. It too keeps at most 256 MiB.
func BenchmarkFileWrite(b *testing.B) {
	f, raw := must(os.Create(filepath.Join(b.TempDir(), "file"))), make([]byte, 64<<10)
	defer f.Close()
	b.SetBytes(int64(len(raw)))
	for at := int64(0); b.Loop(); at += int64(len(raw)) {
		if at == 256<<20 {
			at = 0
			check(f.Truncate(0))
		}
		must(f.WriteAt(raw, at))
	}
}

func BenchmarkLogWrite(b *testing.B) {
	terminaltest.EachOutput(b, func(b *testing.B, raw []byte) {
		l := openLog(b, b.TempDir(), Options{MaxBytes: 256 << 20})
		for b.Loop() {
			l.Write(Stdout, raw)
		}
	})
}

func BenchmarkEval(b *testing.B) {
	l := openLog(b, b.TempDir(), Options{})
	b.ReportAllocs()
	for b.Loop() {
		from := l.Seal()
		l.print("42\r\n")
		l.Slice(from.Offset, l.Seal().Offset, Both)
	}
}

func BenchmarkRead(b *testing.B) {
	for name, megabytes := range map[string]int{"2MB": 2, "250MB": 250} {
		l, raw := openLog(b, b.TempDir(), Options{}), strings.Repeat(terminaltest.SampleLine, 1e6/len(terminaltest.SampleLine))
		for range megabytes {
			l.print(raw)
		}
		check(l.Close())
		b.Run("tail/"+name, func(b *testing.B) {
			for b.Loop() {
				l.since(l.TailPos(100, Both), Both)
			}
		})
		b.Run("page/"+name, func(b *testing.B) {
			for n := l.Stats().Lines / 2; b.Loop(); {
				describe(l.Lines(l.LinePos(n), l.LinePos(n+100), Both))
			}
		})
		for _, pattern := range []string{`panic: \w+`, `(?i)error|warning`} {
			b.Run("grep/"+pattern+"/"+name, func(b *testing.B) {
				b.SetBytes(l.End().Offset)
				for re := regexp.MustCompile(pattern); b.Loop(); {
					describe(l.Grep(re, Pos{}, l.End(), Both))
				}
			})
		}
	}
}
