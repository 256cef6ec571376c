package platform

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Processes lists the tree's live processes, parents first.
func (t *Tree) Processes() (list []Process) {
	all := t.members()
	defer all.close()
	t.mu.RLock()
	suspended := t.suspended.pids()
	t.mu.RUnlock()
	born := map[int]int64{}
	for _, m := range all {
		var cpu time.Duration
		born[m.pid], cpu = m.times()
		list = append(list, Process{
			PID: m.pid, Parent: m.parent(), Argv: m.argv(), CPU: cpu,
			Memory: m.memory(), Suspended: slices.Contains(suspended, m.pid),
		})
	}
	slices.SortStableFunc(list, func(a, b Process) int { return cmp.Compare(born[a.PID], born[b.PID]) })
	return list
}

// An identity names one process for good: a pid alone is reused.
type identity struct {
	pid  int
	born int64
}

func (m member) identity() identity {
	born, _ := m.times()
	return identity{m.pid, born}
}

func (m member) times() (born int64, cpu time.Duration) {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(m.handle, &created, &exited, &kernel, &user)
	ticks := func(t windows.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return ticks(created), time.Duration(ticks(kernel)+ticks(user)) * 100
}

// basicInformation is PROCESS_BASIC_INFORMATION. That of x/sys holds the other
// process's addresses as Go pointers, which the collector would follow.
type basicInformation struct{ _, peb, _, _, _, parent uintptr }

func (m member) basics() (info basicInformation) {
	_ = windows.NtQueryInformationProcess(m.handle, windows.ProcessBasicInformation, unsafe.Pointer(&info), sizeOf(&info), nil)
	return info
}

func (m member) parent() int { return int(m.basics().parent) }

// argv reads the command line from the process's memory, and falls back on the
// name of its file.
func (m member) argv() []string {
	read := func(address uintptr, into unsafe.Pointer, size uintptr) bool {
		return windows.ReadProcessMemory(m.handle, address, (*byte)(into), size, nil) == nil
	}
	var parameters uintptr
	var line struct { // This is a UNICODE_STRING.
		bytes, _ uint16
		address  uintptr
	}
	if read(m.basics().peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters), unsafe.Pointer(&parameters), unsafe.Sizeof(parameters)) &&
		read(parameters+unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CommandLine), unsafe.Pointer(&line), unsafe.Sizeof(line)) {
		text := make([]uint16, line.bytes/2+1)
		if read(line.address, unsafe.Pointer(&text[0]), uintptr(line.bytes)) {
			if argv, _ := windows.DecomposeCommandLine(windows.UTF16ToString(text)); len(argv) > 0 {
				return argv
			}
		}
	}
	return []string{m.image()}
}

// memoryCounters is PROCESS_MEMORY_COUNTERS.
type memoryCounters struct {
	size, _       uint32
	_, workingSet uintptr
	_             [4]uintptr
	committed, _  uintptr
}

// memory returns the smaller of the working set, which counts shared libraries, and the
// commit charge, which counts pages that were never touched.
func (m member) memory() int64 {
	var counters memoryCounters
	counters.size = sizeOf(&counters)
	_, _, _ = win32().getProcessMemoryInfo.Call(uintptr(m.handle), uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	return int64(min(counters.workingSet, counters.committed))
}

// chargedMemory is what a process counts towards a limit, which Process.Memory is already.
func chargedMemory(p Process) int64 { return p.Memory }

// exceeds reports whether the tree uses more memory than limit. A job's own limit
// would fail allocations on the commit charge alone.
func (t *Tree) exceeds(limit int64) bool {
	all := t.members()
	defer all.close()
	for _, m := range all {
		limit -= m.memory()
	}
	return limit < 0
}

func (t *Tree) addresses() (list []netip.AddrPort) {
	t.mu.RLock()
	pids := t.job.pids()
	t.mu.RUnlock()
	for _, l := range listeners() {
		if slices.Contains(pids, l.pid) {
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
	address   netip.Addr
	port, pid int
}

func listeners() (list []listener) {
	const ownerPIDListener = 3
	// The layouts of MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID. Each ends with the pid.
	for _, layout := range []struct{ family, size, address, addressEnd, port int }{
		{windows.AF_INET, 24, 4, 8, 8},
		{windows.AF_INET6, 56, 0, 16, 20},
	} {
		var table []byte
		size, result := uint32(4096), uintptr(windows.ERROR_INSUFFICIENT_BUFFER)
		for windows.Errno(uint32(result)) == windows.ERROR_INSUFFICIENT_BUFFER {
			table = make([]byte, size)
			result, _, _ = win32().getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)),
				0, uintptr(layout.family), ownerPIDListener, 0)
		}
		if uint32(result) != 0 {
			continue
		}
		for row := range slices.Chunk(table[4:][:int(binary.LittleEndian.Uint32(table))*layout.size], layout.size) {
			address, _ := netip.AddrFromSlice(row[layout.address:layout.addressEnd])
			list = append(list, listener{address, int(binary.BigEndian.Uint16(row[layout.port:])), int(binary.LittleEndian.Uint32(row[layout.size-4:]))})
		}
	}
	return list
}
