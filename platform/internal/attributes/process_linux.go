package attributes

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"syscall"
	"unsafe"
)

const infinity = ^uint64(0)

// These two limits say how far a process may raise its own priority.
var (
	niceLimit     = resource{"nice-limit", 13, false}
	realTimeLimit = resource{"rtprio", 14, false}
)

// resources leaves out RLIMIT_LOCKS, which holds a process's tag (see package proc).
var resources = []resource{
	{"cpu", syscall.RLIMIT_CPU, true},
	{"fsize", syscall.RLIMIT_FSIZE, true},
	{"data", syscall.RLIMIT_DATA, true},
	{"stack", syscall.RLIMIT_STACK, false},
	{"core", syscall.RLIMIT_CORE, false},
	{"rss", 5, false},
	{"nproc", 6, true},
	{OpenFiles, syscall.RLIMIT_NOFILE, false}, // Go has raised it already.
	{"memlock", 8, false},
	{"as", syscall.RLIMIT_AS, true},
	{"sigpending", 11, false},
	{"msgqueue", 12, false},
	niceLimit,
	realTimeLimit,
	{"rttime", 15, true},
}

const (
	ioPriorityOfProcess = 1  // IOPRIO_WHO_PROCESS
	ioClassShift        = 13 // IOPRIO_CLASS_SHIFT
	ioLevelMask         = 1<<ioClassShift - 1
)

// A cpuMask has a bit for each of as many CPUs as Linux can be built for.
type cpuMask [8192 / 64]uint64

func countOSAttribute(name string) (count int, known bool) {
	switch name {
	case Scheduler, IOPriority:
		return 2, true
	case OOMScore, Personality:
		return 1, true
	default:
		return 0, name == CPUs
	}
}

const oomScoreFile = "/proc/self/oom_score_adj"

func readOSAttributes(set Set) {
	readScheduling(set)
	if score, ok := readNumber(oomScoreFile, 10); ok {
		set[OOMScore] = []int64{score}
	}
	if personality, ok := readNumber("/proc/self/personality", 16); ok {
		set[Personality] = []int64{personality}
	}
}

// setOSAttributes acts on the calling thread. It ignores refusals, which reading shows.
func setOSAttributes(want Set) {
	setScheduling(want)
	own := Differences(want, Own())
	if _, differs := own[OOMScore]; differs {
		setOOMScore(want[OOMScore][0])
	}
	if _, differs := own[Personality]; differs {
		_, _, _ = syscall.RawSyscall(syscall.SYS_PERSONALITY, uintptr(want[Personality][0]), 0, 0)
	}
}

func shedOSAttributes() {
	shedScheduling()
	if score, _ := readNumber(oomScoreFile, 10); score > 0 {
		setOOMScore(0)
	}
}

func readNumber(path string, base int) (number int64, ok bool) {
	text, _ := os.ReadFile(path)
	number, err := strconv.ParseInt(string(bytes.TrimSpace(text)), base, 64)
	return number, err == nil
}

// setOOMScore does nothing below the score that a privileged process last gave this one.
func setOOMScore(score int64) { _ = os.WriteFile(oomScoreFile, strconv.AppendInt(nil, score, 10), 0) }

// readScheduling leaves out what the kernel does not tell, as under gVisor.
func readScheduling(set Set) {
	pid := uintptr(syscall.Getpid())
	if priority, err := syscall.Getpriority(syscall.PRIO_PROCESS, int(pid)); err == nil {
		set[Nice] = []int64{int64(20 - priority)} // The system call avoids negative results so.
	}
	if policy, _, errno := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, pid, 0, 0); errno == 0 {
		var priority int32
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_GETPARAM, pid, uintptr(unsafe.Pointer(&priority)), 0)
		set[Scheduler] = []int64{int64(policy), int64(priority)}
	}
	if priority, _, errno := syscall.RawSyscall(syscall.SYS_IOPRIO_GET, ioPriorityOfProcess, pid, 0); errno == 0 {
		class, level := int64(priority>>ioClassShift), int64(priority&ioLevelMask)
		if class == 0 {
			level = 0 // Some kernels report a level without a class, and refuse to set one.
		}
		set[IOPriority] = []int64{class, level}
	}
	var mask cpuMask
	if size, _, errno := syscall.RawSyscall(syscall.SYS_SCHED_GETAFFINITY, pid, unsafe.Sizeof(mask), uintptr(unsafe.Pointer(&mask))); errno == 0 {
		var cpus []int64
		for cpu := range int64(8 * size) {
			if mask[cpu/64]&(1<<(cpu%64)) != 0 {
				cpus = append(cpus, cpu)
			}
		}
		set[CPUs] = cpus
	}
}

// setScheduling acts on the calling thread. It ignores refusals, which reading shows.
func setScheduling(want Set) {
	for _, r := range []resource{niceLimit, realTimeLimit} {
		if _, setAgainLater := want[r.name]; setAgainLater {
			r.raiseSoft()
		}
	}
	setNice(want)
	if values, given := want[Scheduler]; given {
		setScheduler(0, values[0], int32(values[1]))
	}
	// Without a class of its own, a thread's I/O priority follows its nice value.
	if values, given := want[IOPriority]; given && !slices.Equal(values, Own()[IOPriority]) {
		setIOPriority(0, values[0], values[1])
	}
	if cpus, given := want[CPUs]; given {
		var mask cpuMask
		for _, cpu := range cpus {
			if cpu >= 0 && cpu < int64(64*len(mask)) {
				mask[cpu/64] |= 1 << (cpu % 64)
			}
		}
		setAffinity(0, &mask)
	}
}

func setScheduler(thread int, policy int64, priority int32) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETSCHEDULER, uintptr(thread), uintptr(policy), uintptr(unsafe.Pointer(&priority)))
}

func setIOPriority(thread int, class, level int64) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_IOPRIO_SET, ioPriorityOfProcess, uintptr(thread), uintptr(class<<ioClassShift|level))
}

func setAffinity(thread int, mask *cpuMask) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETAFFINITY, uintptr(thread), unsafe.Sizeof(*mask), uintptr(unsafe.Pointer(mask)))
}

// shedScheduling gives every thread all CPUs, and the default policy and I/O priority. A
// thread that starts meanwhile may inherit the old ones, so it goes on until none is new.
func shedScheduling() {
	var all cpuMask
	for i := range all {
		all[i] = ^uint64(0)
	}
	done := map[int]bool{}
	for count := -1; count != len(done); {
		count = len(done)
		entries, _ := os.ReadDir("/proc/self/task")
		for _, entry := range entries {
			thread, _ := strconv.Atoi(entry.Name())
			done[thread] = true
			setAffinity(thread, &all)
			setScheduler(thread, 0, 0)
			setIOPriority(thread, 0, 0)
		}
	}
}
