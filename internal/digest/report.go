package digest

import (
	"cmp"
	"slices"
)

// Report is a digest as data.
type Report struct {
	Lines    int64 `json:"lines"`
	Errors   int64 `json:"errors"`
	Warnings int64 `json:"warnings"`
	Infos    int64 `json:"infos"`
	// Groups has errors first, causes before consequences and otherwise in log
	// order; then warnings and infos, the commonest first.
	Groups []Group `json:"groups"`
	// Ungrouped counts the findings that came after the limit on groups.
	Ungrouped int64 `json:"ungrouped,omitempty"`
	// LastLines has the log's last meaningful lines, unless an error just before the end explains it.
	LastLines []Hit `json:"last_lines,omitempty"`
}

// Group is a set of similar findings, described by the first of them.
type Group struct {
	Severity string `json:"severity"`
	Pattern  string `json:"pattern"`
	Code     string `json:"code,omitempty"`
	Count    int64  `json:"count"`
	// Number and Last are the log lines of the first and the last finding.
	Number int64  `json:"log_line"`
	Last   int64  `json:"last_log_line"`
	Text   string `json:"text"`
	// File, Line and Col are the place in the source that the tool names.
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Col     int    `json:"col,omitempty"`
	Message string `json:"message,omitempty"`
	// Source is the service, task or CI job that the line's prefix names.
	Source string `json:"source,omitempty"`
	// Explanation has the lines around the first finding that explain it, in log order.
	Explanation []Hit `json:"explanation,omitempty"`
}

// Hit is a line of the log, shortened if it is long.
type Hit struct {
	Number int64  `json:"log_line"`
	Text   string `json:"text"`
}

// ordered returns all groups in the order of Report.Groups, explained by the
// lines that have come so far.
func (d *Digest) ordered() []*group {
	d.unwrapper.flush(d.addWhole)
	d.closeFinding()
	for _, s := range d.unexplained {
		d.explain(s)
	}
	var all []*group
	for r, groups := range d.groups.ranked {
		start := len(all)
		all = append(all, groups...)
		if rank(r) >= rankWarning {
			slices.SortStableFunc(all[start:], func(a, b *group) int { return cmp.Compare(b.Count, a.Count) })
		} else if rank(r) < rankConsequence && d.groups.latest[r].rule != nil {
			latest := newGroup(&d.groups.latest[r])
			d.explain(latest.samples[0])
			all = append(all, latest)
		}
	}
	return all
}

// counts returns a Report that has only its counts.
func (d *Digest) counts() Report {
	counts := &d.groups.counts
	return Report{
		Lines:    d.lines,
		Errors:   counts[rankError] + counts[rankLooseError] + counts[rankConsequence],
		Warnings: counts[rankWarning],
		Infos:    counts[rankInfo],
	}
}

// Report returns what has been found so far.
func (d *Digest) Report() Report {
	groups := d.ordered()
	r := d.counts()
	r.Groups = make([]Group, len(groups))
	r.Ungrouped = r.Errors + r.Warnings + r.Infos
	ranks := newRanking(groups, d.last)
	for i, g := range groups {
		r.Groups[i] = g.Group
		if g.rank != rankConsequence || !ranks.isSettled(g.Number) {
			r.Groups[i].Explanation = inLogOrder(g.samples[0].clues)
		}
		r.Ungrouped -= g.Count
	}
	if !ranks.isSettled(d.last) {
		r.LastLines = inLogOrder(d.lastLines())
	}
	return r
}

func inLogOrder(clues []keptClue) []Hit {
	var hits []Hit
	for _, c := range clues {
		hits = append(hits, c.Hit)
	}
	slices.SortFunc(hits, byNumber)
	return hits
}

func byNumber(a, b Hit) int { return cmp.Compare(a.Number, b.Number) }

// Errors returns the most telling error lines, at most limit, in log order:
// one for each group, then the lines that complete those, then further members.
func (d *Digest) Errors(limit int) []Hit {
	groups := slices.DeleteFunc(newRanking(d.ordered(), d.last).best(), func(g *group) bool { return g.rank >= rankWarning })
	var hits []Hit
	add := func(hit Hit) {
		if hit.Text != "" && len(hits) < limit && !slices.Contains(hits, hit) {
			hits = append(hits, hit)
		}
	}
	for _, g := range groups {
		add(g.samples[0].line)
	}
	for _, g := range groups {
		add(g.samples[0].detail)
	}
	for depth := 1; depth < maxSamples; depth++ {
		for _, g := range groups {
			if depth < len(g.samples) {
				add(g.samples[depth].line)
			}
		}
	}
	slices.SortFunc(hits, byNumber)
	return hits
}
