package supervisor

import (
	"bytes"
	"sync"

	"github.com/paddock/paddock/internal/conceal"
)

// A secretLine is a secret that is being typed. It belongs to the session, because
// its keys may come from several calls, viewers or reloads of a page.
type secretLine struct {
	mu   sync.Mutex
	keys []byte // is empty unless a secret is being typed
	// prompt is where the latest of the keys were typed, and fresh is the index of the
	// first that was typed there. A program may have taken the earlier ones without Enter.
	prompt promptPlace
	fresh  int
}

// A promptPlace is the same for as long as a program may be reading one line.
type promptPlace struct {
	run *run
	// newest and running tell of the commands that have begun and ended.
	newest, running *Command
	line            int64
}

func (s *Session) promptPlace() promptPlace {
	place := promptPlace{run: s.lifecycle.currentRun(), newest: s.history.newest(), running: s.history.running()}
	if log := s.output.log.Load(); log != nil {
		place.line = log.End().Line
	}
	return place
}

// TakesSecret reports whether what is sent now is treated as a secret: the program
// asks for one, or a line that began as one has not been ended.
func (s *Session) TakesSecret() bool {
	if s.AsksForSecret() {
		return true
	}
	place := s.promptPlace()
	line := &s.secretLine
	line.mu.Lock()
	defer line.mu.Unlock()
	return len(line.keys) > 0 && line.prompt == place
}

// noteTyped learns the secrets in keys, before the program gets them. Unless the
// sender has declared them all secret, only their first line can be one.
func (s *Session) noteTyped(keys []byte, declared bool, spec *Spec) {
	secret := declared || s.TakesSecret()
	place := s.promptPlace()
	echoed := (secret || !s.output.secrets.Unused()) && spec.Terminal && !s.Hidden()
	line := &s.secretLine
	line.mu.Lock()
	defer line.mu.Unlock()
	if !secret {
		if len(line.keys) > 0 {
			s.output.secrets.SetTyped(line.end(), nil)
		}
		if echoed {
			s.output.expectEcho(keys, false, spec.Driver != nil)
		}
		return
	}

	var finished []string
	if declared {
		finished = append(finished, string(keys))
	} else if end := bytes.IndexAny(keys, conceal.LineEnds); end >= 0 {
		keys = keys[:end+1]
	}
	if line.prompt != place {
		finished = append(finished, line.readings()...)
		line.prompt, line.fresh = place, len(line.keys)
	}
	finished = append(finished, line.add(keys)...)
	s.output.secrets.SetTyped(finished, line.readings())
	if echoed {
		s.output.expectEcho(keys, true, spec.Driver != nil)
	}
}

// add appends keys, and returns the readings of the lines that they end.
func (l *secretLine) add(keys []byte) (finished []string) {
	for _, key := range keys {
		if bytes.IndexByte([]byte(conceal.LineEnds), key) >= 0 {
			finished = append(finished, l.end()...)
		} else if len(l.keys) < maxTypedLine {
			l.keys = append(l.keys, key)
		}
	}
	return finished
}

func (l *secretLine) end() []string {
	readings := l.readings()
	l.keys, l.fresh = nil, 0
	return readings
}

func (l *secretLine) readings() []string {
	readings := conceal.Readings(string(l.keys))
	if l.fresh > 0 {
		readings = append(readings, conceal.Readings(string(l.keys[l.fresh:]))...)
	}
	return readings
}
