package digest

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"testing"
)

// A writer appends a log's nth line to b.
type writer func(b []byte, n int, random *rand.Rand) []byte

func words(b []byte, count int, random *rand.Rand) []byte {
	for range count {
		b = append(b, ' ')
		for bits, size := random.Uint64(), 3+random.IntN(6); size > 0; size-- {
			b, bits = append(b, 'a'+byte(bits%26)), bits/26
		}
	}
	return b
}

func distinctErrors(b []byte, n int, random *rand.Rand) []byte {
	b = strconv.AppendInt(append(b, "src/cart.c:"...), int64(n), 10)
	return words(append(b, ":7: error:"...), 8, random)
}

func fill(d *Digest, write writer, size int) {
	random := rand.New(rand.NewPCG(1, 2))
	var line []byte
	for n := 1; size > 0; n++ {
		line = write(line[:0], n, random)
		d.Add(int64(n), line)
		size -= len(line) + 1
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// BenchmarkLog digests logs of 10 and 100 MB. The times include making up the
// lines. process-MB is all that the process has taken from the system so far.
func BenchmarkLog(b *testing.B) {
	build := fixture(b, "builds/cmake.log")
	logs := []struct {
		name  string
		write writer
	}{
		{"numbers", func(b []byte, n int, _ *rand.Rand) []byte { return strconv.AppendInt(b, int64(n), 10) }},
		{"prose", func(b []byte, _ int, random *rand.Rand) []byte { return words(b, 12, random)[1:] }},
		{"build", func(b []byte, n int, _ *rand.Rand) []byte { return append(b, build[n%len(build)]...) }},
		{"distinct-errors", distinctErrors},
		{"distinct-short-errors", func(b []byte, _ int, random *rand.Rand) []byte { return words(append(b, "error:"...), 2, random) }},
		{"distinct-server-errors", func(b []byte, _ int, random *rand.Rand) []byte {
			return words(append(b, "2026-01-02 15:04:05.000 [worker] ERROR"...), 6, random)
		}},
	}
	for _, log := range logs {
		for _, mb := range []int{10, 100} {
			b.Run(fmt.Sprintf("%s/%dMB", log.name, mb), func(b *testing.B) {
				var lines int64
				for b.Loop() {
					d := newDigest(b)
					fill(d, log.write, mb<<20)
					d.Summary(15)
					lines += d.lines
				}
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(lines), "ns/line")
				b.ReportMetric(float64(stats.Sys)/(1<<20), "process-MB")
			})
		}
	}
}

func BenchmarkFirstDigest(b *testing.B) {
	for b.Loop() {
		newDigest(b)
	}
}
