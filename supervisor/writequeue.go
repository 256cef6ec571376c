package supervisor

import (
	"sync"
	"time"
)

// writeDelay is the longest that a queued item waits for somebody to flush it.
const writeDelay = 25 * time.Millisecond

// A writeQueue lets the output path hand over items for a file without waiting for
// that file. They are written in order, by the next flush or else by a timer.
type writeQueue[T any] struct {
	// write gets the items that have gathered, one batch at a time.
	write func([]T)
	// replaces, if set, reports whether an item makes the one before it needless.
	replaces func(item, previous T) bool

	writing sync.Mutex // is held during write, and add never takes it

	mu       sync.Mutex
	pending  []T
	timerSet bool
}

// add queues an item. It touches memory only.
func (q *writeQueue[T]) add(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if last := len(q.pending) - 1; last >= 0 && q.replaces != nil && q.replaces(item, q.pending[last]) {
		q.pending[last] = item
	} else {
		q.pending = append(q.pending, item)
	}
	// Setting a timer can wake a thread, so flush leaves it running for later items.
	if !q.timerSet {
		q.timerSet = true
		time.AfterFunc(writeDelay, q.timerFired)
	}
}

func (q *writeQueue[T]) timerFired() {
	q.mu.Lock()
	q.timerSet = false
	q.mu.Unlock()
	q.flush()
}

// flush returns when every item that was added before the call has been written.
func (q *writeQueue[T]) flush() {
	q.writing.Lock()
	defer q.writing.Unlock()
	q.mu.Lock()
	batch := q.pending
	q.pending = nil
	q.mu.Unlock()
	if len(batch) > 0 {
		q.write(batch)
	}
}
