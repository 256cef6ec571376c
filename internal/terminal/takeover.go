package terminal

import (
	"bytes"
	"slices"
	"time"
)

// A Takeover describes the hold that a full-screen program has on a Screen.
type Takeover struct {
	// Since is when the program took the screen. It is zero if none has it.
	Since time.Time
	// Main means that the program draws on the main screen, as top and less -X do. What it
	// draws is then in the clean text too.
	Main bool
}

// Takeover reports whether a full-screen program has the screen. It needs no emulator.
//
// The alternate screen says so outright. On the main screen, a program must ask for mouse
// reports, or show a pager's prompt, or go to the top corner with the cursor hidden.
// So clear, a progress bar and a line editor take nothing over.
func (s *Screen) Takeover() Takeover {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings.altScreen {
		return Takeover{Since: s.altTaken}
	}
	return Takeover{Since: s.mainTaken, Main: !s.mainTaken.IsZero()}
}

func isMouseMode(mode int) bool { return mode == 1000 || mode == 1002 || mode == 1003 }

func (s *settings) reportsMouse() bool { return s.isSet(1000) || s.isSet(1002) || s.isSet(1003) }

// noteTakeover follows a sequence that has just been added and applied.
func (s *Screen) noteTakeover(c *csi) {
	switch {
	case c.setsPrivateModes():
		s.noteModes(c.params[:c.n], c.final == 'h')
	case !c.plain() || s.settings.altScreen || s.settings.isSet(modePaste):
	case c.final == 'K':
		if s.settings.isSet(modeAppCursor) && endsInPagerPrompt(s.last().data) {
			s.takeMain()
			s.paging = true
		}
	case (c.final == 'H' || c.final == 'f') && c.count(0) == 1 && c.count(1) == 1:
		if !s.settings.isSet(modeCursor) {
			s.takeMain()
		}
	}
}

func (s *Screen) noteModes(modes []int, on bool) {
	switch {
	case slices.ContainsFunc(modes, isAltScreenMode):
		s.altTaken = time.Now()
		s.releaseMain()
	case slices.ContainsFunc(modes, isMouseMode):
		if !s.settings.reportsMouse() {
			s.releaseMain()
		} else if !s.settings.altScreen {
			s.takeMain()
		}
	case s.settings.reportsMouse():
	case slices.Contains(modes, modeAppCursor), on && slices.Contains(modes, modePaste):
		s.releaseMain() // The program has left, or a line editor has begun.
	case on && slices.Contains(modes, modeCursor) && !s.settings.isSet(modeAppCursor):
		s.releaseMain()
	}
}

func (s *Screen) takeMain() {
	if s.mainTaken.IsZero() {
		s.mainTaken = time.Now()
	}
}

func (s *Screen) releaseMain() { s.mainTaken, s.paging = time.Time{}, false }

// endsInPagerPrompt looks for a lone colon or for highlighted text, before the erasure of
// the rest of the row.
func endsInPagerPrompt(output []byte) bool {
	output = bytes.TrimSuffix(output, []byte("\x1b[K"))
	for _, end := range [...]string{"\x1b[27m", "\n:", "\r:", "\x1b[K:"} {
		if bytes.HasSuffix(output, []byte(end)) {
			return true
		}
	}
	return false
}

// IndexPrelude returns the index in raw of the first sequence with which a program may
// prepare to take the main screen over, or -1.
func IndexPrelude(raw []byte) int {
	const private = "\x1b[?"
	for from := 0; ; from += len(private) {
		i := bytes.Index(raw[from:], []byte(private))
		if i < 0 {
			return -1
		}
		from += i
		for _, mode := range [...]string{"1h", "25l", "1000h"} {
			if bytes.HasPrefix(raw[from+len(private):], []byte(mode)) {
				return from
			}
		}
	}
}
