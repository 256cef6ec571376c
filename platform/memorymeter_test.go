package platform

import (
	"testing"
	"time"
)

func TestMemoryMeterReadsOnlyAsOftenAsItCanAfford(t *testing.T) {
	const gib = 1 << 30
	var meter MemoryMeter
	start := time.Now()
	for _, step := range []struct {
		name      string
		at        time.Duration
		processes []Process
		reads     int
		total     int64
	}{
		{"the first look", 0, []Process{{PID: 1, Memory: 4 * gib}, {PID: 2, Memory: 4 * gib}}, 2, 4 * gib},
		{"growth", time.Second, []Process{{PID: 1, Memory: 5 * gib}, {PID: 2, Memory: 4 * gib}}, 0, 5 * gib},
		{"shrinking", 2 * time.Second, []Process{{PID: 1, Memory: 2 * gib}, {PID: 2, Memory: 4 * gib}}, 0, 3 * gib},
		{"a new process", 3 * time.Second, []Process{{PID: 1, Memory: 4 * gib}, {PID: 3, Memory: 2 * gib}}, 1, 3 * gib},
		{"idleness", 15 * time.Second, []Process{{PID: 1, Memory: 4 * gib}, {PID: 2, Memory: 4 * gib}}, 0, 4 * gib},
		{"work", 16 * time.Second, []Process{{PID: 1, Memory: 4 * gib, CPU: time.Second}, {PID: 2, Memory: 4 * gib}}, 2, 4 * gib},
		{"long idleness", time.Minute, []Process{{PID: 1, Memory: 4 * gib, CPU: time.Second}, {PID: 2, Memory: 4 * gib}}, 2, 4 * gib},
		{"no pages", 2 * time.Minute, []Process{{PID: 4}}, 1, 0},
	} {
		reads, total := 0, int64(0)
		meter.correct(step.processes, start.Add(step.at), func(p Process) int64 {
			reads++
			return p.Memory / 2
		})
		for _, p := range step.processes {
			total += p.Memory
		}
		if reads != step.reads || total != step.total {
			t.Errorf("%s: %d reads and %d bytes, want %d and %d", step.name, reads, total, step.reads, step.total)
		}
	}
}
