// Package literals finds the fixed text that every match of a regular expression must
// contain. A search looks for that text first, which is far faster than the expression,
// and runs the expression only on the lines that have it.
package literals

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Edge stands for a line's start or end in a literal.
const Edge = "\n"

// maxClassSize bounds a character class that is spelled out.
const maxClassSize = 16

// A Clause is a set of literals, of which a matching line must contain at least one once
// it has an Edge at each end. No literal is empty.
type Clause []string

// An Extractor finds the literals of patterns.
type Extractor struct {
	// MaxSpellings bounds the literals for one stretch of a pattern. A stretch that has more,
	// as `[ab][cd][ef]` has eight, is split into shorter ones.
	MaxSpellings int
	// LowerCase asks for literals to look for in lines whose ASCII was put in lower case.
	// A pattern that ignores case then needs far fewer.
	LowerCase bool
}

// Required returns clauses that every line matching the pattern satisfies, the strongest
// first. It returns none if the pattern needs no fixed text, or is not valid.
func (x Extractor) Required(pattern string) []Clause {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	return x.required(re.Simplify())
}

// Strength estimates how rare a clause is in ordinary text, from its commonest literal.
// A byte counts for four, and a space for little.
func (c Clause) Strength() int {
	weakest := 1 << 30
	for _, literal := range c {
		score := 0
		for i := range len(literal) {
			if literal[i] != ' ' {
				score++
			}
		}
		weakest = min(weakest, 4*score+min(len(literal)-score, 3))
	}
	return weakest
}

func (x Extractor) required(re *syntax.Regexp) []Clause {
	var found []Clause
	run := Clause{""} // These are the ways to spell the fixed text that ends here.
	endRun := func() {
		if !slices.Contains(run, "") {
			found = append(found, run)
		}
		run = Clause{""}
	}
	parts := sequence(re)
	for i, part := range parts {
		if spellings := x.spell(part); spellings != nil {
			if len(run)*len(spellings) > x.MaxSpellings {
				endRun()
			}
			run = x.product(run, spellings)
			continue
		}
		switch part.Op {
		case syntax.OpAlternate:
			found = append(found, x.either(parts[:i], part.Sub)...)
		case syntax.OpPlus:
			found = append(found, x.required(part.Sub[0])...)
		}
		endRun()
	}
	endRun()
	slices.SortStableFunc(found, func(a, b Clause) int { return cmp.Compare(b.Strength(), a.Strength()) })
	return found
}

// either returns the clause that holds whichever branch matches, if each has
// one. The fixed text just before the branches counts as part of each, because
// the parser moves their common prefix there.
func (x Extractor) either(before, branches []*syntax.Regexp) []Clause {
	start := len(before)
	for start > 0 && x.spell(before[start-1]) != nil {
		start--
	}
	var union Clause
	for _, branch := range branches {
		whole := append(slices.Clone(before[start:]), branch)
		needs := x.required(&syntax.Regexp{Op: syntax.OpConcat, Sub: whole})
		if len(needs) == 0 {
			return nil
		}
		union = append(union, needs[0]...)
	}
	return []Clause{union}
}

// sequence flattens re into the parts that match one after another.
func sequence(re *syntax.Regexp) []*syntax.Regexp {
	var parts []*syntax.Regexp
	if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 {
		// Each letter may double the spellings, so a stretch must be able to end anywhere.
		for _, r := range re.Rune {
			parts = append(parts, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: []rune{r}})
		}
		return parts
	}
	if re.Op != syntax.OpConcat && re.Op != syntax.OpCapture {
		return []*syntax.Regexp{re}
	}
	for _, sub := range re.Sub {
		parts = append(parts, sequence(sub)...)
	}
	return parts
}

// spell returns every text that re matches, or nil if there are too many.
func (x Extractor) spell(re *syntax.Regexp) Clause {
	all := Clause{""}
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
	case syntax.OpBeginText, syntax.OpEndText:
		all = Clause{Edge}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			cases := []rune{r}
			if re.Flags&syntax.FoldCase != 0 {
				cases = casesOf(r)
			}
			all = x.product(all, x.spellRunes(cases))
		}
	case syntax.OpCharClass:
		var members []rune
		for span := range slices.Chunk(re.Rune, 2) {
			for r := span[0]; r <= span[1]; r++ {
				members = append(members, r)
				if len(members) > maxClassSize {
					return nil
				}
			}
		}
		all = x.spellRunes(members)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			all = x.product(all, x.spell(sub))
		}
	case syntax.OpAlternate, syntax.OpQuest:
		if re.Op == syntax.OpAlternate {
			all = nil
		}
		for _, sub := range re.Sub {
			branch := x.spell(sub)
			all = append(all, branch...)
			if branch == nil || len(all) > x.MaxSpellings {
				return nil
			}
		}
	default:
		return nil
	}
	if len(all) > x.MaxSpellings {
		return nil
	}
	return all
}

// casesOf returns r in each of its cases. Those of k and s include the Kelvin sign and the long s.
func casesOf(r rune) (cases []rune) {
	for ; !slices.Contains(cases, r); r = unicode.SimpleFold(r) {
		cases = append(cases, r)
	}
	return cases
}

func (x Extractor) spellRunes(runes []rune) Clause {
	var all Clause
	for _, r := range runes {
		if r == utf8.RuneError {
			return nil // It also matches any invalid byte.
		}
		if x.LowerCase && r < utf8.RuneSelf {
			r = unicode.ToLower(r)
		}
		if !slices.Contains(all, string(r)) {
			all = append(all, string(r))
		}
	}
	return all
}

// product returns each head followed by each tail, or nil if that is too many.
func (x Extractor) product(heads, tails Clause) Clause {
	if len(heads)*len(tails) > x.MaxSpellings {
		return nil
	}
	var all Clause
	for _, head := range heads {
		for _, tail := range tails {
			if strings.HasSuffix(head, Edge) {
				tail = strings.TrimPrefix(tail, Edge) // "^^" is one edge.
			}
			all = append(all, head+tail)
		}
	}
	return all
}
