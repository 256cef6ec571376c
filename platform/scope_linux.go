package platform

import (
	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/proc"
)

// ticksPerSecond is USER_HZ, the unit of times in /proc.
const ticksPerSecond = 100

type scopeTag struct {
	value uint64
	since uint64 // The scope began this many clock ticks after boot.
}

// tagREPL makes the REPL's next children inherit the scope's tag.
func (s *Scope) tagREPL() bool {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // It cannot fail with this clock.
	s.tag.since = uint64(now.Nano()) / (1e9 / ticksPerSecond)
	return proc.SetTag(s.repl, s.tag.value) == nil
}

func (s *Scope) hasTag(m member) bool {
	tag, _ := proc.Tag(m.PID)
	if s.tree.tag.owns(tag) {
		return tag == s.tag.value
	}
	// It has reset its limits, as sudo does.
	return m.Parent == s.repl && m.Start >= s.tag.since
}
