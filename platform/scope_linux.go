package platform

import (
	"bytes"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/proc"
)

// ticksPerSecond is USER_HZ, the unit of times in /proc.
const ticksPerSecond = 100

type scopeTag struct {
	value uint64
	since uint64 // The scope began this many clock ticks after boot.
	// lastPID was the latest process id then. It orders the starts within that tick.
	lastPID int
}

// tagREPL makes the REPL's next children inherit the scope's tag.
func (s *Scope) tagREPL() bool {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // It cannot fail with this clock.
	s.tag.since, s.tag.lastPID = uint64(now.Nano())/(1e9/ticksPerSecond), lastPID()
	return proc.SetTag(s.repl, s.tag.value) == nil
}

// loadAverage stays open, so that lastPID costs an eval one system call.
var loadAverage = sync.OnceValues(func() (int, error) { return unix.Open("/proc/loadavg", unix.O_RDONLY|unix.O_CLOEXEC, 0) })

// lastPID returns the id of the process that was started last, or 0 if that is not known.
func lastPID() int {
	fd, err := loadAverage()
	if err != nil {
		return 0
	}
	var line [128]byte
	n, _ := unix.Pread(fd, line[:], 0)
	text := bytes.TrimSpace(line[:max(n, 0)])
	pid, _ := strconv.Atoi(string(text[bytes.LastIndexByte(text, ' ')+1:]))
	return pid
}

func (tag scopeTag) precedes(p proc.Process) bool {
	return p.Start > tag.since || (p.Start == tag.since && p.PID > tag.lastPID)
}

// hasTag judges a process whose parent is not in the scope.
func (s *Scope) hasTag(m member, orphan bool) bool {
	tag, _ := proc.Tag(m.PID)
	if s.tree.tag.owns(tag) {
		return tag == s.tag.value
	}
	// Its limits have been reset, as by su and sudo, so its age has to decide.
	if !s.tag.precedes(m.Process) {
		return false
	}
	return m.Parent == s.repl || (orphan && !s.isOlderLeader(m.Group) && !s.isOlderLeader(m.Session))
}

// isOlderLeader reports whether a process group or session is led by a process that an
// earlier command started, whose orphans are then its own.
func (s *Scope) isOlderLeader(pid int) bool {
	leader, alive := proc.Read(pid)
	return alive && pid != s.repl && pid != s.tree.pid && !s.tag.precedes(leader)
}
