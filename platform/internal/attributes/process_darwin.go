package attributes

import "syscall"

const infinity = uint64(syscall.RLIM_INFINITY)

var resources = []resource{
	{"cpu", syscall.RLIMIT_CPU, true},
	{"fsize", syscall.RLIMIT_FSIZE, true},
	{"data", syscall.RLIMIT_DATA, true},
	{"stack", syscall.RLIMIT_STACK, false},
	{"core", syscall.RLIMIT_CORE, false},
	{"as", syscall.RLIMIT_AS, true},
	{"memlock", 6, false},
	{"nproc", 7, true},
	{OpenFiles, syscall.RLIMIT_NOFILE, false}, // Go has raised it already.
}

// Of scheduling, macOS lets a process inherit only the nice value, which cannot be shed.

func countOSAttribute(string) (count int, known bool) { return 0, false }

func readOSAttributes(set Set) {
	if nice, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0); err == nil {
		set[Nice] = []int64{int64(int32(nice))}
	}
}

func setOSAttributes(want Set) { setNice(want) }

func shedOSAttributes() {}
