package platform

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killedStatus is the status of a killed process, as a Unix shell would give it.
const killedStatus = 128 + 9

// A job is a job object. None of ours lets a process break away.
type job windows.Handle

func newJob() (job, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	return job(handle), os.NewSyscallError("CreateJobObject", err)
}

// newFatalJob returns a job whose processes end when its handle is closed, be it
// by the death of this process.
func newFatalJob() (job, error) {
	j, err := newJob()
	if err != nil {
		return 0, err
	}
	var pin runtime.Pinner // It must be pinned, because x/sys takes the address as a number.
	defer pin.Unpin()
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	pin.Pin(limits)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(windows.Handle(j), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), sizeOf(limits)); err != nil {
		j.close()
		return 0, os.NewSyscallError("SetInformationJobObject", err)
	}
	return j, nil
}

func (j job) close() { closeHandles(windows.Handle(j)) }

func (j job) kill() { _ = windows.TerminateJobObject(windows.Handle(j), killedStatus) }

// add nests j in the jobs that the process is in already.
func (j job) add(process windows.Handle) error {
	return os.NewSyscallError("AssignProcessToJobObject", windows.AssignProcessToJobObject(windows.Handle(j), process))
}

func (j job) holds(process windows.Handle) bool {
	var inside int32
	return j != 0 && succeeded(win32().isProcessInJob.Call(uintptr(process), uintptr(j), uintptr(unsafe.Pointer(&inside)))) && inside != 0
}

// pids includes the processes of nested jobs.
func (j job) pids() (pids []int) {
	var pin runtime.Pinner
	defer pin.Unpin()
	for size := 64; j != 0; size *= 4 {
		// JOBOBJECT_BASIC_PROCESS_ID_LIST: two counts of 32 bits, then the pids.
		list := make([]uint64, 1+size)
		pin.Pin(&list[0])
		err := windows.QueryInformationJobObject(windows.Handle(j), windows.JobObjectBasicProcessIdList,
			uintptr(unsafe.Pointer(&list[0])), uint32(8*len(list)), nil)
		listed := int(list[0] >> 32)
		if errors.Is(err, windows.ERROR_MORE_DATA) || listed == size {
			continue
		}
		for _, pid := range list[1 : 1+listed] {
			pids = append(pids, int(pid))
		}
		break
	}
	return pids
}

const (
	leastAccess  = windows.SYNCHRONIZE | windows.PROCESS_QUERY_LIMITED_INFORMATION
	memberAccess = leastAccess | windows.PROCESS_QUERY_INFORMATION | windows.PROCESS_VM_READ |
		windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME | windows.PROCESS_SET_QUOTA
)

// A member is a process of a tree. While its handle is open, its pid is its own.
type member struct {
	pid    int
	handle windows.Handle // It is 0 if the process cannot be opened.
}

// members opens the job's processes, but for the console hosts that Windows adds
// to a program with a console of its own, and removes after it.
func (j job) members() (list members) {
	for _, pid := range j.pids() {
		m, err := j.member(pid)
		if err == nil && m.hostsConsole() {
			closeHandles(m.handle)
		} else if !errors.Is(err, ErrGone) {
			list = append(list, m)
		}
	}
	return list
}

func (j job) member(pid int) (member, error) {
	handle, err := windows.OpenProcess(memberAccess, false, uint32(pid))
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		handle, err = windows.OpenProcess(leastAccess, false, uint32(pid))
	}
	switch {
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return member{pid: pid}, err
	case err != nil || !j.holds(handle) || (member{handle: handle}).await(0): // Another process may have the pid by now.
		closeHandles(handle)
		return member{}, ErrGone
	}
	return member{pid, handle}, nil
}

func (m member) image() string {
	var name [1024]uint16
	size := uint32(len(name))
	if windows.QueryFullProcessImageName(m.handle, 0, &name[0], &size) != nil {
		return ""
	}
	return windows.UTF16ToString(name[:size])
}

func (m member) hostsConsole() bool {
	return strings.EqualFold(m.image(), systemProgram("conhost.exe"))
}

func systemProgram(name string) string {
	dir, _ := windows.GetSystemDirectory()
	return filepath.Join(dir, name)
}

// await reports whether the process ends within so many milliseconds.
func (m member) await(milliseconds uint32) bool {
	event, err := windows.WaitForSingleObject(m.handle, milliseconds)
	return err == nil && event == windows.WAIT_OBJECT_0
}

// kill ends the process, and waits for that, since Windows only begins it.
func (m member) kill() {
	_ = windows.TerminateProcess(m.handle, killedStatus)
	m.await(uint32(orderTimeout.Milliseconds()))
}

type members []member

func (list members) close() {
	for _, m := range list {
		closeHandles(m.handle)
	}
}

func (list members) pids() (pids []int) {
	for _, m := range list {
		pids = append(pids, m.pid)
	}
	return pids
}
