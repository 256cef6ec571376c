package digest

import (
	"maps"
	"slices"

	"github.com/paddock/paddock/internal/literals"
)

const (
	// filterWidth is how many expressions a word of a prefilter's answer serves: a bit each.
	filterWidth = 64
	// bankWidth is how many expressions one prefilter serves.
	bankWidth = 2 * filterWidth
	// maxClauses is how many of an expression's clauses are checked.
	maxClauses = 3
	// minStrength keeps out further clauses that nearly every line satisfies.
	minStrength = 9
	// maxSpellings can be high, because more literals do not slow the automaton.
	maxSpellings = 300
	// maxLiteral is how many bytes of a literal are looked for. Each costs a row, and more rule out few lines.
	maxLiteral = 16
	// maxStates is how many states a cell can name.
	maxStates = 1 << 15
)

// An expressionSet has a bit per expression.
type expressionSet [bankWidth / filterWidth]uint64

// satisfied has a set of expressions for each clause position.
type satisfied [maxClauses]expressionSet

func (s *satisfied) set(clause, expression int) {
	s[clause][expression/filterWidth] |= 1 << (expression % filterWidth)
}

func (s *satisfied) add(other *satisfied) {
	for i := range s {
		s[i][0] |= other[i][0]
		s[i][1] |= other[i][1]
	}
}

// prefilter rules expressions out in one pass over a line. It is an
// Aho-Corasick automaton over the literals that their matches must contain.
// It never rules out an expression that matches.
type prefilter struct {
	class [256]uint8 // It gives each byte's column, which is 0 for a byte in no literal. Digits share one.
	width int        // A row has this many columns.
	// next has a row per state. A cell is the next state, doubled, plus one if a literal ends in that state.
	next            []uint16
	ends            []satisfied // It gives, for each state, the clauses that reaching it satisfies.
	alwaysSatisfied satisfied   // The clauses that an expression does not have count as satisfied.
}

// literalSet gives the clauses that each literal satisfies.
type literalSet map[string]satisfied

func newPrefilter(sources []string) *prefilter {
	f := &prefilter{width: 1}
	all := literalSet{}
	for i, source := range sources {
		needs := literals.Extractor{MaxSpellings: maxSpellings}.Required(source)
		for n := range maxClauses {
			if n >= len(needs) || n > 0 && needs[n].Strength() < minStrength {
				f.alwaysSatisfied.set(n, i)
				continue
			}
			var clause satisfied
			clause.set(n, i)
			for _, literal := range needs[n] {
				all.add(literal, maxLiteral, clause)
			}
		}
	}
	states := all.countStates()
	for size := maxLiteral / 2; states > maxStates; size /= 2 {
		all = all.shortened(size)
		states = all.countStates()
	}
	f.assignColumns(all)
	f.buildTrie(all, states)
	f.linkSuffixes()
	return f
}

// add takes the first size bytes of a literal, with 0 for each digit.
func (set literalSet) add(literal string, size int, clauses satisfied) {
	key := []byte(literal[:min(len(literal), size)])
	for i, b := range key {
		if isDigit(b) {
			key[i] = '0'
		}
	}
	earlier := set[string(key)]
	clauses.add(&earlier)
	set[string(key)] = clauses
}

func (set literalSet) shortened(size int) literalSet {
	shorter := literalSet{}
	for literal, clauses := range set {
		shorter.add(literal, size, clauses)
	}
	return shorter
}

// countStates returns the size of the literals' trie.
func (set literalSet) countStates() int {
	states, previous := 1, ""
	for _, literal := range slices.Sorted(maps.Keys(set)) {
		states += len(literal) - sharedStart([]byte(previous), []byte(literal))
		previous = literal
	}
	return states
}

func (f *prefilter) assignColumns(all literalSet) {
	for literal := range all {
		for _, b := range []byte(literal) {
			if f.class[b] == 0 {
				f.class[b] = uint8(f.width)
				f.width++
			}
		}
	}
	for digit := '1'; digit <= '9'; digit++ {
		f.class[digit] = f.class['0']
	}
}

func (f *prefilter) row(state uint16) []uint16 { return f.next[int(state)*f.width:][:f.width] }

// buildTrie builds the trie of literals, with state numbers in the cells.
func (f *prefilter) buildTrie(all literalSet, states int) {
	f.next, f.ends = make([]uint16, states*f.width), make([]satisfied, states)
	var latest uint16
	for literal, clauses := range all {
		var state uint16
		for _, b := range []byte(literal) {
			cell := &f.row(state)[f.class[b]]
			if *cell == 0 {
				latest++
				*cell = latest
			}
			state = *cell
		}
		f.ends[state] = clauses
	}
}

// linkSuffixes fills the trie's empty cells from each state's longest proper suffix,
// and gives the cells their final form. A suffix is shorter, so its row is final first.
func (f *prefilter) linkSuffixes() {
	suffix := make([]uint16, len(f.ends))
	for queue := make([]uint16, 1, len(f.ends)); len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		row, fallbacks := f.row(state), f.row(suffix[state])
		for column, child := range row {
			if child == 0 {
				row[column] = fallbacks[column]
				continue
			}
			if state != 0 {
				suffix[child] = fallbacks[column] >> 1
				f.ends[child].add(&f.ends[suffix[child]])
			}
			row[column] = child << 1
			if f.ends[child] != (satisfied{}) {
				row[column]++
			}
			queue = append(queue, child)
		}
	}
}

// candidates returns a bit for each of the first filterWidth expressions that may match line.
func (f *prefilter) candidates(line []byte) uint64 {
	first, _ := f.allCandidates(line)
	return first
}

// allCandidates returns the words of the set of expressions that may match line.
func (f *prefilter) allCandidates(line []byte) (first, second uint64) {
	seen := f.alwaysSatisfied
	cell := f.step(0, literals.Edge[0], &seen)
	for _, b := range line {
		cell = f.step(cell, b, &seen)
	}
	f.step(cell, literals.Edge[0], &seen)
	return seen[0][0] & seen[1][0] & seen[2][0], seen[0][1] & seen[1][1] & seen[2][1]
}

func (f *prefilter) step(cell uint16, b byte, seen *satisfied) uint16 {
	cell = f.next[int(cell>>1)*f.width+int(f.class[b])]
	if cell&1 != 0 {
		seen.add(&f.ends[cell>>1])
	}
	return cell
}
