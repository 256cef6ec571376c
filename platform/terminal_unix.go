//go:build unix

package platform

import (
	"errors"
	"fmt"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A terminal is a PTY. We hold the slave too, to see its modes and whether
// input is unread; the end of output comes from the keeper, not from EIO.
type terminal struct {
	master, slave *os.File
}

func openTerminal(cols, rows int) (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal (the system may have none left): %w", err)
	}
	// pty's master is blocking: each reader would hold a thread, and Close would
	// not wake it. A non-blocking copy joins Go's poller.
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		_ = slave.Close()
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	_ = unix.SetNonblock(fd, true) // It cannot fail on a new descriptor.
	t := &terminal{os.NewFile(uintptr(fd), "terminal"), slave}
	modes := t.modes()
	modes.Iflag |= unix.IUTF8 // Backspace erases a whole character.
	modes.Iflag &^= unix.IXON // A stray Ctrl-S must not freeze a session.
	if err := errors.Join(unix.IoctlSetTermios(int(slave.Fd()), setTermios, &modes), t.resize(cols, rows)); err != nil {
		_ = t.master.Close()
		_ = slave.Close()
		return nil, fmt.Errorf("cannot set up a terminal: %w", err)
	}
	return t, nil
}

func (t *terminal) resize(cols, rows int) error {
	return control(t.master, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// modes is zero once the terminal is closed, or revoked: macOS does that when
// the program exits, even if it leaves processes.
func (t *terminal) modes() (modes unix.Termios) {
	_ = control(t.slave, func(fd int) error {
		got, err := unix.IoctlGetTermios(fd, getTermios)
		if err == nil {
			modes = *got
		}
		return err
	})
	return modes
}

func (t *terminal) eofKey() byte { return t.modes().Cc[unix.VEOF] }

// Resize sets the terminal's size.
func (t *Tree) Resize(cols, rows int) error {
	if t.terminal == nil {
		return errors.New("it has no terminal")
	}
	return t.terminal.resize(cols, rows)
}

// LineLimit is the longest line that the terminal now passes on whole, or 0 if
// there is no limit. CloseInput after part of a line passes that part on, and
// makes room for more.
func (t *Tree) LineLimit() int {
	if t.terminal == nil || t.terminal.modes().Lflag&unix.ICANON == 0 {
		return 0
	}
	return canonicalLineBytes
}

// Hidden reports whether the terminal reads a line without echo, as for a
// password. It is Input().Hidden, at much less cost.
func (t *Tree) Hidden() bool {
	return t.terminal != nil && t.terminal.modes().Lflag&(unix.ICANON|unix.ECHO) == unix.ICANON
}

// readsSignalKeys reports whether Ctrl-C reaches the program as a byte.
func (t *Tree) readsSignalKeys() bool {
	if t.terminal == nil {
		return false
	}
	modes := t.terminal.modes()
	return modes != unix.Termios{} && modes.Lflag&unix.ISIG == 0
}

// foreground is the process group that has the keyboard.
func (t *Tree) foreground() int {
	group := t.pid
	if t.terminal != nil {
		_ = control(t.terminal.master, func(fd int) (err error) {
			group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
			return err
		})
	}
	return group
}
