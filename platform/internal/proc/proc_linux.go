package proc

import (
	"bytes"
	"errors"
	"strconv"
	"syscall"
)

// These numbers are the same on every architecture that Paddock supports.
const (
	sysPidfdSendSignal  = 424
	sysPidfdOpen        = 434
	prSetChildSubreaper = 36
)

// An ID names one process for good: a pid alone is reused.
type ID struct {
	PID   int
	Start uint64 // Start is in clock ticks since boot.
}

// A Process is one reading of /proc/PID/stat.
type Process struct {
	ID
	Parent, Group, Session int
	State                  byte
	Threads                int
	CPUTicks               uint64 // CPUTicks includes those of its reaped children.
	ResidentPages          uint64
}

// Alive is false for a zombie. One whose main thread alone has exited also
// shows state Z, and is alive.
func (p Process) Alive() bool { return (p.State != 'Z' && p.State != 'X') || p.Threads > 1 }

// Path is the process's folder in /proc, followed by rest.
func Path(pid int, rest string) string { return "/proc/" + strconv.Itoa(pid) + rest }

// ReadFile is os.ReadFile without the stat and poller calls, which would
// double the cost of a walk.
func ReadFile(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(fd)
	data := make([]byte, 0, 512)
	for {
		if len(data) == cap(data) {
			data = append(data, 0)[:len(data)]
		}
		n, err := syscall.Read(fd, data[len(data):cap(data)])
		if n <= 0 {
			return data, err
		}
		data = data[:len(data)+n]
	}
}

// Numbers lists the entries of a folder whose names are numbers.
func Numbers(dir string) []int {
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer syscall.Close(fd)
	var numbers []int
	var buf [4096]byte
	for {
		n, _ := syscall.ReadDirent(fd, buf[:])
		if n <= 0 {
			return numbers
		}
		_, _, names := syscall.ParseDirent(buf[:n], -1, nil)
		for _, name := range names {
			if number, err := strconv.Atoi(name); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
}

// Read returns the process that has this pid now.
func Read(pid int) (Process, bool) {
	data, err := ReadFile(Path(pid, "/stat"))
	if err != nil {
		return Process{}, false
	}
	// The name before the last ')' may hold anything.
	fields := bytes.Fields(data[bytes.LastIndexByte(data, ')')+1:])
	if len(fields) < 22 {
		return Process{}, false
	}
	field := func(n int) uint64 { // Fields are numbered as in proc_pid_stat(5).
		v, _ := strconv.ParseUint(string(fields[n-3]), 10, 64)
		return v
	}
	return Process{
		ID:     ID{pid, field(22)},
		Parent: int(field(4)), Group: int(field(5)), Session: int(field(6)),
		State: fields[0][0], Threads: int(field(20)),
		CPUTicks: field(14) + field(15) + field(16) + field(17), ResidentPages: field(24),
	}, true
}

// Signal signals this process and never a later one with the same pid. A
// process that has gone is no error.
func (id ID) Signal(sig syscall.Signal) error {
	fd, _, errno := syscall.RawSyscall(sysPidfdOpen, uintptr(id.PID), 0, 0)
	if errno == 0 {
		defer syscall.Close(int(fd))
	}
	// The descriptor is pinned to a process, so if the pid is still ours now it
	// is the right one. Without pidfds (before Linux 5.3, or under seccomp) a
	// window of microseconds remains.
	if now, ok := Read(id.PID); !ok || now.ID != id {
		return nil
	}
	var err error
	if errno != 0 {
		err = syscall.Kill(id.PID, sig)
	} else if _, _, errno := syscall.Syscall6(sysPidfdSendSignal, fd, uintptr(sig), 0, 0, 0, 0); errno != 0 {
		err = errno
	}
	if errors.Is(err, syscall.ESRCH) {
		return nil
	}
	return err
}

// Adopt makes orphans below this process its children, rather than init's.
func Adopt() error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0); errno != 0 {
		return errno
	}
	return nil
}
