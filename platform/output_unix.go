//go:build unix

package platform

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	chunkBytes = 256 << 10
	// pipeBytes is the most that a pipe holds, short of privilege. A drain stops
	// there, so that a process that never stops printing cannot prolong it.
	pipeBytes = 1 << 20
)

// Readers borrow a buffer only while there is output, so idle trees hold none.
var chunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// An outputReader delivers one stream.
type outputReader struct {
	file      *os.File
	stream    Stream
	deliver   func(Stream, []byte)
	abandoned atomic.Bool

	mu    sync.Mutex // It keeps chunks in order between run and drain.
	grown bool
}

// run delivers output until the stream ends, is closed or is abandoned.
func (r *outputReader) run() {
	raw, err := r.file.SyscallConn()
	if err != nil {
		return
	}
	for ended := false; !ended; {
		if raw.Read(func(fd uintptr) bool {
			var n int
			n, ended = r.step(int(fd))
			return n > 0 || ended
		}) != nil {
			break
		}
	}
	if r.abandoned.Load() {
		_ = r.file.Close()
	}
}

// drain delivers all that can be read now, without waiting for more.
func (r *outputReader) drain() {
	_ = control(r.file, func(fd int) error {
		for total := 0; total <= pipeBytes; {
			n, _ := r.step(fd)
			if n == 0 {
				break
			}
			total += n
		}
		return nil
	})
}

// step delivers what can be read without waiting, up to one chunk.
func (r *outputReader) step(fd int) (total int, ended bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.abandoned.Load() {
		return 0, true
	}
	chunk := chunks.Get().(*[chunkBytes]byte)
	defer chunks.Put(chunk)
	for total < chunkBytes {
		n, err := syscall.Read(fd, chunk[total:])
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if n <= 0 {
			ended = !errors.Is(err, syscall.EAGAIN)
			break
		}
		total += n
		// A terminal gives at most 4 KB a read. Gather a flood into fewer
		// deliveries, but pass a short reply on at once.
		if total < 256 {
			break
		}
	}
	if total >= 64<<10 && !r.grown {
		r.grown = true
		growPipe(fd)
	}
	if total > 0 {
		r.deliver(r.stream, chunk[:total])
	}
	return total, ended
}
