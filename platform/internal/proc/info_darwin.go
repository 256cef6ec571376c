package proc

import (
	"net/netip"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/xnu"
)

// The calls of proc_info, the system call behind libproc, which cannot be linked
// without cgo. Each is followed by its flavours.
const (
	callPIDInfo     = 2
	flavourListFDs  = 1
	flavourIdentity = 17

	callPIDFDInfo = 3
	flavourSocket = 3
	flavourPipe   = 6

	callPIDUsage   = 9
	flavourUsageV0 = 0
)

// info fills buffer, and leaves it as it is if it fails. For a list, n is how many bytes
// it has put there or, given no buffer, how many it needs.
func info(call, pid, flavour, arg int, buffer []byte) (n int, ok bool) {
	result, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavour), uintptr(arg),
		uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return 0, false
	}
	return int(result), true
}

// Identify returns the identity of the process that has this pid now, even if it is a
// zombie or another user's. It is zero if there is none.
func Identify(pid int) xnu.Identity {
	const includeZombies = 1
	data := make([]byte, xnu.IdentityBytes)
	info(callPIDInfo, pid, flavourIdentity, includeZombies, data)
	return xnu.DecodeIdentity(data)
}

// Usage returns the process's physical footprint in bytes and its CPU time, or zeros for another user's.
func Usage(pid int) (footprint int64, cpu time.Duration) {
	data := make([]byte, xnu.UsageBytes)
	info(callPIDUsage, pid, flavourUsageV0, 0, data)
	ticksPerSecond, _ := unix.SysctlUint64("hw.tbfrequency")
	return xnu.DecodeUsage(data, ticksPerSecond)
}

// Listeners returns the addresses of the process's listening TCP sockets.
func Listeners(pid int) (list []netip.AddrPort) {
	size, _ := info(callPIDInfo, pid, flavourListFDs, 0, nil)
	if size == 0 {
		return nil
	}
	descriptors := make([]byte, size)
	size, _ = info(callPIDInfo, pid, flavourListFDs, 0, descriptors)
	socket := make([]byte, xnu.SocketBytes)
	for _, fd := range xnu.DecodeSockets(descriptors[:size]) {
		if _, ok := info(callPIDFDInfo, pid, flavourSocket, fd, socket); !ok {
			continue
		}
		if address, listens := xnu.DecodeListener(socket); listens {
			list = append(list, address)
		}
	}
	return list
}

// Pipe returns a number that both ends of the pipe under a descriptor share, or 0 if that is no pipe.
func Pipe(pid, descriptor int) uint64 {
	data := make([]byte, xnu.PipeBytes)
	info(callPIDFDInfo, pid, flavourPipe, descriptor, data)
	return xnu.DecodePipe(data)
}

// Arguments returns what the process was started with. It fails for another user's process,
// and for one that is halfway through exec or exit. env is empty for a program that the system protects.
func Arguments(pid int) (argv, env []string, err error) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	argv, env = xnu.DecodeArguments(data)
	return argv, env, err
}
