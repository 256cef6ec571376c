package supervisor

import (
	"os"
	"sync"
)

// maxRecordBytes is the size at which a record is rewritten without its replaced lines.
const maxRecordBytes = 2 << 20

// A journal writes a session's record. Adding a line touches memory only.
type journal struct {
	path        string
	wholeRecord func() []recordLine // gives all that a rewritten record must hold
	grew        func(delta int64)   // is told of each change in the file's size
	queue       writeQueue[recordLine]

	mu       sync.Mutex // is held during file I/O, and add never takes it
	file     *os.File
	size     int64
	stayOpen bool  // keeps the file open between writes, for a live session
	err      error // comes from the latest write
}

func (j *journal) init(path string, wholeRecord func() []recordLine, grew func(int64)) {
	j.path, j.wholeRecord, j.grew = path, wholeRecord, grew
	j.queue.write, j.queue.replaces = j.write, recordLine.replaces
}

func (j *journal) add(line recordLine) { j.queue.add(line) }

// flush writes the queued lines, and returns the error of the latest write.
func (j *journal) flush() error {
	j.queue.flush()
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}

// keepOpen saves opening the file for each write, until close.
func (j *journal) keepOpen() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stayOpen = true
}

// close writes the queued lines and closes the file. Later lines are still written.
func (j *journal) close() {
	j.queue.flush()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stayOpen = false
	j.closeFileLocked()
}

func (j *journal) write(lines []recordLine) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.size > maxRecordBytes && j.rewriteLocked() {
		j.err = nil
		return // The whole record is at least as new as these lines.
	}
	j.err = j.appendLocked(encodeRecord(lines))
	if !j.stayOpen {
		j.closeFileLocked()
	}
}

func (j *journal) appendLocked(data []byte) error {
	if j.file == nil {
		file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		j.file = file
	}
	n, err := j.file.Write(data)
	j.size += int64(n)
	j.grew(int64(n))
	return err
}

// rewriteLocked replaces the file in one step, and reports whether it could.
func (j *journal) rewriteLocked() bool {
	data := encodeRecord(j.wholeRecord())
	j.closeFileLocked()
	temporary := j.path + ".new"
	rewritten := os.WriteFile(temporary, data, 0o600) == nil && os.Rename(temporary, j.path) == nil
	if rewritten {
		j.grew(int64(len(data)) - j.size)
	}
	j.size = int64(len(data)) // After a failure, this puts off the next try.
	return rewritten
}

func (j *journal) closeFileLocked() {
	if j.file != nil {
		_ = j.file.Close() // Every write has reported its own error.
		j.file = nil
	}
}
