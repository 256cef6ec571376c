package digest

import (
	"math/bits"
	"slices"
	"sync"
)

// Matcher is a set of patterns. It is safe for concurrent use.
type Matcher struct {
	banks func() []bank
}

// bank is as many rules as one prefilter can tell apart.
type bank struct {
	rules  []*rule
	filter *prefilter
}

// New returns a Matcher for the user's patterns, which are tried first, and
// the built-in ones. A user's pattern replaces a built-in one of the same name.
// Nothing is compiled until the first digest.
func New(user []Pattern) (*Matcher, error) {
	var table []entry
	replaced := map[string]bool{}
	for _, p := range user {
		if err := p.Check(); err != nil {
			return nil, err
		}
		table = append(table, entry{Pattern: p, isUsers: true})
		replaced[p.Name] = true
	}
	return &Matcher{banks: sync.OnceValue(func() []bank {
		kept := slices.DeleteFunc(builtins(), func(e entry) bool { return replaced[e.Name] })
		return newBanks(append(table, kept...))
	})}, nil
}

func newBanks(table []entry) []bank {
	var banks []bank
	index := 0
	for entries := range slices.Chunk(table, bankWidth) {
		var rules []*rule
		var sources []string
		for _, e := range entries {
			rules = append(rules, &rule{
				entry: e, index: index,
				main: compileLazily(e.Regex), detail: compileLazily(e.Detail),
				consequence: compileHint(e.Consequence), ignore: compileHint(e.Ignore),
				until: compileHint(e.Until), explain: compileHint(e.Explain),
			})
			sources = append(sources, e.Regex)
			index++
		}
		banks = append(banks, bank{rules, newPrefilter(sources)})
	}
	return banks
}

// firstMatch returns the first rule that matches line, and its match. The rule is nil
// if there is none.
func firstMatch(banks []bank, line []byte) (*rule, match) {
	for _, b := range banks {
		first, second := b.filter.allCandidates(line)
		if first|second == 0 {
			continue
		}
		for word, set := range (expressionSet{first, second}) {
			for ; set != 0; set &= set - 1 {
				r := b.rules[word*filterWidth+bits.TrailingZeros64(set)]
				if m, found := r.main().find(line); found {
					return r, m
				}
			}
		}
	}
	return nil, match{}
}

// ruleForLevel returns the rule for a line that only its prefix calls an error
// or a warning. It is nil for other levels, and if the user has replaced it.
func ruleForLevel(banks []bank, level string) *rule {
	var name string
	switch level {
	case "error":
		name = "Generic-Error"
	case "warning":
		name = "Generic-Warning"
	default:
		return nil
	}
	for _, b := range slices.Backward(banks) {
		for _, r := range slices.Backward(b.rules) {
			if r.Name == name && !r.isUsers {
				return r
			}
		}
	}
	return nil
}
