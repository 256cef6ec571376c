package proc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Values of p_stat.
const (
	stateStopped = 4
	stateZombie  = 5
)

// An ID names one process for good: a pid alone is reused.
type ID struct {
	PID   int
	Start uint64 // Start is in microseconds since 1970.
}

// A Process is one reading of a kinfo_proc.
type Process struct {
	ID
	Parent, Group, Session int
	Ignored                uint32 // Signal n is bit n-1.
	Name                   string
	state                  int8
}

// Alive is false for a zombie.
func (p Process) Alive() bool { return p.state != stateZombie }

// Stopped reports whether a signal has suspended the process.
func (p Process) Stopped() bool { return p.state == stateStopped }

func fromKernel(k *unix.KinfoProc) Process {
	pid, start := int(k.Proc.P_pid), k.Proc.P_starttime
	session, _ := unix.Getsid(pid) // The table's own field is a kernel address, and is blanked.
	return Process{
		ID:     ID{pid, uint64(start.Sec)*1e6 + uint64(start.Usec)},
		Parent: int(k.Eproc.Ppid), Group: int(k.Eproc.Pgid), Session: session,
		Ignored: k.Proc.P_sigignore, Name: unix.ByteSliceToString(k.Proc.P_comm[:]), state: k.Proc.P_stat,
	}
}

// Table is a snapshot of every process.
func Table() ([]Process, error) {
	list, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]Process, len(list))
	for i := range list {
		table[i] = fromKernel(&list[i])
	}
	return table, err
}

// Read returns the process that has this pid now.
func Read(pid int) (Process, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid) // An empty answer is an error.
	if err != nil {
		return Process{}, false
	}
	return fromKernel(k), true
}

// Signal signals this process, unless its pid has passed to another; that can
// still happen in the microseconds after the check. A process that has gone is
// no error.
func (id ID) Signal(sig syscall.Signal) error {
	if now, ok := Read(id.PID); !ok || now.ID != id || !now.Alive() {
		return nil
	}
	if err := syscall.Kill(id.PID, sig); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}

// Arguments returns what the process was started with. Both are empty for
// another user's process, and env is for a program that the system protects.
func Arguments(pid int) (argv, env []string) {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	// argc, the program's path, padding, and then the strings.
	_, rest, _ := bytes.Cut(data[4:], []byte{0})
	var words []string
	for word := range bytes.SplitSeq(bytes.TrimLeft(rest, "\x00"), []byte{0}) {
		words = append(words, string(word))
	}
	argc := min(int(binary.NativeEndian.Uint32(data)), len(words))
	return words[:argc], words[argc:]
}

// Tagged reports whether the process was started with one of the tags in its environment.
func Tagged(pid int, tags ...uint64) bool {
	_, env := Arguments(pid)
	return slices.ContainsFunc(tags, func(tag uint64) bool { return slices.Contains(env, TagVariable(tag)) })
}
