package supervisor

import (
	"net/netip"
	"sync"
	"time"

	"github.com/paddock/paddock/platform"
)

// Usage is what a session's tree uses now.
type Usage struct {
	// CPU is in percent of one core, since the last call or else the start.
	CPU       float64   `json:"cpu_percent"`
	Memory    int64     `json:"memory_bytes"` // as its limit counts it: see platform.MemoryMeter
	Ports     []int     `json:"ports,omitempty"`
	Processes []Process `json:"processes,omitempty"` // parents first
	// Addresses are those to which the Ports are bound, as in platform.Tree.Addresses.
	Addresses []netip.AddrPort `json:"-"`
}

// A Process is one member of a tree.
type Process struct {
	PID       int     `json:"pid"`
	Parent    int     `json:"parent"`
	Command   string  `json:"command"`
	CPU       float64 `json:"cpu_seconds"`
	Memory    int64   `json:"memory_bytes"`
	Suspended bool    `json:"suspended,omitempty"`
}

// minSample is the shortest time over which CPU use means something.
const minSample = 250 * time.Millisecond

// A cpuMeter turns a tree's total CPU time into a rate.
type cpuMeter struct {
	mu      sync.Mutex
	sampled time.Time     // is when the last sample was taken, or else the tree started
	used    time.Duration // is the total at that time
	percent float64
}

// measure returns the percent of one core that was used since the last sample. If
// that is too recent, it returns the last result again.
func (m *cpuMeter) measure(used time.Duration) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if elapsed := time.Since(m.sampled); elapsed >= minSample {
		// The total falls when an orphan ends and takes its time with it.
		m.percent = float64(max(0, used-m.used)*1000/elapsed) / 10
		m.sampled, m.used = time.Now(), used
	}
	return m.percent
}

// Usage measures the tree. Nothing is sampled between calls.
func (s *Session) Usage() (usage Usage) {
	r := s.lifecycle.currentRun()
	if r == nil {
		return usage
	}
	var used time.Duration
	processes := r.tree.Processes()
	r.memory.Correct(processes)
	for _, p := range processes {
		used += p.CPU
		usage.Memory += p.Memory
		usage.Processes = append(usage.Processes, Process{
			PID: p.PID, Parent: p.Parent, Command: clip(s.Conceal(commandLine(s.concealEach(p.Argv)))),
			CPU: p.CPU.Seconds(), Memory: p.Memory, Suspended: p.Suspended,
		})
	}
	usage.Addresses = r.tree.Addresses()
	usage.Ports = platform.PortsOf(usage.Addresses)
	usage.CPU = r.cpu.measure(used)
	return usage
}
