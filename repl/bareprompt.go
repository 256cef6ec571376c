package repl

import (
	"regexp"
	"sync"

	"github.com/paddock/paddock/internal/logstore"
)

// A barePrompt is a prompt too plain to be known by itself: "> " is Node's prompt, a
// shell's continuation, and many a question. It counts only after its REPL's banner.
type barePrompt struct {
	prompt, banner *regexp.Regexp
}

// bannerSearch remembers how far the log has been searched for banners. Its lock is taken
// before the session's.
type bannerSearch struct {
	mu    sync.Mutex
	next  int64          // is the first line that has not been searched, from 0
	found *regexp.Regexp // is the banner of the REPL that has the terminal, or nil
	line  int64          // is where that was found
}

// leave notes that another REPL has shown its prompt on a line.
func (b *bannerSearch) leave(line int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.next = max(b.next, line)
	if b.line < line {
		b.found = nil
	}
}

// noteTypingAt takes note of a prompt before it is erased from the log.
func (r *REPL) noteTypingAt(prompt string) {
	log, err := r.session.Log()
	if err == nil && beginsWithPrompt([]byte(prompt), r.knownPrompts()) {
		r.banners.leave(log.End().Line)
	}
}

// followsBanner reports whether the REPL of a bare prompt is the latest to have shown itself.
func (r *REPL) followsBanner(bare barePrompt, known []prompt) bool {
	const mostLines = 2000
	log, err := r.session.Log()
	if err != nil {
		return false
	}
	last := r.session.Last()
	if last != nil && !last.Info().Nested && r.hasHook() {
		r.banners.leave(last.Span().From.Line) // A hook keeps its own prompt out of the log.
	}
	// The output of our own code may hold anything, and noteTypingAt has seen the prompt before it.
	ownOutput := last.Running() && last.Info().Nested
	b := &r.banners
	b.mu.Lock()
	defer b.mu.Unlock()
	end := log.End()
	for line := range log.Lines(log.LinePos(max(b.next, end.Line-mostLines)+1), end, logstore.Both) {
		switch {
		case bare.banner.Match(line.Text):
			b.found, b.line = bare.banner, line.Start.Line
		case b.found != nil && !ownOutput && beginsWithPrompt(line.Text, known):
			b.found = nil
		}
	}
	b.next = end.Line
	return b.found != nil && b.found.String() == bare.banner.String()
}

// hasHook is Hooked by the preset's word, which needs no lock of the conversation.
func (r *REPL) hasHook() bool {
	preset := r.Preset()
	return preset != nil && preset.Trigger != ""
}

// beginsWithPrompt reports whether a line is the echo of something typed at a known prompt.
func beginsWithPrompt(line []byte, known []prompt) bool {
	const longestPrompt = 120
	for i, char := range line[:min(len(line), longestPrompt)] {
		if char != ' ' {
			continue
		}
		for _, p := range known {
			if p.primary.Match(line[:i+1]) {
				return true
			}
		}
	}
	return false
}
