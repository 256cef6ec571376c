package supervisor

import (
	"sync/atomic"
	"time"
)

// activity notes the traffic on a session's terminal or pipes. It needs no lock.
type activity struct {
	count    atomic.Int64 // rises with every read and write
	lastRead atomic.Int64 // is when the session last printed, in Unix nanoseconds
	lastSent atomic.Int64 // is when it was last given input or a signal
	answers  atomic.Int64 // counts the terminal queries that were answered
}

// touch tells whoever compares two counts that something has happened in between.
func (a *activity) touch() { a.count.Add(1) }

func (a *activity) inputSent() { a.lastSent.Store(time.Now().UnixNano()) }

func (a *activity) outputRead() {
	a.lastRead.Store(time.Now().UnixNano())
	a.touch()
}

// silentSinceInput reports whether nothing has been printed since the last input.
func (a *activity) silentSinceInput() bool { return a.lastRead.Load() < a.lastSent.Load() }

// LastInput is when the session was last given input or a signal.
func (s *Session) LastInput() time.Time { return time.Unix(0, s.activity.lastSent.Load()) }

// LastActive is when the session last started, printed or was given input.
func (s *Session) LastActive() time.Time {
	return time.Unix(0, max(s.activity.lastRead.Load(), s.activity.lastSent.Load(), s.Info().Started.UnixNano()))
}
