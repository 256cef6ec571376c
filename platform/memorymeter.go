package platform

import (
	"sync"
	"time"
)

const (
	// restPerGiB is how long a reading is kept for each GiB that is resident. Reading takes
	// time in proportion to that size, so this bounds its share of a core.
	restPerGiB = time.Second
	// idleRest is how much longer a reading is kept while the tree does nothing. Its share
	// of a library still changes as other programs start and end.
	idleRest = 10 * time.Second
)

// A MemoryMeter measures one tree's memory as its limit does. On Linux that divides a shared
// page among the processes that have it, which is too slow to ask at every look. So the meter
// keeps a reading for a while, and follows the resident sizes meanwhile. The zero value is ready.
type MemoryMeter struct {
	mu       sync.Mutex
	taken    time.Time
	totals   treeTotals            // are those at that time
	readings map[int]memoryReading // by pid
}

// treeTotals change when any process of a tree starts, ends, runs or grows.
type treeTotals struct {
	pids     int
	cpu      time.Duration
	resident int64
}

type memoryReading struct{ resident, charged int64 }

// Correct sets the Memory of each process in a result of Tree.Processes to what it counts
// towards the limit, so that their sum is the tree's.
func (m *MemoryMeter) Correct(processes []Process) { m.correct(processes, time.Now(), chargedMemory) }

func (m *MemoryMeter) correct(processes []Process, now time.Time, read func(Process) int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var totals treeTotals
	for _, p := range processes {
		totals = treeTotals{totals.pids + p.PID, totals.cpu + p.CPU, totals.resident + p.Memory}
	}
	rest := time.Duration(totals.resident>>20) * restPerGiB >> 10
	if totals == m.totals {
		rest += idleRest
	}
	if now.Sub(m.taken) >= rest {
		m.taken, m.totals, m.readings = now, totals, map[int]memoryReading{}
	}
	for i, p := range processes {
		reading, known := m.readings[p.PID]
		if !known {
			reading = memoryReading{p.Memory, read(p)}
			m.readings[p.PID] = reading
		}
		processes[i].Memory = reading.scaledTo(p.Memory)
	}
}

// scaledTo takes new pages to be the process's own, and freed ones to have been as shared as the rest.
func (r memoryReading) scaledTo(resident int64) int64 {
	if resident >= r.resident {
		return r.charged + resident - r.resident
	}
	return int64(float64(r.charged) * float64(resident) / float64(r.resident))
}
