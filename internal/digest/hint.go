package digest

import (
	"regexp/syntax"
	"sync"
)

// A hint is an expression that is only asked whether it matches. Each of its
// alternatives is prefiltered and run alone, because one that is not anchored
// would make package regexp try them all at every offset.
type hint struct {
	filter       *prefilter
	alternatives []*expression
}

// compileHint returns a function that compiles a checked expression when it is first needed.
func compileHint(source string) func() *hint {
	return sync.OnceValue(func() *hint {
		sources := alternativesOf(source)
		h := &hint{filter: newPrefilter(sources)}
		for _, alternative := range sources {
			h.alternatives = append(h.alternatives, compile(alternative))
		}
		return h
	})
}

func alternativesOf(source string) []string {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil || tree.Op != syntax.OpAlternate || len(tree.Sub) > filterWidth {
		return []string{source}
	}
	var sources []string
	for _, alternative := range tree.Sub {
		sources = append(sources, alternative.String())
	}
	return sources
}

func (h *hint) matches(line []byte) bool {
	candidates := h.filter.candidates(line)
	for i, e := range h.alternatives {
		if candidates&(1<<i) != 0 && e.matches(line) {
			return true
		}
	}
	return false
}
