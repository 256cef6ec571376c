package supervisor

import (
	"log"
	"runtime/debug"
)

// panicWarning does not quote the panic, which may hold output with a secret in it.
const panicWarning = "the session was ended by an internal error (a panic); the supervisor's own log has the details"

// A guard confines a panic to the session whose work caused it. It is called with
// the panic's value, while the stack still shows where that came from. Code under
// a guard must release its locks with defer.
type guard func(cause any)

// catch stops a panic and passes it to the guard. It must be deferred directly.
func (g guard) catch() {
	if cause := recover(); cause != nil {
		g(cause)
	}
}

// run calls work, and reports whether it returned without a panic.
func (g guard) run(work func()) (returned bool) {
	defer g.catch()
	work()
	return true
}

// guardFor returns the guard for work that belongs to one life.
func (s *Session) guardFor(l *life) guard {
	return func(cause any) { s.fail(l, cause) }
}

// failCurrent is the guard for work that belongs to whichever life is current.
func (s *Session) failCurrent(cause any) { s.fail(s.lifecycle.currentLife(), cause) }

// fail logs a panic and has l, unless it is nil, end as Lost with a warning. It
// does not wait, because it may be on the output path.
func (s *Session) fail(l *life, cause any) {
	log.Printf("session %s: panic: %v\n%s", s.id, cause, debug.Stack())
	if l == nil {
		return
	}
	s.lifecycle.setWarning(l, panicWarning)
	s.requestStop(l, Lost, shortGrace)
}
