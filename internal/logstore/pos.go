package logstore

import (
	"bytes"
	"slices"
	"sort"
)

// A Pos is a place in the clean text. The zero Pos is the start. Two that a Log returns for the same
// place are equal unless text before it was rewritten in between.
type Pos struct {
	Offset int64
	Line   int64 // Line counts the newlines before Offset.

	revision int64 // This is the revision of the text before Offset, or 0 if that is unknown.
}

const maxRewrites = 256

// A rewrite is a change in place at offset, in the line that begins at start.
type rewrite struct{ revision, offset, start, line int64 }

// rewrites remembers changes in place. One makes all earlier ones at or after its offset redundant,
// so the list rises in both revision and offset.
type rewrites struct {
	list      []rewrite
	count     int64
	forgotten int64 // This is the latest revision that fell off the list.
}

func (r *rewrites) before(offset int64) int {
	return sort.Search(len(r.list), func(i int) bool { return r.list[i].offset >= offset })
}

func (r *rewrites) add(offset, start, line int64) {
	r.list = r.list[:r.before(offset)]
	if len(r.list) == maxRewrites {
		r.forgotten = r.list[0].revision
		r.list = slices.Delete(r.list, 0, 1)
	}
	r.count++
	r.list = append(r.list, rewrite{r.count + 1, offset, start, line})
}

// pos returns the current Pos for a place.
func (r *rewrites) pos(offset, line int64) Pos {
	if offset == 0 {
		return Pos{}
	}
	if i := r.before(offset); i > 0 {
		return Pos{offset, line, r.list[i-1].revision}
	}
	return Pos{offset, line, max(r.forgotten, 1)}
}

func (l *Log) end() Pos { return l.rewrites.pos(l.base+int64(len(l.text.Bytes())), l.text.Newlines()) }

func (l *Log) first() Pos {
	if len(l.store.segments) > 0 {
		return l.rewrites.pos(l.store.segments[0].offset, l.store.segments[0].line)
	}
	return l.rewrites.pos(l.base, l.marks[0].line)
}

// End returns the end of the text, including what is still editable.
func (l *Log) End() Pos {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.end()
}

// Revision returns a number that rises whenever text is rewritten in place.
func (l *Log) Revision() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rewrites.count
}

// Final returns the end of the text that can no longer change.
func (l *Log) Final() Pos {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rewrites.pos(l.base+int64(l.text.FinalLen()), l.text.FinalNewlines())
}

// Resume returns where a reader who had read up to p goes on: p, or the start of the earliest line
// before p that was rewritten since p was taken, and never a place that is no longer kept.
func (l *Log) Resume(p Pos) Pos {
	l.mu.Lock()
	r, first, end := &l.rewrites, l.first(), l.end()
	tooOld := p.revision > 0 && p.revision < r.forgotten
	if p.revision > 0 && !tooOld {
		list := r.list[:r.before(p.Offset)]
		if i := sort.Search(len(list), func(i int) bool { return list[i].revision > p.revision }); i < len(list) {
			p = r.pos(list[i].start, list[i].line)
		}
	}
	l.mu.Unlock()
	switch {
	case tooOld:
		return l.LinePos(p.Line + 1)
	case p.Offset < first.Offset:
		return first
	case p.Offset > end.Offset:
		return end
	}
	return p
}

// LinePos returns the start of line n, counted from 1, or the nearest place that is kept.
func (l *Log) LinePos(n int64) Pos {
	line := max(n, 1) - 1
	from, to := l.seek(func(m mark) bool { return m.line < line })
	at := from.line
	w := l.walk(from.offset, to.Offset, Both, false)
	for b := range w.blocks {
		if b.afterGap {
			at = b.line
		}
		if count := int64(countLines(b.text)); at+count < line {
			at += count
			continue
		}
		i := 0
		for ; at < line; at++ {
			i += bytes.IndexByte(b.text[i:], '\n') + 1
		}
		return w.rewrites.pos(b.offset+int64(i), at)
	}
	return to
}

// lineAt returns the number of newlines before offset, unless the text there is no longer kept.
func (l *Log) lineAt(offset int64) (line int64, ok bool) {
	from, _ := l.seek(func(m mark) bool { return m.offset <= offset })
	w, line := l.walk(from.offset, offset, Both, false), from.line
	for b := range w.blocks {
		line += int64(countLines(b.text))
	}
	return line, from.offset <= offset && !w.skipped
}

// seek returns End and the last mark that is early enough, or else the first that is kept.
func (l *Log) seek(early func(mark) bool) (mark, Pos) {
	l.mu.Lock()
	end, segments := l.end(), l.store.segments
	if early(l.marks[0]) || len(segments) == 0 {
		defer l.mu.Unlock()
		return l.marks[lastWhere(len(l.marks), func(i int) bool { return early(l.marks[i]) })], end
	}
	seg := segments[lastWhere(len(segments), func(i int) bool { return early(segments[i].start()) })]
	l.mu.Unlock()
	return seg.readMarks(early, 1)[0], end
}

// lastWhere returns the last index below n that is ok, or 0. Those that are ok must come first.
func lastWhere(n int, ok func(int) bool) int {
	return max(sort.Search(n, func(i int) bool { return !ok(i) })-1, 0)
}

// TailPos returns the start of the last n lines of a stream. An unfinished line counts.
func (l *Log) TailPos(n int64, s Stream) Pos {
	if n <= 0 {
		return l.End()
	}
	if s == Both {
		return l.LinePos(l.Stats().Lines - n + 1)
	}
	l.mu.Lock()
	first, to := l.first(), l.end().Offset
	l.mu.Unlock()
	// Count the stream's newlines in ever larger steps back, then find the one before the n lines.
	seen := false
	for step := int64(minBlock); to > first.Offset; step *= 2 {
		from, count, last := max(to-step, first.Offset), int64(0), byte(0)
		for _, text := range l.walk(from, to, s, false).texts {
			count, last = count+int64(countLines(text)), text[len(text)-1]
		}
		if !seen && last == '\n' {
			n++
		}
		seen = seen || last != 0
		if count >= n {
			return l.afterNewlines(from, to, count-n+1, s)
		}
		n, to = n-count, from
	}
	return first
}

// afterNewlines returns the place after the nth newline of a stream in [from, to).
func (l *Log) afterNewlines(from, to, n int64, s Stream) Pos {
	w := l.walk(from, to, s, false)
	for offset, text := range w.texts {
		for line := range bytes.Lines(text) {
			offset += int64(len(line))
			if line[len(line)-1] != '\n' {
				break
			}
			n--
			if n == 0 {
				if line, ok := l.lineAt(offset); ok {
					return w.rewrites.pos(offset, line)
				}
			}
		}
	}
	return l.Resume(Pos{}) // The text was dropped meanwhile.
}
