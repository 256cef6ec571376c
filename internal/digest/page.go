package digest

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	// rowBytes is how long a row may grow by taking in further clues.
	rowBytes = 240
	// rowSpan is how far apart in the log the neighbours in a row may be.
	rowSpan = 12
	// minRowBytes is the least to which the first row is cut.
	minRowBytes = 40
)

// A section is a sample and the clues chosen for it, or the log's last lines.
type section struct {
	heading string // It is empty for the last lines.
	clues   []Hit  // They are in log order.
}

// rows returns the section's text. Packed, neighbouring clues share a row.
func (s section) rows(packed bool) []string {
	var rows []string
	if s.heading != "" {
		rows = append(rows, s.heading)
	}
	for i, c := range s.clues {
		text := strings.TrimSpace(c.Text)
		last := len(rows) - 1
		switch {
		case packed && i > 0 && c.Number-s.clues[i-1].Number <= rowSpan && len(rows[last])+len(text) <= rowBytes:
			rows[last] += " ⏎ " + text
		case len(rows) == 0:
			rows = append(rows, fmt.Sprintf("last output, line %d: %s", c.Number, text))
		default:
			rows = append(rows, fmt.Sprintf("   line %d: %s", c.Number, text))
		}
	}
	return rows
}

// A size is an amount of text, with a newline for each line.
type size struct{ lines, bytes int }

func (s section) size(packed bool) size {
	rows := s.rows(packed)
	total := size{lines: len(rows)}
	for _, row := range rows {
		total.bytes += len(row) + 1
	}
	return total
}

// cutTo shortens a section of one row that takes more than room bytes, unless too little would be left.
func (s section) cutTo(room int) section {
	excess := s.size(true).bytes - room
	switch {
	case excess <= 0 || room < minRowBytes:
	case len(s.clues) == 0:
		s.heading = shorten(s.heading, excess)
	case s.heading == "":
		s.clues = []Hit{{s.clues[0].Number, shorten(strings.TrimSpace(s.clues[0].Text), excess)}}
	}
	return s
}

// shorten takes at least excess bytes out of text. It leaves the start and, since a
// message may follow a long path, the end.
func shorten(text string, excess int) string {
	left := max(0, len(text)-excess-len("…"))
	start, end := text[:left*2/3], text[len(text)-left/3:]
	return strings.ToValidUTF8(start, "") + "…" + strings.ToValidUTF8(end, "")
}

// A page is a summary's body while it is filled.
type page struct {
	groups   []*group
	room     size
	sections map[*sample]section // The last lines are under nil.
	// numbers and texts are those of the log's lines that are on the page.
	numbers     map[int64]bool
	texts       map[string]bool
	sampled     map[int64]bool  // These are the lines of the samples.
	jobs        map[string]bool // These are the CI jobs that the samples come from.
	shownAnyway func(number int64) bool
}

func newPage(groups []*group, o Options, headingBytes int) *page {
	p := &page{
		groups: groups, room: size{math.MaxInt32, math.MaxInt32}, shownAnyway: o.Shown,
		sections: map[*sample]section{}, numbers: map[int64]bool{}, texts: map[string]bool{}, sampled: map[int64]bool{}, jobs: map[string]bool{},
	}
	if o.Lines > 0 {
		p.room.lines = o.Lines - 1
	}
	if o.Bytes > 0 {
		p.room.bytes = o.Bytes - headingBytes
	}
	for _, g := range groups {
		for _, s := range g.samples {
			p.sampled[s.line.Number] = true
			if job, _, isJob := strings.Cut(s.source, "\t"); isJob {
				p.jobs[job] = true
			}
		}
	}
	return p
}

// take puts an offer on the page if it is new and fits.
func (p *page) take(o offer) {
	before, isOpen := p.sections[o.sample]
	after := before
	if o.sample != nil && !isOpen {
		if !p.mayOpen(o) {
			return
		}
		after.heading = p.headingOf(o.group, o.sample)
	}
	if o.clue != nil {
		if !p.isNew(o) {
			return
		}
		after.clues = append(slices.Clone(before.clues), o.clue.Hit)
		slices.SortFunc(after.clues, byNumber)
	}
	if len(p.sections) == 0 {
		after = after.cutTo(p.room.bytes)
	}
	had, needs := before.size(true), after.size(true)
	room := size{p.room.lines + had.lines - needs.lines, p.room.bytes + had.bytes - needs.bytes}
	if room.lines < 0 || room.bytes < 0 {
		return
	}
	p.room, p.sections[o.sample] = room, after
	if o.sample != nil {
		p.note(o.sample.line)
		p.note(o.sample.detail)
	}
	if o.clue != nil {
		p.note(o.clue.Hit)
	}
}

func (p *page) note(hit Hit) {
	if hit.Text != "" {
		p.numbers[hit.Number], p.texts[strings.TrimSpace(hit.Text)] = true, true
	}
}

// mayOpen reports whether a sample is not yet shown as another's clue, and has its group's first above it.
func (p *page) mayOpen(o offer) bool {
	first := o.group.samples[0]
	_, hasFirst := p.sections[first]
	return !p.numbers[o.sample.line.Number] && (hasFirst || o.sample == first)
}

// isNew reports whether the offered clue would tell the reader anything.
func (p *page) isNew(o offer) bool {
	number := o.clue.Number
	if p.numbers[number] || o.sample != nil && number == o.sample.detail.Number || p.shownAnyway != nil && p.shownAnyway(number) {
		return false
	}
	if o.group != nil && o.group.rank != rankConsequence {
		return true
	}
	// Tools repeat their last words, and a finding among them has its own offer.
	return !p.texts[strings.TrimSpace(o.clue.Text)] && !p.sampled[number]
}

func (p *page) headingOf(g *group, s *sample) string {
	text := s.String()
	// A CI job's name is long, and helps only where there are several.
	if name, _, isJob := strings.Cut(s.source, "\t"); name != "" && (!isJob || len(p.jobs) > 1) {
		text = name + " | " + text
	}
	if s != g.samples[0] {
		return fmt.Sprintf("   also line %d: %s", s.line.Number, text)
	}
	return fmt.Sprintf("%dx %s, line %d: %s", g.Count, g.Severity, g.Number, text)
}

// findings counts the findings that the page stands for.
func (p *page) findings() int64 {
	var count int64
	for _, g := range p.groups {
		if _, isShown := p.sections[g.samples[0]]; isShown {
			count += g.Count
		} else if p.numbers[g.Number] {
			count++
		}
	}
	return count
}

// String returns each row after a newline. Clues get rows of their own as far as there is room.
func (p *page) String() string {
	var order []*sample
	for _, g := range p.groups {
		order = append(order, g.samples...)
	}
	var text strings.Builder
	room := p.room
	for _, key := range append(order, nil) {
		s := p.sections[key]
		packed, spread := s.size(true), s.size(false)
		left := size{room.lines + packed.lines - spread.lines, room.bytes + packed.bytes - spread.bytes}
		isPacked := left.lines < 0 || left.bytes < 0
		if !isPacked {
			room = left
		}
		for _, row := range s.rows(isPacked) {
			text.WriteString("\n" + row)
		}
	}
	return text.String()
}
