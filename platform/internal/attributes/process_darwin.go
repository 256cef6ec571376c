package attributes

import "syscall"

const infinity = uint64(syscall.RLIM_INFINITY)

const processCount = "nproc"

var resources = []resource{
	{"cpu", syscall.RLIMIT_CPU, true},
	{"fsize", syscall.RLIMIT_FSIZE, true},
	{"data", syscall.RLIMIT_DATA, true},
	{"stack", syscall.RLIMIT_STACK, false},
	{"core", syscall.RLIMIT_CORE, false},
	{"as", syscall.RLIMIT_AS, true},
	{"memlock", 6, false},
	{processCount, 7, true},
	{OpenFiles, syscall.RLIMIT_NOFILE, false}, // Go has raised it already.
}

// Of scheduling, macOS lets a process inherit only the nice value, which cannot be shed.

func countOSAttribute(string) (count int, known bool) { return 0, false }

func readOSAttributes(set Set) {
	if nice, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0); err == nil {
		set[Nice] = []int64{int64(int32(nice))}
	}
	capProcessCount(set)
}

// capProcessCount lowers the limit of processes in set to the most that setrlimit will give.
// A user begins with a hard limit above that, which any setrlimit silently lowers for good.
// So Shed costs a daemon that limit, and every session would be said to fall short of it.
func capProcessCount(set Set) {
	name := "kern.maxprocperuid"
	if syscall.Geteuid() == 0 {
		name = "kern.maxproc"
	}
	if most, err := syscall.SysctlUint32(name); err == nil {
		limit := limitOf(set[processCount])
		set[processCount] = limitValues(syscall.Rlimit{Cur: min(limit.Cur, uint64(most)), Max: min(limit.Max, uint64(most))})
	}
}

func setOSAttributes(want Set) { setNice(want) }

func shedOSAttributes() {}
