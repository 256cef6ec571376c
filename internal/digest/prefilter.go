package digest

import "github.com/paddock/paddock/internal/literals"

const (
	// filterWidth is how many expressions one prefilter serves: a bit each.
	filterWidth = 64
	// maxClauses is how many of an expression's clauses are checked.
	maxClauses = 3
	// minStrength keeps out further clauses that nearly every line satisfies.
	minStrength = 9
	// maxSpellings can be high, because more literals do not slow the automaton.
	maxSpellings = 300
)

// satisfied has, for each clause position, a bit per expression.
type satisfied [maxClauses]uint64

func (s *satisfied) add(other *satisfied) {
	for i := range s {
		s[i] |= other[i]
	}
}

// prefilter rules expressions out in one pass over a line. It is an
// Aho-Corasick automaton over the literals that their matches must contain.
// It never rules out an expression that matches.
type prefilter struct {
	class [256]uint8 // It gives each byte's column, which is 0 for a byte in no literal.
	width uint32     // A row has this many columns.
	// next has a row per state. A cell is the next state's row offset, doubled,
	// plus one if a literal ends in that state.
	next            []uint32
	ends            []satisfied // It gives, for each state, the clauses that reaching it satisfies.
	alwaysSatisfied satisfied   // The clauses that an expression does not have count as satisfied.
}

func newPrefilter(sources []string) *prefilter {
	f := &prefilter{width: 1}
	byLiteral := map[string]satisfied{}
	for i, source := range sources {
		needs := literals.Extractor{MaxSpellings: maxSpellings}.Required(source)
		for n := range maxClauses {
			if n >= len(needs) || n > 0 && needs[n].Strength() < minStrength {
				f.alwaysSatisfied[n] |= 1 << i
				continue
			}
			for _, literal := range needs[n] {
				s := byLiteral[literal]
				s[n] |= 1 << i
				byLiteral[literal] = s
			}
		}
	}
	f.assignColumns(byLiteral)
	f.buildTrie(byLiteral)
	f.linkSuffixes()
	return f
}

func (f *prefilter) assignColumns(byLiteral map[string]satisfied) {
	for literal := range byLiteral {
		for _, b := range []byte(literal) {
			if f.class[b] == 0 {
				f.class[b] = uint8(f.width)
				f.width++
			}
		}
	}
}

// buildTrie builds the trie of literals, with state numbers in the cells.
func (f *prefilter) buildTrie(byLiteral map[string]satisfied) {
	f.next, f.ends = make([]uint32, f.width, 3*len(byLiteral)*int(f.width)+int(f.width)), make([]satisfied, 1)
	for literal, s := range byLiteral {
		state := uint32(0)
		for _, b := range []byte(literal) {
			cell := state*f.width + uint32(f.class[b])
			if f.next[cell] == 0 {
				f.next[cell] = uint32(len(f.ends))
				f.next = append(f.next, make([]uint32, f.width)...)
				f.ends = append(f.ends, satisfied{})
			}
			state = f.next[cell]
		}
		f.ends[state] = s
	}
}

// linkSuffixes fills the trie's empty cells from each state's longest proper suffix,
// and gives the cells their final form.
func (f *prefilter) linkSuffixes() {
	suffix := make([]uint32, len(f.ends))
	for queue := []uint32{0}; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		f.ends[state].add(&f.ends[suffix[state]])
		for column := range f.width {
			var fallback uint32
			if state != 0 {
				fallback = f.next[suffix[state]*f.width+column]
			}
			if cell := &f.next[state*f.width+column]; *cell == 0 {
				*cell = fallback
			} else {
				suffix[*cell] = fallback
				queue = append(queue, *cell)
			}
		}
	}
	for i, state := range f.next {
		f.next[i] = state * f.width << 1
		if f.ends[state] != (satisfied{}) {
			f.next[i]++
		}
	}
}

// candidates returns a bit for each expression that may match line.
func (f *prefilter) candidates(line []byte) uint64 {
	seen := f.alwaysSatisfied
	cell := f.step(0, literals.Edge[0], &seen)
	for _, b := range line {
		cell = f.step(cell, b, &seen)
	}
	f.step(cell, literals.Edge[0], &seen)
	return seen[0] & seen[1] & seen[2]
}

func (f *prefilter) step(cell uint32, b byte, seen *satisfied) uint32 {
	cell = f.next[cell>>1+uint32(f.class[b])]
	if cell&1 != 0 {
		seen.add(&f.ends[cell>>1/f.width])
	}
	return cell
}
