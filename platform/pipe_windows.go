package platform

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const pipeBytes = 64 << 10

func randomPipeName() string { return `\\.\pipe\paddock-` + rand.Text() }

// pipe returns an overlapped end for us, which has deadlines and holds no
// thread, and an ordinary one for a child. CreatePipe makes only the second kind.
func pipe(ourAccess uint32) (ours *os.File, theirs windows.Handle, err error) {
	theirAccess := map[uint32]uint32{
		windows.PIPE_ACCESS_INBOUND:  windows.GENERIC_WRITE | windows.FILE_READ_ATTRIBUTES,
		windows.PIPE_ACCESS_OUTBOUND: windows.GENERIC_READ | windows.FILE_WRITE_ATTRIBUTES,
		windows.PIPE_ACCESS_DUPLEX:   windows.GENERIC_READ | windows.GENERIC_WRITE,
	}[ourAccess]
	name := windows.StringToUTF16Ptr(randomPipeName())
	// There is one instance, so if we get its other end nobody else has.
	server, err := windows.CreateNamedPipe(name, ourAccess|windows.FILE_FLAG_OVERLAPPED|windows.FILE_FLAG_FIRST_PIPE_INSTANCE,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, 1, pipeBytes, pipeBytes, 0, nil)
	if err != nil {
		return nil, 0, os.NewSyscallError("CreateNamedPipe", err)
	}
	theirs, err = windows.CreateFile(name, theirAccess, 0, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		closeHandles(server)
		return nil, 0, os.NewSyscallError("CreateFile", err)
	}
	return os.NewFile(uintptr(server), "pipe"), theirs, nil
}

// A converter rewrites a stream. Its results are valid until its next call.
type converter interface {
	Feed([]byte) []byte
	Finish() []byte
}

// An outputReader delivers one stream.
type outputReader struct {
	file      *os.File
	stream    Stream
	deliver   func(Stream, []byte)
	convert   converter // It is nil if the bytes pass as they are.
	abandoned atomic.Bool

	draining sync.Mutex
	drained  chan struct{}
	ended    chan struct{}
}

func newOutputReader(file *os.File, stream Stream, spec Spec, convert converter) *outputReader {
	return &outputReader{file: file, stream: stream, deliver: spec.Output, convert: convert, drained: make(chan struct{}), ended: make(chan struct{})}
}

func (r *outputReader) run() {
	defer close(r.ended)
	defer r.file.Close()
	// Idle trees keep a small buffer.
	buffer := make([]byte, 4<<10)
	owed, asked := 0, false
	for !r.abandoned.Load() {
		if asked && owed <= 0 {
			r.drained <- struct{}{}
			asked = false
		}
		n, err := r.file.Read(buffer)
		if data := buffer[:n]; r.convert != nil && n > 0 {
			r.send(r.convert.Feed(data))
		} else {
			r.send(data)
		}
		owed -= n
		if n == len(buffer) && n < pipeBytes {
			buffer = make([]byte, pipeBytes)
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = r.file.SetReadDeadline(time.Time{})
			owed, _ = r.unread()
			asked = true
		} else if err != nil {
			// A write of no bytes also reads as the end of the file.
			if _, open := r.unread(); !open || !errors.Is(err, io.EOF) {
				break
			}
		}
	}
	if r.convert != nil {
		r.send(r.convert.Finish())
	}
}

func (r *outputReader) send(data []byte) {
	if len(data) > 0 && !r.abandoned.Load() {
		r.deliver(r.stream, data)
	}
}

func (r *outputReader) unread() (bytes int, open bool) {
	var n uint32
	if raw, err := r.file.SyscallConn(); err == nil {
		_ = raw.Control(func(handle uintptr) {
			open = succeeded(win32().peekNamedPipe.Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&n)), 0))
		})
	}
	return int(n), open
}

// drain returns when what is in the pipe now has been delivered. An expired
// deadline is how it asks run for that.
func (r *outputReader) drain() {
	r.draining.Lock()
	defer r.draining.Unlock()
	_ = r.file.SetReadDeadline(time.Unix(1, 0))
	select {
	case <-r.drained:
	case <-r.ended:
	}
}

func (r *outputReader) close() {
	r.drain()
	_ = r.file.Close()
	<-r.ended
}
