package platform

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/proc"
)

// showsSystemCalls reports whether /proc has the syscall files, which gVisor's lacks.
// It is a variable so that tests can hide them.
var showsSystemCalls = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/self/syscall")
	return !os.IsNotExist(err)
})

// Input reports whether the tree waits for input. It asks the kernel which
// system call each foreground thread is blocked in, and on which descriptors.
// Where the kernel does not say, the answer is at most Maybe.
func (t *Tree) Input() Input {
	source, ok := t.inputSource()
	if !ok {
		return Input{}
	}
	if !showsSystemCalls() {
		return t.guessInput()
	}
	found, running := Input{Hidden: t.Hidden()}, false
	group := t.foreground()
	t.each(func(m member) {
		if m.suspended() || (t.terminal != nil && m.Group != group) {
			return
		}
		for _, task := range proc.Numbers(proc.Path(m.PID, "/task")) {
			data, err := proc.ReadFile(proc.Path(m.PID, "/task/"+strconv.Itoa(task)+"/syscall"))
			waiting := Busy
			switch {
			case os.IsPermission(err) && m.State == 'S':
				waiting = Maybe // It is another user's process, such as sudo.
			case bytes.HasPrefix(data, []byte("running")):
				running = running || task == m.PID
			default:
				waiting = source.awaitedBy(m.PID, data)
			}
			if task != m.PID {
				waiting = min(waiting, Maybe) // The main thread may have other work.
			}
			if waiting > Busy && waiting >= found.Waiting {
				found.Waiting, found.PID = waiting, m.PID
			}
		}
	})
	if running || found.Waiting == Busy {
		return Input{}
	}
	return found
}

// guessInput says Maybe if the foreground processes are all asleep.
func (t *Tree) guessInput() Input {
	asleep, running := false, false
	group := t.foreground()
	t.each(func(m member) {
		if t.terminal == nil || m.Group == group {
			asleep, running = asleep || m.State == 'S', running || m.State == 'R'
		}
	})
	if running || !asleep {
		return Input{}
	}
	return Input{Waiting: Maybe, Hidden: t.Hidden()}
}

// An inputSource identifies the terminal or the stdin pipe.
type inputSource struct {
	terminal      bool
	device, inode uint64
}

// inputSource fails if the input is closed or holds something unread.
func (t *Tree) inputSource() (source inputSource, ok bool) {
	file := t.input
	if t.terminal != nil {
		file = t.terminal.slave
	}
	if file == nil || (t.terminal != nil && t.terminal.unread()) {
		return source, false
	}
	var stat unix.Stat_t
	unread := 0
	err := control(file, func(fd int) error {
		if t.terminal == nil {
			unread, _ = unix.IoctlGetInt(fd, unix.TIOCINQ)
		}
		return unix.Fstat(fd, &stat)
	})
	return inputSource{t.terminal != nil, stat.Dev, stat.Ino}, err == nil && unread == 0
}

func (s inputSource) is(pid, fd int) bool {
	var stat syscall.Stat_t
	if syscall.Stat(proc.Path(pid, "/fd/"+strconv.Itoa(fd)), &stat) != nil {
		return false
	}
	devTTY := stat.Mode&syscall.S_IFMT == syscall.S_IFCHR && stat.Rdev == unix.Mkdev(5, 0)
	return (stat.Dev == s.device && stat.Ino == s.inode) || (s.terminal && devTTY)
}

// awaitedBy judges one line of /proc/PID/task/TID/syscall.
func (s inputSource) awaitedBy(pid int, line []byte) Waiting {
	var call [3]uint64 // These are the call's number and its first two arguments.
	fields := bytes.Fields(line)
	if len(fields) < len(call) {
		return Busy
	}
	for i := range call {
		var err error
		call[i], err = strconv.ParseUint(string(fields[i]), 0, 64)
		if err != nil {
			return Busy
		}
	}
	var watched []int
	loop := false
	switch call[0] {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE:
		watched = []int{int(call[1])}
	case sysPoll, unix.SYS_PPOLL:
		watched = polled(peek(pid, call[1], min(call[2], maxWatched)*8))
	case sysSelect, unix.SYS_PSELECT6:
		watched = selected(peek(pid, call[2], (min(call[1], maxWatched)+7)/8))
	case sysEpollWait, unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2:
		watched, loop = epolled(pid, call[1]), true
	}
	for _, fd := range watched {
		if s.is(pid, fd) {
			if loop || len(watched) > 1 {
				return Maybe
			}
			return Blocked
		}
	}
	return Busy
}

const maxWatched = 1024

// peek reads another process's memory, as an ancestor may.
func peek(pid int, address, size uint64) []byte {
	file, err := os.Open(proc.Path(pid, "/mem"))
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, size)
	n, _ := file.ReadAt(data, int64(address))
	return data[:n]
}

func polled(pollfds []byte) (fds []int) {
	for ; len(pollfds) >= 8; pollfds = pollfds[8:] {
		fd := int32(binary.NativeEndian.Uint32(pollfds))
		if fd >= 0 && binary.NativeEndian.Uint16(pollfds[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(fd))
		}
	}
	return fds
}

func selected(set []byte) (fds []int) {
	for fd := range len(set) * 8 {
		if set[fd/8]&(1<<(fd%8)) != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func epolled(pid int, epoll uint64) (fds []int) {
	data, _ := proc.ReadFile(proc.Path(pid, "/fdinfo/"+strconv.FormatUint(epoll, 10)))
	for line := range bytes.Lines(data) {
		if f := bytes.Fields(line); len(f) >= 4 && string(f[0]) == "tfd:" && len(fds) < maxWatched {
			fd, _ := strconv.Atoi(string(f[1]))
			if events, _ := strconv.ParseUint(string(f[3]), 16, 32); events&unix.EPOLLIN != 0 {
				fds = append(fds, fd)
			}
		}
	}
	return fds
}
