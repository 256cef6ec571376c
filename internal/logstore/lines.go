package logstore

import (
	"bytes"
	"context"
	"iter"
	"regexp"
	"time"

	"github.com/paddock/paddock/internal/terminal"
)

// MaxLineText is the most of a line that a Line holds.
const MaxLineText = 1 << 20

// A Line is one line of a log. Where the streams interleave within a line, each has its own.
type Line struct {
	Number     int64     // Lines count from 1, over both streams.
	Start, End Pos       // End is after the newline.
	Time       time.Time // Time is when the line began, or when it or an editable line above it was last rewritten.
	Text       []byte    // Text has no newline and at most 1 MiB. It is valid until the next line.
	Cut        int64     // Cut is how many bytes were left out of Text.
	Stream     Stream    // Stream is the one on which the line began.
	Open       bool      // Open is set if the range ends before the line's newline.
}

// Lines yields the lines of a stream in [from, to).
func (l *Log) Lines(from, to Pos, s Stream) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		(&lineScanner{yield: yield}).scan(l.walk(from.Offset, to.Offset, s, true))
	}
}

// Grep yields the lines whose Text matches re.
func (l *Log) Grep(re *regexp.Regexp, from, to Pos, s Stream) iter.Seq[Line] {
	return l.GrepContext(context.Background(), re, from, to, s)
}

// GrepContext is Grep, and ends early when ctx does.
func (l *Log) GrepContext(ctx context.Context, re *regexp.Regexp, from, to Pos, s Stream) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		w := l.walk(from.Offset, to.Offset, s, true)
		w.giveUp = WhenDone(ctx)
		matcher := NewMatcher(re, w.giveUp)
		matching := func(line Line) bool { return ctx.Err() == nil && (!matcher.Match(line.Text) || yield(line)) }
		(&lineScanner{yield: matching, filter: newPrefilter(re)}).scan(w)
	}
}

// A lineScanner cuts blocks into lines.
type lineScanner struct {
	yield    func(Line) bool
	filter   *prefilter // If it is nil, every line is yielded.
	rewrites *rewrites
	line     Line   // It is Open while it waits for its end.
	joined   []byte // It holds the text of a line that spans runs.
}

func (s *lineScanner) scan(w *walker) {
	s.rewrites = &w.rewrites
	newlines, next := int64(0), int64(-1)
	for b := range w.blocks {
		if b.afterGap && !s.emitFragment(w) {
			return
		}
		if b.offset != next {
			newlines = b.marks[0].line
			if b.offset != b.marks[0].offset {
				var kept bool
				newlines, kept = w.log.lineAt(b.offset)
				if !kept {
					continue
				}
			}
		}
		next = b.offset + int64(len(b.text))
		for m, text := range b.runs {
			m.line = newlines
			if w.stream.includes(m.stream) && !s.scanRun(m, text) {
				return
			}
			newlines += int64(countLines(text))
		}
	}
	s.emitFragment(w)
}

// emitFragment yields a line that has no end, unless that is because it was dropped while being read.
func (s *lineScanner) emitFragment(w *walker) bool {
	if !s.line.Open || w.skipped && s.line.Start.Offset < w.log.Resume(Pos{}).Offset {
		s.line.Open, s.joined = false, s.joined[:0]
		return true
	}
	return s.emit()
}

// scanRun takes text that begins at m, and reports whether to go on.
func (s *lineScanner) scanRun(m mark, text []byte) bool {
	if s.filter != nil {
		s.filter.reset(text)
	}
	arrived := time.UnixMicro(m.micros)
	for i := 0; i < len(text); {
		if !s.line.Open {
			if s.filter != nil {
				skip := bytes.LastIndexByte(text[i:s.filter.next(i)], '\n') + 1
				m.line += int64(countLines(text[i : i+skip]))
				i += skip
				if i == len(text) {
					break
				}
			}
			s.line = Line{Number: m.line + 1, Start: s.rewrites.pos(m.offset+int64(i), m.line), Time: arrived, Stream: m.stream}
		}
		n := bytes.IndexByte(text[i:], '\n')
		if n < 0 {
			s.join(text[i:])
			s.line.End, s.line.Open = s.rewrites.pos(m.offset+int64(len(text)), m.line), true
			break
		}
		if s.line.Open || n > MaxLineText {
			s.join(text[i : i+n])
		} else {
			s.line.Text = text[i : i+n : i+n]
		}
		i, m.line = i+n+1, m.line+1
		s.line.End, s.line.Open = s.rewrites.pos(m.offset+int64(i), m.line), false
		if !s.emit() {
			return false
		}
	}
	return true
}

func (s *lineScanner) join(text []byte) {
	n := len(text)
	if s.line.Cut > 0 {
		n = 0
	} else if room := MaxLineText - len(s.joined); n > room {
		n = terminal.WholeLen(text[:room])
	}
	s.joined = append(s.joined, text[:n]...)
	s.line.Text, s.line.Cut = s.joined, s.line.Cut+int64(len(text)-n)
}

func (s *lineScanner) emit() bool {
	more := s.yield(s.line)
	s.line.Open, s.joined = false, s.joined[:0]
	return more
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
