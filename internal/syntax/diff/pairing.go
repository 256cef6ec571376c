package diff

import (
	"fmt"
	"slices"
)

// A signature is what two declarations of one type must share to be paired by a rule.
type signature struct{ nodeType, qualifier, name, detail string }

// A rule returns a declaration's signature, or false if it does not apply to it.
type rule func(*declaration) (signature, bool)

func (d *declaration) signature(detail string) signature {
	return signature{d.node.Type(), d.qualifier, d.baseName, detail}
}

func sameText(d *declaration) (signature, bool) { return d.signature(d.comparedText()), true }

func sameParameters(d *declaration) (signature, bool) {
	return signature{d.node.Type(), d.qualifier, d.name, d.parameters}, d.name != ""
}

func sameNameOrSubject(d *declaration) (signature, bool) {
	return d.signature(d.subject), d.name != "" || d.subject != ""
}

func sameTextAnywhere(d *declaration) (signature, bool) {
	return signature{nodeType: d.node.Type(), name: d.name, detail: d.comparedText()}, true
}

func sameTextButForName(d *declaration) (signature, bool) {
	return signature{nodeType: d.node.Type(), qualifier: d.qualifier, detail: d.textWithoutName()}, d.canBeRenamed()
}

func samePlaceWithoutName(d *declaration) (signature, bool) {
	return signature{nodeType: d.node.Type(), detail: fmt.Sprint(*d.location())}, d.name == ""
}

// pairVersions sets the partner of every declaration that is in both versions.
func pairVersions(older, newer *version) {
	pairSiblings(older.topLevel, newer.topLevel)
	// What is left may have moved to another parent.
	pairBy(sameTextAnywhere, older.all, newer.all)
}

// pairSiblings pairs the children of two partners. The surest evidence goes first.
func pairSiblings(older, newer []*declaration) {
	if len(older) == 0 || len(newer) == 0 {
		return
	}
	for _, r := range []rule{sameText, sameParameters, sameNameOrSubject, sameTextAnywhere, sameTextButForName, samePlaceWithoutName} {
		pairBy(r, older, newer)
	}
	pairAlike(older, newer)
}

func pair(older, newer *declaration) {
	older.partner, newer.partner = newer, older
	pairSiblings(older.children, newer.children)
}

func isPaired(d *declaration) bool { return d.partner != nil }

// pairBy pairs the declarations that have the same signature, first with first.
func pairBy(r rule, older, newer []*declaration) {
	waiting := map[signature][]*declaration{}
	for _, d := range newer {
		if isPaired(d) {
			continue
		}
		if s, ok := r(d); ok {
			waiting[s] = append(waiting[s], d)
		}
	}
	for _, d := range older {
		if isPaired(d) || len(waiting) == 0 {
			continue
		}
		s, ok := r(d)
		if !ok {
			continue
		}
		queue := waiting[s]
		for len(queue) > 0 && !isPaired(d) {
			// A candidate may have been paired since, along with its parent.
			if !isPaired(queue[0]) {
				pair(d, queue[0])
			}
			queue = queue[1:]
			waiting[s] = queue
		}
	}
}

// searchWidth is how many candidates pairAlike tries on each side of the likeliest.
// It keeps the time linear when thousands of declarations differ.
const searchWidth = 32

// pairAlike pairs each declaration with the most similar one of its type, if that is similar enough.
func pairAlike(older, newer []*declaration) {
	type group struct {
		nodeType string
		named    bool
	}
	candidates := map[group][]*declaration{}
	for _, d := range slices.DeleteFunc(slices.Clone(newer), isPaired) {
		g := group{d.node.Type(), d.name != ""}
		candidates[g] = append(candidates[g], d)
	}
	likeliest := map[group]int{}
	for _, d := range slices.DeleteFunc(slices.Clone(older), isPaired) {
		if d.name != "" && !d.canBeRenamed() {
			continue
		}
		g := group{d.node.Type(), d.name != ""}
		list, middle := candidates[g], likeliest[g]
		best, bestScore := -1, 0.0
		for i := max(0, middle-searchWidth); i < min(len(list), middle+searchWidth); i++ {
			if isPaired(list[i]) {
				continue
			}
			if score := likeness(d, list[i]); score > bestScore {
				best, bestScore = i, score
			}
		}
		if bestScore >= minLikeness {
			pair(d, list[best])
			middle = best
		}
		likeliest[g] = min(middle+1, len(list))
	}
}
