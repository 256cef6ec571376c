package supervisor

import (
	"slices"
	"strings"
	"sync"

	"github.com/paddock/paddock/internal/logstore"
)

// ProcessLog is where TestMain sends the standard logger. An entry about a session,
// such as an impossible event, fails the test that does not take it.
var ProcessLog logEntries

type logEntries struct {
	mu      sync.Mutex
	entries []string
}

func (l *logEntries) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, string(p))
	return len(p), nil
}

// Take removes and returns the entries that contain text.
func (l *logEntries) Take(text string) (taken string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = slices.DeleteFunc(l.entries, func(entry string) bool {
		found := strings.Contains(entry, text)
		if found {
			taken += entry
		}
		return found
	})
	return taken
}

// StallFiles takes every lock that is held across file I/O, as a stuck disk would.
func (s *Session) StallFiles() (resume func()) {
	locks := []*sync.Mutex{&s.output.opening, &s.journal.queue.writing, &s.journal.mu, &s.sup.audits.writing}
	for _, lock := range locks {
		lock.Lock()
	}
	return sync.OnceFunc(func() {
		for _, lock := range locks {
			lock.Unlock()
		}
	})
}

// BreakScreen makes every later use of the screen panic.
func (s *Session) BreakScreen() { s.output.screen.Store(&screen{}) }

// PanicOnSecretTimer has the timer that releases held-back output panic.
func (s *Session) PanicOnSecretTimer() {
	s.output.secrets.AddValues("hunter2")
	s.output.screenFilter.write = func(Stream, []byte) { panic("broken") }
	s.output.screenFilter.pass(Stdout, []byte("hun"))
}

// PanicOnEchoTimer has the timer that gives up on an echo panic.
func (s *Session) PanicOnEchoTimer() {
	s.output.echo.mu.Lock()
	s.output.echo.write = func([]byte) { panic("broken") }
	s.output.echo.mu.Unlock()
	s.output.echo.expect("typed")
	s.output.echo.swallow([]byte("ty"))
}

// PanicOnLogTimer has the timer that writes the log out panic. The log must be empty.
func (s *Session) PanicOnLogTimer() {
	options := s.logOptions()
	var first sync.Once
	options.Grew = func(int64) { first.Do(func() { panic("broken") }) }
	log, err := logstore.Open(s.dir, options)
	if err != nil {
		panic(err)
	}
	s.output.log.Store(log)
	log.Write(Stdout, []byte("unsaved\n"))
}

// DiskBytes is what the session counts towards Limits.TotalLogBytes.
func (s *Session) DiskBytes() int64 { return s.diskBytes.Load() }

// DropScreen does what happens to an ended session once many others have ended.
func (s *Session) DropScreen() { s.output.dropScreen() }
