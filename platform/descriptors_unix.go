//go:build unix

package platform

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/paddock/paddock/platform/internal/keeper"
)

// InheritedFiles returns, by number, the descriptors beyond stderr that a child of this
// process would inherit. Call it once, and before Detach, which hides them. On Windows
// there are none.
func InheritedFiles() map[int]*os.File {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	files := map[int]*os.File{}
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			files[fd] = os.NewFile(uintptr(fd), "/dev/fd/"+name)
		}
	}
	return files
}

// descriptorOf returns a file's number. File.Fd might make the file blocking, and so
// change it for everybody who shares it.
func descriptorOf(file *os.File) (number int, err error) {
	err = control(file, func(fd int) error {
		number = fd
		return nil
	})
	if err != nil {
		return 0, os.ErrClosed
	}
	return number, nil
}

// SendFiles gives copies of open files to the ReceiveFiles that listens in dir.
func SendFiles(ctx context.Context, dir string, files []*os.File) error {
	conn, err := Dial(ctx, dir)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for batch := range slices.Chunk(files, keeper.MaxFiles) {
		numbers := make([]int, len(batch))
		for i, file := range batch {
			numbers[i], err = descriptorOf(file)
			if err != nil {
				return err
			}
		}
		if _, _, err := conn.(*net.UnixConn).WriteMsgUnix([]byte{0}, syscall.UnixRights(numbers...), nil); err != nil {
			return err
		}
	}
	// macOS may drop descriptors that their sender closes before they have been received.
	_, err = io.Copy(io.Discard, conn)
	return err
}

// ReceiveFiles opens a socket in dir, calls listening, and returns the count files that
// one SendFiles of the same user then sends. No child inherits them by accident.
func ReceiveFiles(ctx context.Context, dir string, count int, listening func()) (files []*os.File, err error) {
	listener, err := Listen(dir)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	listening()
	conn, err := listener.Accept()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for len(files) < count && err == nil {
		var batch []*os.File
		batch, err = receiveBatch(conn.(*net.UnixConn))
		files = append(files, batch...)
	}
	if err == nil && len(files) > count {
		err = fmt.Errorf("%d descriptors came in place of %d", len(files), count)
	}
	if err != nil {
		for _, file := range files {
			_ = file.Close()
		}
		return nil, err
	}
	return files, nil
}

// receiveBatch reads one message of SendFiles. It may return files with an error.
func receiveBatch(conn *net.UnixConn) (files []*os.File, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var n, flags int
	var numbers []int
	var receiveErr error
	err = raw.Read(func(fd uintptr) (done bool) {
		syscall.ForkLock.RLock() // No keeper may start before the descriptors are close-on-exec.
		defer syscall.ForkLock.RUnlock()
		n, numbers, flags, receiveErr = keeper.ReceiveWithFiles(int(fd), make([]byte, 1), 0)
		return !errors.Is(receiveErr, syscall.EAGAIN)
	})
	for _, number := range numbers {
		files = append(files, os.NewFile(uintptr(number), "passed"))
	}
	switch {
	case err != nil || receiveErr != nil:
		return files, errors.Join(err, receiveErr)
	case flags&syscall.MSG_CTRUNC != 0:
		return files, syscall.EMFILE
	case n == 0:
		return files, io.ErrUnexpectedEOF
	}
	return files, nil
}

// SameOutput reports whether what is written to two files ends up in one place, where
// its order can be seen.
func SameOutput(a, b *os.File) bool {
	first, _ := a.Stat()
	second, _ := b.Stat()
	if !os.SameFile(first, second) {
		return false
	}
	null, _ := os.Stat(os.DevNull)
	return !os.SameFile(first, null)
}
