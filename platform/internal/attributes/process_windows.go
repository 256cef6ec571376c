package attributes

import (
	"syscall"
	"unsafe"
)

const normalPriorityClass = 0x20

// Package syscall loads this library from the system's directory alone.
var (
	kernel32               = syscall.NewLazyDLL("kernel32.dll")
	getPriorityClass       = kernel32.NewProc("GetPriorityClass")
	setPriorityClass       = kernel32.NewProc("SetPriorityClass")
	getProcessAffinityMask = kernel32.NewProc("GetProcessAffinityMask")
	setProcessAffinityMask = kernel32.NewProc("SetProcessAffinityMask")
)

// Own returns the attributes of this process.
func Own() Set {
	self, _ := syscall.GetCurrentProcess()
	return read(self)
}

func read(process syscall.Handle) Set {
	set := Set{}
	if class, _, _ := getPriorityClass.Call(uintptr(process)); class != 0 {
		set[PriorityClass] = []int64{int64(class)}
	}
	mask, _ := affinity(process)
	for cpu := range int64(64) {
		if mask&(1<<cpu) != 0 {
			set[CPUs] = append(set[CPUs], cpu)
		}
	}
	return set
}

// affinity returns zeros for a process that spans several processor groups.
func affinity(process syscall.Handle) (own, system uintptr) {
	_, _, _ = getProcessAffinityMask.Call(uintptr(process), uintptr(unsafe.Pointer(&own)), uintptr(unsafe.Pointer(&system)))
	return own, system
}

// Give gives the attributes in want to a process that has not run yet, and returns
// those that then differ from want.
func Give(pid int, want Set) (differences Set, err error) {
	const setInformation = 0x200
	process, err := syscall.OpenProcess(syscall.PROCESS_QUERY_INFORMATION|setInformation, false, uint32(pid))
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.CloseHandle(process) }()
	// Refusals are ignored, because reading shows them.
	for name := range Differences(want, read(process)) {
		switch name {
		case PriorityClass:
			_, _, _ = setPriorityClass.Call(uintptr(process), uintptr(want[name][0]))
		case CPUs:
			var mask uintptr
			for _, cpu := range want[name] {
				mask |= 1 << uint64(cpu)
			}
			_, system := affinity(process)
			_, _, _ = setProcessAffinityMask.Call(uintptr(process), mask&system)
		}
	}
	return Differences(want, read(process)), nil
}

// Shed gives this process the normal priority and all CPUs.
func Shed() {
	self, _ := syscall.GetCurrentProcess()
	_, _, _ = setPriorityClass.Call(uintptr(self), normalPriorityClass)
	if own, system := affinity(self); own != system {
		_, _, _ = setProcessAffinityMask.Call(uintptr(self), system)
	}
}

// Count returns how many numbers an attribute has, or 0 if it has any number but none.
// known is false for a name that this OS does not have.
func Count(name string) (count int, known bool) {
	if name == PriorityClass {
		return 1, true
	}
	return 0, name == CPUs
}
