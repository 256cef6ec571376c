package conversation

import "bytes"

// maxMark bounds a mark's message, which may hold a path.
const maxMark = 8 << 10

// A scanner splits a terminal's bytes into text and the hook's marks, however
// the bytes arrive. A mark's opening holds a nonce, so no output can fake one.
type scanner struct {
	opening, closing []byte
	held             []byte // what may be the start of a mark
	pausing          bool   // is set by a mark after which scan is to return
}

// printable reports whether marks are plain text, as where the terminal drops
// escape sequences that it does not know.
func (s *scanner) printable() bool { return s.opening[0] >= ' ' }

// scan passes p on in order, and holds back an end that may be part of a mark. If a mark
// sets pausing, it returns what follows that mark.
func (s *scanner) scan(p []byte, text func([]byte), mark func(message string)) (rest []byte) {
	if len(s.held) > 0 {
		p, s.held = append(s.held, p...), nil
	}
	emit := func(n int) {
		if n > 0 {
			text(p[:n])
		}
		p = p[n:]
	}
	for {
		start := bytes.Index(p, s.opening)
		if start < 0 {
			emit(len(p) - s.partial(p))
			break
		}
		emit(start)
		body := p[len(s.opening):]
		if end := bytes.Index(body[:min(len(body), maxMark)], s.closing); end >= 0 {
			mark(string(body[:end]))
			p = body[end+len(s.closing):]
			if s.pausing {
				s.pausing = false
				return p
			}
		} else if len(body) >= maxMark {
			p = body // A signal cut the mark short, so what follows is text.
		} else {
			break
		}
	}
	s.held = bytes.Clone(p)
	return nil
}

// partial returns the length of the longest end of p that begins an opening.
func (s *scanner) partial(p []byte) int {
	for n := min(len(p), len(s.opening)-1); n > 0; n-- {
		if p[len(p)-n] == s.opening[0] && bytes.Equal(p[len(p)-n:], s.opening[:n]) {
			return n
		}
	}
	return 0
}
