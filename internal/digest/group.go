package digest

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
)

// wordsPerDifference is how many words a message needs for each one in which
// it may differ from its group.
const wordsPerDifference = 4

// group is the findings that share a pattern, a rank and a code, and whose
// messages are alike.
type group struct {
	Group
	rank    rank
	words   []uint64 // These are the hashes of the first message's words.
	samples []sample // The first finding is kept, and for errors so are further different ones.
}

// sample is a finding as it is shown.
type sample struct {
	line, detail Hit
	// heading is the file's name, where the line itself does not give it.
	heading string
}

func (s sample) String() string {
	text := strings.TrimSpace(s.line.Text)
	if s.heading != "" {
		text = s.heading + ":" + text
	}
	if s.detail.Text != "" {
		text += " " + strings.TrimSpace(s.detail.Text)
	}
	return text
}

// family is what findings must share before their messages are compared.
type family struct {
	rule, words int
	rank        rank
	code        uint64
}

type grouper struct {
	seed     maphash.Seed
	counts   [rankCount]int64
	ranked   [rankCount][]*group // Each rank's groups are in log order.
	families map[family][]*group
	exact    map[uint64]*group
	// latest is the last error of each rank for which there was no room: a
	// program's last words are often the cause of its end.
	latest [rankConsequence]finding
	words  []uint64
}

func newGrouper() grouper {
	return grouper{seed: maphash.MakeSeed(), families: map[family][]*group{}, exact: map[uint64]*group{}}
}

// add counts f in its group, unless it repeats a group from before recapFrom.
func (g *grouper) add(f *finding, recapFrom int64) {
	g.words = g.words[:0]
	if f.rank != rankInfo { // Stack frames and file lists are one group each.
		g.words = appendWords(g.words, f.subject())
	}
	familyKey := family{f.rule.index, len(g.words), f.rank, maphash.Bytes(g.seed, f.fields[codeField])}
	key := maphash.Comparable(g.seed, familyKey)
	for _, word := range g.words {
		key = (key ^ word) * fnvPrime
	}
	matched := g.exact[key]
	if matched == nil && len(g.words) >= wordsPerDifference {
		matched = g.similar(familyKey)
	}
	if matched != nil && matched.Number < recapFrom && bytes.HasSuffix(f.line, []byte("]")) {
		return // MSBuild ends each diagnostic with its project, in brackets.
	}
	g.counts[f.rank]++
	switch {
	case matched != nil:
		matched.add(f)
	case len(g.ranked[f.rank]) < maxGroups:
		matched = newGroup(f)
		matched.words = slices.Clone(g.words)
		g.exact[key] = matched
		g.families[familyKey] = append(g.families[familyKey], matched)
		g.ranked[f.rank] = append(g.ranked[f.rank], matched)
	case f.rank < rankConsequence:
		g.latest[f.rank], *f = *f, g.latest[f.rank] // They trade buffers, which saves a copy.
	}
}

// similar returns a recent group of the family in which few of the words
// differ from g.words, or nil.
func (g *grouper) similar(familyKey family) *group {
	groups := g.families[familyKey]
	for _, candidate := range groups[max(0, len(groups)-maxCompared):] {
		spare := len(g.words) / wordsPerDifference
		for i := 0; i < len(g.words) && spare >= 0; i++ {
			if g.words[i] != candidate.words[i] {
				spare--
			}
		}
		if spare >= 0 {
			return candidate
		}
	}
	return nil
}

func newGroup(f *finding) *group {
	text := func(name field) string { return clip(f.fields[name], 0) }
	line, _ := strconv.Atoi(text(lineField))
	col, _ := strconv.Atoi(text(colField))
	first := newSample(f)
	return &group{rank: f.rank, samples: []sample{first}, Group: Group{
		Severity: f.rank.severity(), Pattern: f.rule.Name, Code: text(codeField), Count: 1,
		Number: f.number, Last: f.number, Text: first.String(),
		File: text(fileField), Line: line, Col: col, Message: text(messageField),
	}}
}

func newSample(f *finding) sample {
	s := sample{line: Hit{f.number, clip(f.line, f.focus)}, detail: Hit{f.detailNumber, clip(f.detail, 0)}}
	if f.rule.UnderFile {
		s.heading = clip(f.fields[fileField], 0)
	}
	return s
}

func (g *group) add(f *finding) {
	g.Count++
	g.Last = f.number
	if g.rank >= rankConsequence || g.Count > maxSamples {
		return
	}
	s := newSample(f)
	if !slices.ContainsFunc(g.samples, func(old sample) bool {
		return old.line.Text == s.line.Text && old.detail.Text == s.detail.Text && old.heading == s.heading
	}) {
		g.samples = append(g.samples, s)
	}
}
