package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paddock/paddock/platform"
)

const (
	// maxQueued bounds the input that a program has not taken yet.
	maxQueued = 16 << 20
	// alwaysFits is the length of line that every terminal takes: POSIX's least MAX_CANON.
	alwaysFits = 255
	// A line that is too long for the terminal waits up to readerPatience for a
	// reader, and looks for one every readerPoll.
	readerPatience = time.Second
	readerPoll     = 5 * time.Millisecond
	// editingKeys are Ctrl-C, Ctrl-D, Ctrl-U and Escape, after which the length of the
	// terminal's line is not known.
	editingKeys = "\x03\x04\x15\x1b"
)

// An inputQueue keeps a tree's input in order without making anyone wait for a
// program that does not read. It has a goroutine only while it holds something.
type inputQueue struct {
	tree     *platform.Tree
	activity *activity
	// ended is set once an end of file is queued or a write has failed. A pipe then takes no more.
	ended atomic.Bool

	mu     sync.Mutex
	items  []inputItem // begins with the one that is being written
	queued int         // counts the bytes in items
	column int         // counts the bytes that the terminal holds of an unfinished line
}

type inputItem struct {
	data []byte
	eof  bool // makes an end of file follow the data
	// answer marks the terminal's reply to a query. It does not count as input,
	// because it answers no question that the program has put to a person.
	answer bool
	done   chan error
}

// add queues a copy of item. The channel gets the result of writing it.
func (q *inputQueue) add(item inputItem) (<-chan error, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) > 0 && q.queued+len(item.data) > maxQueued {
		return nil, fmt.Errorf("nothing was sent: the program has yet to read %d bytes of earlier input", q.queued)
	}
	item.data, item.done = bytes.Clone(item.data), make(chan error, 1)
	q.items = append(q.items, item)
	q.queued += len(item.data)
	if item.eof {
		q.ended.Store(true)
	}
	q.activity.touch()
	if len(q.items) == 1 {
		go q.drain(item, q.column)
	}
	return item.done, nil
}

// drain writes item, which is the first, and then the others until none is left.
func (q *inputQueue) drain(item inputItem, column int) {
	for more := true; more; {
		if !item.answer {
			q.activity.inputSent()
		}
		var err error
		column, err = q.write(item.data, column)
		if item.eof && err == nil {
			column, err = 0, q.writeEOF(column)
		}
		q.activity.touch()
		item, more = q.advance(column, err)
	}
}

// advance reports the result of the first item, and returns the next if there is one.
func (q *inputQueue) advance(column int, result error) (next inputItem, more bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	written := q.items[0]
	q.items[0] = inputItem{} // This lets its data be collected.
	q.items = q.items[1:]
	q.queued -= len(written.data)
	q.column = column
	if result != nil {
		q.ended.Store(true)
	}
	written.done <- result
	if len(q.items) == 0 {
		return inputItem{}, false
	}
	return q.items[0], true
}

func (q *inputQueue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items) == 0
}

// write sends p to a terminal that holds column bytes of a line, and returns how
// many it holds then. A line that is too long goes in parts, each ended by the
// end-of-file key, which in the middle of a line hands it over and adds nothing.
func (q *inputQueue) write(p []byte, column int) (int, error) {
	var err error
	for len(p) > 0 && err == nil {
		limit := q.tree.LineLimit()
		if limit == 0 {
			_, err = q.tree.Write(p)
			return 0, err
		}
		line, rest, ended := cutLine(p)
		if room := max(0, limit-1-column); len(line) > room {
			_, err = q.tree.Write(line[:room])
			if err == nil {
				err = q.tree.CloseInput()
			}
			p, column = p[room:], 0
			continue
		}
		// The lines that fit go in one write: a program that ends after the first
		// would otherwise make the next write fail, as it does for the LF of a CRLF.
		for ended && len(rest) > 0 {
			next, after, nextEnded := cutLine(rest)
			if len(next) >= limit {
				break
			}
			line, rest, ended, column = next, after, nextEnded, 0
		}
		_, err = q.tree.Write(p[:len(p)-len(rest)])
		p, column = rest, column+len(line)
		if ended || bytes.ContainsAny(line, editingKeys) {
			column = 0
		}
	}
	return column, err
}

func (q *inputQueue) writeEOF(column int) error {
	var err error
	if column > 0 {
		err = q.tree.CloseInput() // The first only hands over the unfinished line.
	}
	return errors.Join(err, q.tree.CloseInput())
}

// checkLines refuses a line that the terminal would cut. One that is being read
// can be passed on in parts. One that is typed ahead cannot, because the program
// may change the terminal's mode first and then see the keys between the parts.
func (q *inputQueue) checkLines(p []byte) error {
	q.mu.Lock()
	column := q.column
	q.mu.Unlock()
	longest := longestLine(p, column)
	if longest <= alwaysFits {
		return nil
	}
	for deadline := time.Now().Add(readerPatience); ; time.Sleep(readerPoll) {
		limit := q.tree.LineLimit()
		if limit == 0 || longest < limit || q.tree.Input().Waiting != platform.Busy {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("nothing was sent: the terminal would cut a line of %d bytes at %d, because the program is not reading; send it when the state is input", longest, limit)
		}
	}
}

// longestLine measures the lines of p, the first of which continues column bytes.
func longestLine(p []byte, column int) (longest int) {
	for len(p) > 0 {
		line, rest, _ := cutLine(p)
		longest = max(longest, column+len(line))
		p, column = rest, 0
	}
	return longest
}

// cutLine splits at the first CR or LF, both of which end a terminal's line.
func cutLine(p []byte) (line, rest []byte, ended bool) {
	if i := bytes.IndexAny(p, "\r\n"); i >= 0 {
		return p[:i], p[i+1:], true
	}
	return p, nil, false
}
