package proc

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The calls and flavours of proc_info, the system call behind libproc, which
// cannot be linked without cgo. They and the offsets below are from sys/proc_info.h.
const (
	callPIDInfo   = 2
	callPIDFDInfo = 3

	flavourListFDs    = 1
	flavourSocketInfo = 3
	flavourTaskInfo   = 4
)

// info returns how many bytes it has put in buffer. Given none, it says how many it needs.
func info(call, pid, flavour, arg int, buffer []byte) int {
	n, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavour), uintptr(arg),
		uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), uintptr(len(buffer)))
	if errno != 0 {
		return 0
	}
	return int(n)
}

// Usage returns the process's resident bytes and CPU time, or zeros for another user's.
func Usage(pid int) (resident int64, cpu time.Duration) {
	task := make([]byte, 96) // This is a struct proc_taskinfo.
	info(callPIDInfo, pid, flavourTaskInfo, 0, task)
	// The times are in Mach's units, which are nanoseconds on Intel only.
	ticks := binary.NativeEndian.Uint64(task[16:]) + binary.NativeEndian.Uint64(task[24:])
	if perSecond, err := unix.SysctlUint64("hw.tbfrequency"); err == nil && perSecond > 0 {
		cpu = time.Duration(float64(ticks) / float64(perSecond) * float64(time.Second))
	}
	return int64(binary.NativeEndian.Uint64(task[8:])), cpu
}

// Listeners returns the addresses of the process's listening TCP sockets.
func Listeners(pid int) (list []netip.AddrPort) {
	const (
		typeSocket, kindTCP, stateListen, flagIPv6 = 2, 2, 1, 2
		// In struct socket_fdinfo.
		size, kind, port, flags, address, state = 792, 256, 268, 288, 312, 344
	)
	fds := make([]byte, info(callPIDInfo, pid, flavourListFDs, 0, nil))
	if len(fds) == 0 {
		return nil
	}
	socket, number := make([]byte, size), binary.NativeEndian.Uint32
	for fd := range slices.Chunk(fds[:info(callPIDInfo, pid, flavourListFDs, 0, fds)], 8) { // Each is a struct proc_fdinfo.
		if number(fd[4:]) != typeSocket || info(callPIDFDInfo, pid, flavourSocketInfo, int(number(fd)), socket) == 0 ||
			number(socket[kind:]) != kindTCP || number(socket[state:]) != stateListen {
			continue
		}
		local := netip.AddrFrom4([4]byte(socket[address+12:]))
		if socket[flags]&flagIPv6 != 0 {
			local = netip.AddrFrom16([16]byte(socket[address:])).Unmap()
		}
		list = append(list, netip.AddrPortFrom(local, binary.BigEndian.Uint16(socket[port:])))
	}
	return list
}
