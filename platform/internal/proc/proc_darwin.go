package proc

import (
	"errors"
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
