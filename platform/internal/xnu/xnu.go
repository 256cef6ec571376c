// Package xnu decodes what the kernel of macOS says of a process. It makes no system
// call, so that its tests run on every OS.
//
// The layouts are those of xnu's sys/proc_info.h, sys/proc_info_private.h and
// sys/resource.h, and are the same on amd64 and arm64. Each function takes the whole
// struct, whose size is a constant here.
package xnu

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"time"
)

// The sizes of the kernel's structs.
const (
	IdentityBytes = 56  // struct proc_uniqidentifierinfo
	UsageBytes    = 96  // struct rusage_info_v0
	SocketBytes   = 792 // struct socket_fdinfo
	PipeBytes     = 184 // struct pipe_fdinfo
)

var (
	uint32At = binary.LittleEndian.Uint32
	uint64At = binary.LittleEndian.Uint64
)

// An Identity holds the numbers that the kernel gives a process and its parent. Unlike
// pids, they are not used again. A number that is not known is 0.
type Identity struct {
	// Unique lasts for the life of the process.
	Unique uint64
	// ParentUnique survives the parent's death. From macOS 13, an exec after that makes it launchd's.
	ParentUnique uint64
	// Version changes at each exec.
	Version uint32
	// ParentVersion is the one that the parent had when it forked. It survives both the
	// parent's death and exec, and is reported from macOS 15.4.
	ParentVersion uint32
}

// DecodeIdentity reads a struct proc_uniqidentifierinfo.
func DecodeIdentity(data []byte) Identity {
	return Identity{
		Unique: uint64At(data[16:]), ParentUnique: uint64At(data[24:]),
		Version: uint32At(data[32:]), ParentVersion: uint32At(data[36:]),
	}
}

// DecodeUsage reads a struct rusage_info_v0. The physical footprint is in bytes. Unlike
// the resident size, it includes compressed pages and leaves out clean pages of files.
//
// The kernel counts time in ticks, which are nanoseconds on Intel only. If ticksPerSecond
// is 0, so is cpu.
func DecodeUsage(data []byte, ticksPerSecond uint64) (footprint int64, cpu time.Duration) {
	if ticksPerSecond > 0 {
		ticks := uint64At(data[16:]) + uint64At(data[24:])
		cpu = time.Duration(float64(ticks) / float64(ticksPerSecond) * float64(time.Second))
	}
	return int64(uint64At(data[72:])), cpu
}

// DecodeSockets returns the descriptors of the sockets in an array of struct proc_fdinfo.
func DecodeSockets(data []byte) (descriptors []int) {
	const entryBytes, typeSocket = 8, 2
	for entry := range slices.Chunk(data, entryBytes) {
		if uint32At(entry[4:]) == typeSocket {
			descriptors = append(descriptors, int(uint32At(entry)))
		}
	}
	return descriptors
}

// DecodeListener reads a struct socket_fdinfo, and returns its address if it listens for TCP.
func DecodeListener(data []byte) (address netip.AddrPort, listens bool) {
	const kindAt, portAt, flagsAt, addressAt, stateAt = 256, 268, 288, 312, 344
	const kindTCP, stateListen, flagIPv6 = 2, 1, 2
	if uint32At(data[kindAt:]) != kindTCP || uint32At(data[stateAt:]) != stateListen {
		return netip.AddrPort{}, false
	}
	local := netip.AddrFrom4([4]byte(data[addressAt+12:]))
	if data[flagsAt]&flagIPv6 != 0 {
		local = netip.AddrFrom16([16]byte(data[addressAt:])).Unmap()
	}
	return netip.AddrPortFrom(local, binary.BigEndian.Uint16(data[portAt:])), true
}

// DecodePipe reads a struct pipe_fdinfo, and returns a number that the pipe's two ends
// share while both are open.
func DecodePipe(data []byte) uint64 {
	handle, peerHandle := uint64At(data[160:]), uint64At(data[168:])
	return max(handle, peerHandle)
}

// DecodeArguments reads the answer of the sysctl kern.procargs2, which is of any length:
// argc, the program's path, padding, and then strings that each end in NUL.
func DecodeArguments(data []byte) (argv, env []string) {
	if len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	argc := int(uint32At(data))
	for word := range bytes.SplitSeq(bytes.TrimLeft(rest, "\x00"), []byte{0}) {
		if len(argv) < argc {
			argv = append(argv, string(word))
		} else if len(word) > 0 {
			env = append(env, string(word))
		}
	}
	return argv, env
}
