package platform

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock/paddock/platform/internal/proc"
)

// Processes lists the tree's live processes, parents first.
func (t *Tree) Processes() (list []Process) {
	t.each(func(m member) {
		line, _ := proc.ReadFile(proc.Path(m.PID, "/cmdline"))
		if len(line) == 0 { // Its main thread has exited, or it is in exec.
			line, _ = proc.ReadFile(proc.Path(m.PID, "/comm"))
		}
		list = append(list, Process{
			PID: m.PID, Parent: m.Parent,
			Argv:      strings.Split(string(bytes.TrimRight(line, "\x00\n")), "\x00"),
			CPU:       time.Duration(m.CPUTicks) * time.Second / ticksPerSecond,
			Memory:    m.resident(),
			Suspended: m.suspended(),
		})
	})
	return list
}

func (m member) resident() int64 { return int64(m.ResidentPages) * int64(os.Getpagesize()) }

// exceeds reports whether the tree uses more memory than limit. Resident sizes
// are cheap to read but count shared pages once per process, so they only
// decide whether to read the proportional ones.
func (t *Tree) exceeds(limit int64) bool {
	var members []member
	var total int64
	t.each(func(m member) { members, total = append(members, m), total+m.resident() })
	if total <= limit {
		return false
	}
	total = 0
	for _, m := range members {
		total += chargedMemory(Process{PID: m.PID, Memory: m.resident()})
	}
	return total > limit
}

// chargedMemory is what a process counts towards a limit: its proportional set size, or its
// resident size if that cannot be read. The kernel walks all its pages to answer.
func chargedMemory(p Process) int64 {
	kb, err := strconv.ParseInt(procField(p.PID, "/smaps_rollup", "Pss:"), 10, 64)
	if err != nil {
		return p.Memory
	}
	return kb << 10
}

func (t *Tree) addresses() (list []netip.AddrPort) {
	sockets := map[string]bool{}
	t.each(func(m member) {
		for _, fd := range proc.Numbers(proc.Path(m.PID, "/fd")) {
			link, _ := os.Readlink(proc.Path(m.PID, "/fd/"+strconv.Itoa(fd)))
			if inode, ok := strings.CutPrefix(link, "socket:["); ok {
				sockets[strings.TrimSuffix(inode, "]")] = true
			}
		}
	})
	if len(sockets) == 0 {
		return nil
	}
	for _, l := range listeners() {
		if sockets[l.inode] {
			list = append(list, netip.AddrPortFrom(l.address, uint16(l.port)))
		}
	}
	return list
}

// Listening reports whether any process listens on the port on loopback. It
// does not connect, which would use up a server that accepts only once.
func Listening(port int) bool {
	return slices.ContainsFunc(listeners(), func(l listener) bool {
		return l.port == port && (l.address.IsLoopback() || l.address.IsUnspecified())
	})
}

type listener struct {
	address netip.Addr
	port    int
	inode   string
}

func listeners() (list []listener) {
	const listenState = "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := proc.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			f := strings.Fields(line)
			if len(f) < 10 || f[3] != listenState {
				continue
			}
			hexAddress, hexPort, _ := strings.Cut(f[1], ":")
			port, _ := strconv.ParseUint(hexPort, 16, 16)
			list = append(list, listener{parseKernelAddress(hexAddress), int(port), f[9]})
		}
	}
	return list
}

// parseKernelAddress reads an address of /proc/net, which is hexadecimal, in little-endian words.
func parseKernelAddress(text string) netip.Addr {
	octets, _ := hex.DecodeString(text)
	for word := range slices.Chunk(octets, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(octets)
	return address.Unmap()
}
