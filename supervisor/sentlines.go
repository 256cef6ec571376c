package supervisor

import (
	"sync"

	"github.com/paddock/paddock/internal/logstore"
)

// maxSentBytes bounds the sentLines of a session.
const maxSentBytes = 64 << 10

// sentLines are the latest lines that people have sent on pipes. Nothing echoes them into
// the log, so a screen that is made from the log gets them from here.
type sentLines struct {
	mu    sync.Mutex
	lines []insertion
	size  int
}

func (s *sentLines) add(at int64, echo []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, insertion{at: at, text: echo})
	s.size += len(echo)
	for s.size > maxSentBytes {
		s.size -= len(s.lines[0].text)
		s.lines[0], s.lines = insertion{}, s.lines[1:]
	}
}

// appendWithLog appends a part of the log for a screen, with the lines at their places.
func (s *sentLines) appendWithLog(shown []byte, log *logstore.Log, from, end int64) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range s.lines {
		if line.at >= from && line.at <= end {
			shown = append(append(shown, withReturns(log.Slice(from, line.at, Both))...), line.text...)
			from = line.at
		}
	}
	return append(shown, withReturns(log.Slice(from, end, Both))...)
}

// sendShown calls send, and if that succeeds puts echo on the screen. The screen is
// held meanwhile, so that the program's answer cannot come before the echo.
func (s *Session) sendShown(echo string, send func() error) error {
	log, err := s.Log()
	if err != nil {
		return err
	}
	o := &s.output
	screen := o.openScreen(log, false)
	at := o.holdScreen(log)
	defer o.releaseScreen()
	if err := send(); err != nil {
		return err
	}
	shown := []byte(s.Conceal(echo))
	o.sent.add(at.Offset, shown)
	screen.Write(shown)
	return nil
}
