package digest

import (
	"cmp"
	"math"
	"slices"
)

// The worth of a line, from 0 to 1, says how much a summary needs it.
const (
	worthFirm        = 1.0  // It is a compiler's, a linter's or a test runner's error.
	worthCrash       = 0.9  // It is another known error, just before the failure.
	worthLoose       = 0.8  // It merely says "error", just before the failure.
	worthLastWords   = 0.85 // It is what came last before a failure that nothing else explains.
	worthLastError   = 0.7  // The log's last error is worth at least this.
	worthConsequence = 0.4
	worthWarning     = 0.25
	worthInfo        = 0.05
	// The shares are what remains of a worth in each case.
	shareFar       = 0.4  // The error is far from any sign of failure.
	shareHarmless  = 0.3  // Its CI step did not fail, or it is the CI system's own line.
	shareRepeated  = 0.85 // Its pattern has one more group that is worth more.
	shareMember    = 0.7  // It is a further member of its group.
	shareExplained = 0.5  // The last words come long after a firm error, or soon after a crash.
	// nearLines is the distance from a failure at which an error has lost half of what it can lose.
	nearLines = 60
)

// isFirm reports whether the group is a cause wherever it stands. Tests that
// pass also log exceptions, but they do not print a compiler's errors.
func (g *group) isFirm() bool {
	if g.rank != rankError || g.rule.Fallback {
		return false
	}
	return g.rule.isUsers || slices.Contains([]string{"build", "test", "lint", "format"}, g.rule.Category)
}

// A ranking tells what each group of one log is worth.
type ranking struct {
	groups []*group
	// failures has the lines that say that something failed, in order, or else the last line.
	failures    []int64
	failedSteps map[int]bool
	worth       map[*group]float64
}

func newRanking(groups []*group, lastLine int64) *ranking {
	r := &ranking{groups: groups, failedSteps: map[int]bool{}, worth: map[*group]float64{}}
	for _, g := range groups {
		if g.rank == rankConsequence {
			r.failures = append(r.failures, g.Number, g.Last)
		}
		if g.rank == rankConsequence || g.rank == rankError && g.rule.Category == "ci" {
			r.failedSteps[g.firstStep], r.failedSteps[g.lastStep] = true, true
		}
	}
	r.failures = append(r.failures, lastLine)
	slices.Sort(r.failures)
	var lastError *group
	for _, g := range groups {
		r.worth[g] = r.worthAlone(g)
		if g.rank < rankConsequence && !r.isHarmless(g) && (lastError == nil || g.Number > lastError.Number) {
			lastError = g
		}
	}
	r.discountRepeats()
	if lastError != nil {
		r.worth[lastError] = max(r.worth[lastError], worthLastError)
	}
	return r
}

func (r *ranking) isHarmless(g *group) bool {
	return g.isAside || len(r.failedSteps) > 0 && !r.failedSteps[g.firstStep] && !r.failedSteps[g.lastStep]
}

func (r *ranking) worthAlone(g *group) float64 {
	var worth float64
	switch {
	case g.isFirm():
		worth = worthFirm
	case g.rank == rankError:
		worth = worthCrash * r.nearness(g)
	case g.rank == rankLooseError:
		worth = worthLoose * r.nearness(g)
	case g.rank == rankConsequence:
		worth = worthConsequence
	case g.rank == rankWarning:
		return worthWarning
	default:
		return worthInfo
	}
	if r.isHarmless(g) {
		worth *= shareHarmless
	}
	return worth
}

// nearness is 1 for a group just before a failure, and falls to shareFar.
func (r *ranking) nearness(g *group) float64 {
	distance := int64(math.MaxInt32)
	for _, line := range []int64{g.Number, g.Last} {
		if i, _ := slices.BinarySearch(r.failures, line); i < len(r.failures) {
			distance = min(distance, r.failures[i]-line)
		}
	}
	return shareFar + (1-shareFar)*nearLines/float64(nearLines+distance)
}

// discountRepeats keeps one pattern's many groups from crowding out all else.
func (r *ranking) discountRepeats() {
	type kind struct {
		rule *rule
		rank rank
	}
	better := map[kind]int{}
	for _, g := range r.best() {
		k := kind{g.rule, g.rank}
		if g.rank < rankWarning {
			r.worth[g] *= shareFar + (1-shareFar)*math.Pow(shareRepeated*shareRepeated, float64(better[k]))
		}
		better[k]++
	}
}

// best returns the groups, the worthiest first.
func (r *ranking) best() []*group {
	return slices.SortedStableFunc(slices.Values(r.groups), func(a, b *group) int { return cmp.Compare(r.worth[b], r.worth[a]) })
}

// lastWordsWorth is what the lines before a failure at the given line are
// worth, in view of the errors that may explain it already.
func (r *ranking) lastWordsWorth(line int64) float64 {
	worth := worthLastWords
	for _, g := range r.groups {
		// An error can come a little late, where stdout and stderr are two pipes.
		if g.rank != rankError || g.Number > line+detailLines || r.isHarmless(g) {
			continue
		}
		isNear := line-g.Number <= nearLines || g.Last <= line && line-g.Last <= nearLines
		switch {
		case g.isFirm() && isNear:
			return 0
		case g.isFirm() || isNear:
			worth = worthLastWords * shareExplained
		}
	}
	return worth
}
