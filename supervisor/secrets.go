package supervisor

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
)

const (
	concealed = "[secret]"
	// minSecret is the shortest secret that is concealed wherever it appears. A
	// shorter one would garble the log, so only its echo is.
	minSecret = 4
	// A secret of over longSecret bytes is also concealed in pieces.
	longSecret, secretPiece = 60, 12
	// holdBack is how long the start of what may be a secret waits for the rest.
	holdBack   = 250 * time.Millisecond
	maxSecrets = 1024
)

// secrets keeps what was typed in confidence out of the log and the screen.
type secrets struct {
	guard  guard
	active atomic.Bool // is set once there is a secret

	mu    sync.Mutex
	words []string      // holds the secrets, longest first
	paths [3]secretPath // is indexed by screenPath, Stdout and Stderr
	timer *time.Timer
}

// screenPath is the index of the screen among the paths. A Stream is that of a log.
const screenPath = 0

// A secretPath is the state of one sequence of bytes in which secrets are concealed.
type secretPath struct {
	held  []byte       // may be the start of a secret
	echo  []string     // holds the short secrets whose echo is still to come
	write func([]byte) // is where held goes in the end
}

// add conceals each line of text from now on. Echoed means that the terminal will
// show the text once.
func (s *secrets) add(text string, echoed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	words := strings.FieldsFunc(text, unicode.IsControl) // A terminal echoes control characters in its own way.
	for _, word := range words {
		// A line editor breaks the echo of a long one where it wraps.
		for at := 0; len(word) > longSecret && at+secretPiece <= min(len(word), maxSecrets); at += secretPiece {
			words = append(words, word[at:at+secretPiece])
		}
	}
	for _, word := range words {
		switch {
		case len(word) >= minSecret && !slices.Contains(s.words, word):
			s.words = append(s.words[max(0, len(s.words)-maxSecrets):], word)
		case len(word) < minSecret && echoed:
			for _, i := range []int{screenPath, int(Stdout)} {
				s.paths[i].echo = append(s.paths[i].echo, word)
			}
		}
	}
	// Longest first, so that one that holds another is concealed whole.
	slices.SortStableFunc(s.words, func(a, b string) int { return len(b) - len(a) })
	s.active.Store(true)
}

// conceal returns a whole text without the secrets.
func (s *secrets) conceal(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, word := range s.words {
		text = strings.ReplaceAll(text, word, concealed)
	}
	return text
}

// pass writes p without the secrets, however they are split between calls.
func (s *secrets) pass(index int, p []byte, write func([]byte)) {
	if !s.active.Load() {
		write(p)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	path := &s.paths[index]
	p = append(path.held, p...)
	for _, word := range s.words {
		p = bytes.ReplaceAll(p, []byte(word), []byte(concealed))
	}
	path.echo = slices.DeleteFunc(path.echo, func(word string) bool {
		found := bytes.Contains(p, []byte(word))
		p = bytes.Replace(p, []byte(word), []byte(concealed), 1)
		return found
	})
	keep := 0 // This is the longest end of p with which a secret begins.
	for _, word := range slices.Concat(s.words, path.echo) {
		for n := min(len(word)-1, len(p)); n > keep; n-- {
			if string(p[len(p)-n:]) == word[:n] {
				keep = n
			}
		}
	}
	write(p[:len(p)-keep])
	path.held, path.write = bytes.Clone(p[len(p)-keep:]), write
	if keep > 0 {
		if s.timer != nil {
			s.timer.Stop()
		}
		s.timer = time.AfterFunc(holdBack, func() { s.guard.run(s.flush) })
	}
}

// flush writes what is held back, since it has not turned out to be a secret.
func (s *secrets) flush() {
	if !s.active.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.paths {
		path := &s.paths[i]
		if held := path.held; len(held) > 0 {
			path.held = nil
			path.write(held)
		}
	}
}
