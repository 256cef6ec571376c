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
	worthWarning     = 0.2
	worthInfo        = 0.05
	// The shares are what remains of a worth in each case.
	shareFar       = 0.4  // The error is far from any sign of failure.
	shareHarmless  = 0.3  // Its CI step passed, or it is the CI system's own line.
	shareRepeated  = 0.7  // Its pattern has one more group that is worth more.
	shareMember    = 0.7  // It is a further member of its group.
	shareExplained = 0.6  // The last words come long after a firm error, or soon after a crash.
	shareSettled   = 0.29 // The last words come soon after a firm error, so only complaints are of use.
	shareFirmFar   = 0.6  // The firm error, and all of its pattern, are far from any sign of failure.
	shareInRun     = 0.9  // One more line of the same pattern comes directly before it.
	// nearLines is the distance from a failure at which an error has lost half of what it can lose.
	nearLines = 60
	// lateLines is how far an error may follow the failure that it explains.
	lateLines = 10
	// nearLinesFirm is the same for a firm error.
	nearLinesFirm = 1000
)

// isFirm reports whether the group is a cause wherever it stands. Tests that
// pass also log exceptions, but they do not print a compiler's errors.
func (g *group) isFirm() bool { return g.rank == rankError && g.rule.isFirm() }

func (r *rule) isFirm() bool {
	return r.isUsers || !r.Fallback && slices.Contains([]string{"build", "test", "lint", "format"}, r.Category)
}

// A ranking tells what each group of one log is worth.
type ranking struct {
	groups []*group
	// failures has the lines that say that something failed, in order, or else the last line.
	failures []int64
	// failedStep is the first CI step that failed, or else 0. Later ones may print its reports.
	failedStep int
	// nearest has each pattern's least distance. A pattern's firm errors share it, and so stay in log order.
	nearest map[*rule]int64
	worth   map[*group]float64
}

func newRanking(groups []*group, lastLine int64) *ranking {
	r := &ranking{groups: groups, nearest: map[*rule]int64{}, worth: map[*group]float64{}}
	var failedSteps []int
	for _, g := range groups {
		if g.rank == rankConsequence {
			r.failures = append(r.failures, g.Number, g.Last)
		}
		if g.rank == rankConsequence || g.rank == rankError && g.rule.Category == "ci" {
			failedSteps = append(failedSteps, g.firstStep)
		}
	}
	if len(failedSteps) > 0 {
		r.failedStep = slices.Min(failedSteps)
	}
	r.failures = append(r.failures, lastLine)
	slices.Sort(r.failures)
	for _, g := range groups {
		if least, ok := r.nearest[g.rule]; g.isFirm() && (!ok || r.distance(g) < least) {
			r.nearest[g.rule] = r.distance(g)
		}
	}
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
	return g.isAside || g.lastStep < r.failedStep
}

func (r *ranking) worthAlone(g *group) float64 {
	var worth float64
	switch {
	case g.isFirm():
		worth = worthFirm * falling(r.nearest[g.rule], nearLinesFirm, shareFirmFar)
	case g.rank == rankError:
		worth = worthCrash * falling(r.distance(g), nearLines, shareFar)
	case g.rank == rankLooseError:
		worth = worthLoose * falling(r.distance(g), nearLines, shareFar)
	case g.rank == rankConsequence:
		worth = worthConsequence
	case g.rank == rankWarning:
		return worthWarning
	default:
		return worthInfo
	}
	if g.rank < rankConsequence && !g.isFirm() {
		worth *= max(shareFar, math.Pow(shareInRun, float64(g.placeInRun)))
	}
	if r.isHarmless(g) {
		worth *= shareHarmless
	}
	return worth
}

// falling is 1 at no distance and tends to floor. It is midway at half.
func falling(distance, half int64, floor float64) float64 {
	return floor + (1-floor)*float64(half)/float64(half+distance)
}

// distance counts the lines from a group to the next sign of failure.
func (r *ranking) distance(g *group) int64 {
	distance := int64(math.MaxInt32)
	for _, line := range []int64{g.Number, g.Last} {
		if i, _ := slices.BinarySearch(r.failures, line); i < len(r.failures) {
			distance = min(distance, r.failures[i]-line)
		}
	}
	return distance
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
			r.worth[g] *= shareFar + (1-shareFar)*math.Pow(shareRepeated, float64(better[k]))
		}
		better[k]++
	}
}

// best returns the groups, the worthiest first.
func (r *ranking) best() []*group {
	return slices.SortedStableFunc(slices.Values(r.groups), func(a, b *group) int { return cmp.Compare(r.worth[b], r.worth[a]) })
}

// isSettled reports whether a firm error comes shortly before the given line.
func (r *ranking) isSettled(line int64) bool {
	return r.lastWordsWorth(line) < worthLastWords*shareExplained
}

// lastWordsWorth is what the lines before a failure at the given line are
// worth, in view of the errors that may explain it already.
func (r *ranking) lastWordsWorth(line int64) float64 {
	worth := worthLastWords
	for _, g := range r.groups {
		if g.rank != rankError || g.Number > line+lateLines || r.isHarmless(g) {
			continue
		}
		isNear := line-g.Number <= nearLines || g.Last <= line && line-g.Last <= nearLines
		switch {
		case g.isFirm() && isNear:
			return worthLastWords * shareSettled
		case g.isFirm() || isNear:
			worth = worthLastWords * shareExplained
		}
	}
	return worth
}
