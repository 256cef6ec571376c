package logstore

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/internal/literals"
)

// Each literal costs a pass over the text, so there are few of them.
const (
	maxSpellings = 4
	maxLiterals  = 16
)

// A prefilter finds the places where a regular expression could match, far faster than it does.
type prefilter struct {
	literals  [][]byte // Every match contains one of these.
	lowerCase bool     // The literals are for the text with its ASCII in lower case.

	text  []byte
	found []int // This is where in text each literal occurs next.
}

// newPrefilter returns nil if a match need not contain any particular text.
func newPrefilter(re *regexp.Regexp) *prefilter {
	clause := bestClause(re, false)
	// A search in lower case costs a copy of the text, so it must pay for itself.
	lowered := bestClause(re, true)
	lowerCase := lowered != nil && (clause == nil || lowered.Strength() > clause.Strength() || len(lowered) < len(clause))
	if lowerCase {
		clause = lowered
	}
	if clause == nil {
		return nil
	}
	p := &prefilter{lowerCase: lowerCase, found: make([]int, len(clause))}
	for _, literal := range clause {
		p.literals = append(p.literals, []byte(literal))
	}
	return p
}

// bestClause returns the strongest clause that a prefilter can use, or nil. Its literals have
// no edges, because the first line of a text has no newline before it.
func bestClause(re *regexp.Regexp, lowerCase bool) literals.Clause {
	extractor := literals.Extractor{MaxSpellings: maxSpellings, LowerCase: lowerCase}
	for _, clause := range extractor.Required(re.String()) {
		for i, literal := range clause {
			clause[i] = strings.Trim(literal, literals.Edge)
		}
		if len(clause) <= maxLiterals && !slices.Contains(clause, "") {
			return clause
		}
	}
	return nil
}

// reset starts the search of a new text.
func (p *prefilter) reset(text []byte) {
	if p.lowerCase {
		text = append(p.text[:0], text...)
		lowerASCII(text)
	}
	p.text = text
	for i := range p.found {
		p.found[i] = -1
	}
}

// next returns the first index at or after from where a literal occurs, or the length of the text.
func (p *prefilter) next(from int) int {
	for i, literal := range p.literals {
		if p.found[i] >= from {
			continue
		}
		p.found[i] = len(p.text)
		if n := bytes.Index(p.text[from:], literal); n >= 0 {
			p.found[i] = from + n
		}
	}
	return slices.Min(p.found)
}

// lowerASCII puts ASCII letters in lower case, in place and eight bytes at a time. Unlike
// bytes.ToLower it leaves other characters alone, so that no offset moves.
func lowerASCII(b []byte) {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	for ; len(b) >= 8; b = b[8:] {
		w := binary.LittleEndian.Uint64(b)
		low := w &^ highBits
		upper := (low + (0x80-'A')*eachByte) &^ (low + (0x80-'Z'-1)*eachByte) &^ w & highBits
		binary.LittleEndian.PutUint64(b, w|upper>>2)
	}
	for i, c := range b {
		if c >= 'A' && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
}
