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
	rule *rule
	rank rank
	// firstStep and lastStep are the CI steps of the first and the last finding.
	firstStep, lastStep int
	isAside             bool      // It is set if every finding is.
	placeInRun          int       // It is that of the first finding.
	words               []uint64  // These are the hashes of the first message's words.
	samples             []*sample // The first finding is kept, and for errors so are further different ones.
}

// sample is a finding as it is shown.
type sample struct {
	line, detail Hit
	// heading is the file's name, where the line itself does not give it.
	heading  string
	source   string
	position int
	logged   []pastLine // These are kept only until the clues are final.
	clues    []keptClue
}

func (s *sample) String() string {
	text := strings.TrimSpace(s.line.Text)
	if strings.HasPrefix(text, "___") && strings.HasSuffix(text, "___") { // It is one of pytest's headings.
		text = strings.TrimSpace(strings.Trim(text, "_")) + ":"
	}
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
// It returns the sample that f became if that needs an explanation, and otherwise nil.
func (g *grouper) add(f *finding, recapFrom int64) *sample {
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
		return nil // MSBuild ends each diagnostic with its project, in brackets.
	}
	g.counts[f.rank]++
	var kept *sample
	switch {
	case matched != nil:
		kept = matched.add(f)
	case len(g.ranked[f.rank]) < maxGroups:
		matched = newGroup(f)
		kept = matched.samples[0]
		matched.words = slices.Clone(g.words)
		g.exact[key] = matched
		g.families[familyKey] = append(g.families[familyKey], matched)
		g.ranked[f.rank] = append(g.ranked[f.rank], matched)
	case f.rank < rankConsequence:
		g.latest[f.rank], *f = *f, g.latest[f.rank] // They trade buffers, which saves a copy.
	}
	if kept == nil || matched.rank >= rankWarning {
		return nil
	}
	if len(matched.samples) > maxExplained {
		kept.logged = nil
		return nil
	}
	return kept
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
	return &group{rule: f.rule, rank: f.rank, firstStep: f.step, lastStep: f.step, isAside: f.isAside, placeInRun: f.placeInRun,
		samples: []*sample{first}, Group: Group{
			Severity: f.rank.severity(), Pattern: f.rule.Name, Code: text(codeField), Count: 1,
			Number: f.number, Last: f.number, Text: first.String(),
			File: text(fileField), Line: line, Col: col, Message: text(messageField), Source: first.source,
		}}
}

func newSample(f *finding) *sample {
	s := &sample{line: Hit{f.number, clip(f.line, f.focus)}, detail: Hit{f.detailNumber, clip(f.detail, 0)}}
	s.position, s.logged = f.position, f.logged
	if !bytes.HasPrefix(f.line, f.source) {
		s.source = clip(f.source, 0)
	}
	if f.rule.UnderFile {
		s.heading = clip(f.fields[fileField], 0)
	}
	return s
}

// isEcho reports whether s says no more than the group's first sample.
func (g *group) isEcho(s *sample) bool {
	first := g.samples[0]
	if g.rule.Heading && s.detail.Text != "" {
		// A bare assertion says little, so the lines around it may differ in what matters.
		return s.detail.Text == first.detail.Text && strings.Contains(s.detail.Text, ": ")
	}
	return !g.isFirm() && sameButForNumbers([]byte(s.String()), []byte(first.String()))
}

// add counts f, and returns its sample if the group keeps one.
func (g *group) add(f *finding) *sample {
	g.Count++
	g.Last, g.lastStep = f.number, f.step
	g.isAside = g.isAside && f.isAside
	if g.rank >= rankConsequence || g.Count > maxSamples {
		return nil
	}
	s := newSample(f)
	if slices.ContainsFunc(g.samples, func(old *sample) bool {
		return old.line.Text == s.line.Text && old.detail.Text == s.detail.Text && old.heading == s.heading
	}) {
		return nil
	}
	g.samples = append(g.samples, s)
	return s
}
