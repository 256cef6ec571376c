package logstore

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxLiterals = 16

// A literal is text that a match may have to contain. If fold is set it is in lower case.
type literal struct {
	text []byte
	fold bool
}

// A prefilter finds the places where a regular expression could match, far faster than it does.
type prefilter struct {
	literals    []literal // every match contains one of them
	found       []int     // where each occurs next
	text, lower []byte
}

// newPrefilter returns nil if a match need not contain any particular text.
func newPrefilter(re *regexp.Regexp) *prefilter {
	tree, err := syntax.Parse(re.String(), syntax.Perl)
	if err != nil {
		return nil
	}
	literals := required(tree)
	if literals == nil {
		return nil
	}
	return &prefilter{literals: literals, found: make([]int, len(literals))}
}

// required returns literals of which every match of re contains one, or nil.
func required(re *syntax.Regexp) (literals []literal) {
	switch re.Op {
	case syntax.OpLiteral:
		return requiredOfLiteral(string(re.Rune), re.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := required(sub); shortest(other) > shortest(literals) {
				literals = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			other := required(sub)
			if literals = append(literals, other...); other == nil || len(literals) > maxLiterals {
				return nil
			}
		}
	}
	return literals
}

func requiredOfLiteral(text string, fold bool) []literal {
	if !fold {
		return []literal{{text: []byte(text)}}
	}
	// Only ASCII is folded here, and k and s also match the Kelvin sign and the long s.
	pieces := strings.FieldsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("kKsS", r) })
	if len(pieces) == 0 {
		return nil
	}
	longest := slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
	return []literal{{text: []byte(strings.ToLower(longest)), fold: true}}
}

func shortest(literals []literal) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

func (p *prefilter) reset(text []byte) {
	p.text, p.lower = text, p.lower[:0]
	for i, l := range p.literals {
		if p.found[i] = -1; l.fold && len(p.lower) == 0 {
			p.lower = append(p.lower, text...)
			lowerASCII(p.lower)
		}
	}
}

// next returns the first index from i on where a literal occurs, or the length of the text.
func (p *prefilter) next(from int) int {
	for i, l := range p.literals {
		if p.found[i] >= from {
			continue
		}
		text := p.text
		if l.fold {
			text = p.lower
		}
		p.found[i] = len(text)
		if n := bytes.Index(text[from:], l.text); n >= 0 {
			p.found[i] = from + n
		}
	}
	return slices.Min(p.found)
}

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
