package adapter

import "context"

// A Lock is a mutex whose waiters can give up.
type Lock chan struct{}

// NewLock returns a Lock that nobody holds.
func NewLock() Lock { return make(Lock, 1) }

// Acquire waits for the lock. If ctx ends first it returns an error, without the lock.
func (l Lock) Acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release gives the lock up.
func (l Lock) Release() { <-l }
