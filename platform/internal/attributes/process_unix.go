//go:build unix

package attributes

import (
	"sync"
	"syscall"
)

// The range of nice values.
const minNice, maxNice = -20, 20

// Own returns the attributes of this process. Where they belong to threads, they are
// those of its first thread.
func Own() Set {
	set := make(Set, 24)
	set[Umask] = []int64{int64(readUmask())}
	readLimits(set)
	readOSAttributes(set)
	return set
}

// umaskLock keeps one reader of the umask from seeing the stand-in of another.
var umaskLock sync.Mutex

// readUmask has to set the umask in order to read it. A file that another thread
// creates meanwhile is private.
func readUmask() int {
	umaskLock.Lock()
	defer umaskLock.Unlock()
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}

// Assume gives this process the attributes in want, or the nearest that it may have, and
// returns those that then differ from want. It must run on the first thread, which must go
// on to exec.
//
// Resource limits are lowered only by finish, after which the Go runtime may be unable to
// get memory or threads. finish itself needs neither.
func Assume(want Set) (differences Set, finish func()) {
	if mask, given := want[Umask]; given {
		syscall.Umask(int(mask[0]))
	}
	pending := nearestLimits(want)
	setOSAttributes(want)
	got := Own()
	for _, p := range pending {
		got[p.name] = limitValues(p.limit)
	}
	return Differences(want, got), func() {
		for i := range pending {
			_ = syscall.Setrlimit(pending[i].number, &pending[i].limit)
		}
	}
}

// setNice sets the lowest nice value that is allowed, from the one in want upwards.
func setNice(want Set) {
	values, given := want[Nice]
	if !given {
		return
	}
	for nice := min(max(values[0], minNice), maxNice); nice <= maxNice; nice++ {
		if syscall.Setpriority(syscall.PRIO_PROCESS, 0, int(nice)) == nil {
			return
		}
	}
}

// Lend sets those attributes in want that this process can take on without harm and give up
// again, so that a child inherits them: the umask, and a soft limit of open files of at
// least minFiles. If any other differs from its own, it sets nothing and ok is false.
func Lend(want Set, minFiles uint64) (restore func(), ok bool) {
	own := Own()
	mask, files := own[Umask][0], limitOf(own[OpenFiles])
	for name := range Differences(want, own) {
		switch {
		case name == Umask:
			mask = want[name][0]
		case name == OpenFiles && limitOf(want[name]).Max == files.Max:
			files = limitOf(want[name])
		default:
			return nil, false
		}
	}
	openFiles := resource{number: syscall.RLIMIT_NOFILE}
	ownFiles := openFiles.get()
	if files.Cur < minFiles || openFiles.set(files) != nil {
		return nil, false
	}
	ownMask := syscall.Umask(int(mask))
	return func() {
		syscall.Umask(ownMask)
		_ = openFiles.set(ownFiles)
	}, true
}

// Shed frees this process from the inherited attributes that would hinder it, as far as
// anybody may: soft limits, a umask that takes the owner's own rights, and the choice of CPUs.
func Shed() {
	syscall.Umask(readUmask() & 0o077)
	for _, r := range resources {
		if r.bindsOwner {
			r.raiseSoft()
		}
	}
	shedOSAttributes()
}

// Count returns how many numbers an attribute has, or 0 if it has any number but none.
// known is false for a name that this OS does not have.
func Count(name string) (count int, known bool) {
	for _, r := range resources {
		if r.name == name {
			return 2, true
		}
	}
	switch name {
	case Umask, Nice:
		return 1, true
	default:
		return countOSAttribute(name)
	}
}
