//go:build unix

package platform

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stdio is our ends of a tree's terminal or pipes.
type stdio struct {
	terminal *terminal // It is nil on pipes.
	input    *os.File  // It is nil if stdin is empty.
	outputs  []*outputReader
	reading  sync.WaitGroup
}

// childEnds are the descriptors for the program.
type childEnds struct {
	files   []int // These are its stdin, stdout and stderr, and then one for each of numbers.
	numbers []int
	owned   []int // These are closed once the keeper has them.
}

// addFiles adds copies of Spec.Files, which their owner may then close at any time.
func (c *childEnds) addFiles(files map[int]*os.File) error {
	for number, file := range files {
		var duplicate int
		err := control(file, func(fd int) (err error) {
			duplicate, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
			return err
		})
		if errors.Is(err, ErrGone) {
			err = os.ErrClosed
		}
		if err != nil {
			return fmt.Errorf("descriptor %d: %w", number, err)
		}
		c.files, c.owned, c.numbers = append(c.files, duplicate), append(c.owned, duplicate), append(c.numbers, number)
	}
	return nil
}

func (c childEnds) close() {
	for _, fd := range c.owned {
		_ = syscall.Close(fd)
	}
}

func (s *stdio) open(spec Spec) (theirs childEnds, err error) {
	if spec.Cols > 0 {
		s.terminal, err = openTerminal(spec.Cols, spec.Rows)
		if err != nil {
			return theirs, err
		}
		s.input = s.terminal.master
		s.outputs = []*outputReader{{file: s.terminal.master, stream: Stdout, deliver: spec.Output}}
		fd := int(s.terminal.slave.Fd())
		return childEnds{files: []int{fd, fd, fd}}, nil
	}
	theirs.files = make([]int, 3)
	for i := range theirs.files {
		if Stream(i) == Stderr && spec.Merge {
			theirs.files[Stderr] = theirs.files[Stdout]
			break
		}
		var ours *os.File
		if i == 0 && !spec.Stdin {
			theirs.files[i], err = syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		} else {
			ours, theirs.files[i], err = pipe(i == 0)
		}
		if err != nil {
			return theirs, err
		}
		theirs.owned = append(theirs.owned, theirs.files[i])
		if i == 0 {
			s.input = ours
		} else {
			s.outputs = append(s.outputs, &outputReader{file: ours, stream: Stream(i), deliver: spec.Output})
		}
	}
	return theirs, nil
}

// pipe returns a non-blocking end for us and a blocking one for the child.
func pipe(weWrite bool) (ours *os.File, theirs int, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	err = syscall.Pipe(ends[:])
	if err == nil {
		syscall.CloseOnExec(ends[0])
		syscall.CloseOnExec(ends[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, 0, os.NewSyscallError("pipe", err)
	}
	if weWrite {
		slices.Reverse(ends[:])
	}
	_ = syscall.SetNonblock(ends[0], true) // It cannot fail on a new pipe.
	return os.NewFile(uintptr(ends[0]), "pipe"), ends[1], nil
}

func (s *stdio) startReading() {
	for _, r := range s.outputs {
		s.reading.Go(r.run)
	}
}

func (s *stdio) close() {
	for _, r := range s.outputs {
		_ = r.file.Close()
	}
	if s.terminal != nil {
		_ = s.terminal.slave.Close()
	} else if s.input != nil {
		_ = s.input.Close()
	}
	s.reading.Wait()
}

// Write types on the terminal or writes to stdin. It blocks while the program
// does not read, until the tree has gone.
func (t *Tree) Write(p []byte) (int, error) {
	if t.input == nil {
		return 0, errors.New("its stdin is not open")
	}
	n, err := t.input.Write(p)
	if errors.Is(err, os.ErrClosed) || errors.Is(err, syscall.EPIPE) {
		err = errors.New("its stdin is closed")
	}
	return n, err
}

// CloseInput gives the program an end of file. A terminal stays open.
func (t *Tree) CloseInput() error {
	if t.terminal != nil {
		_, err := t.Write([]byte{t.terminal.eofKey()})
		return err
	}
	if t.input != nil {
		_ = t.input.Close() // An error means that it is closed already.
	}
	return nil
}

// CloseOutput stops reading a pipe, so that its writers get SIGPIPE. It does
// not wait, and so may be called from Spec.Output.
func (t *Tree) CloseOutput(stream Stream) {
	for _, r := range t.outputs {
		if r.stream == stream && t.terminal == nil {
			r.abandoned.Store(true)
			_ = r.file.SetReadDeadline(time.Now()) // This wakes the reader, which closes the file.
		}
	}
}

// Sync returns when all that was printed before the call has been delivered.
func (t *Tree) Sync() {
	for _, r := range t.outputs {
		r.drain()
	}
}

// control runs f on the descriptor unless the file is closed. File.Fd would
// race with Close, and make the file blocking.
func control(file *os.File, f func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var inner error
	if raw.Control(func(fd uintptr) { inner = f(int(fd)) }) != nil {
		return ErrGone
	}
	return inner
}
