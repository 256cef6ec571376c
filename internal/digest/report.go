package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
}

// Hit is a line of the log, shortened if it is long.
type Hit struct {
	Number int64
	Text   string
}

// ordered returns all groups in the order of Report.Groups.
func (d *Digest) ordered() []*group {
	d.closeFinding()
	var all []*group
	for r, groups := range d.groups.ranked {
		start := len(all)
		all = append(all, groups...)
		if rank(r) >= rankWarning {
			slices.SortStableFunc(all[start:], func(a, b *group) int { return cmp.Compare(b.Count, a.Count) })
		} else if rank(r) < rankConsequence && d.groups.latest[r].rule != nil {
			all = append(all, newGroup(&d.groups.latest[r]))
		}
	}
	return all
}

// groupsToShow returns the first n groups, except that the log's last error takes
// the last place if it would be left out.
func groupsToShow(groups []*group, n int) []*group {
	if n >= len(groups) {
		return groups
	}
	chosen, last := slices.Clone(groups[:n]), 0
	for i, g := range groups {
		if g.rank < rankConsequence && g.Number > groups[last].Number {
			last = i
		}
	}
	if last >= n && n > 1 {
		chosen[n-1] = groups[last]
	}
	return chosen
}

// Report returns what has been found so far.
func (d *Digest) Report() Report {
	groups, counts := d.ordered(), &d.groups.counts
	r := Report{
		Lines:    d.lines,
		Errors:   counts[rankError] + counts[rankLooseError] + counts[rankConsequence],
		Warnings: counts[rankWarning],
		Infos:    counts[rankInfo],
		Groups:   make([]Group, len(groups)),
	}
	r.Ungrouped = r.Errors + r.Warnings + r.Infos
	for i, g := range groups {
		r.Groups[i] = g.Group
		r.Ungrouped -= g.Count
	}
	return r
}

// Summary returns a line of counts and then a line per group: at most maxLines
// lines but at least one, with no newline at the end. Lines to spare go to
// further members of the groups of errors.
func (d *Digest) Summary(maxLines int) string {
	r, groups := d.Report(), d.ordered()
	room := max(maxLines-1, 0)
	shown := groupsToShow(groups, room)
	counts := fmt.Sprintf("%s: %s, %s", plural(r.Lines, "line"), plural(r.Errors, "error"), plural(r.Warnings, "warning"))
	if r.Infos > 0 {
		counts += fmt.Sprintf(", %d info", r.Infos)
	}
	hidden := r.Errors + r.Warnings + r.Infos
	var body strings.Builder
	others := extraSamples(shown, room-len(shown))
	for i, g := range shown {
		hidden -= g.Count
		fmt.Fprintf(&body, "\n%dx %s, line %d: %s", g.Count, g.Severity, g.Number, g.Text)
		for _, s := range others[i] {
			fmt.Fprintf(&body, "\n   also line %d: %s", s.line.Number, s)
		}
	}
	if hidden > 0 {
		counts += fmt.Sprintf(" (%d not shown)", hidden)
	}
	return counts + body.String()
}

// extraSamples shares room evenly among the groups' samples after the first.
func extraSamples(groups []*group, room int) [][]sample {
	others := make([][]sample, len(groups))
	for depth := 1; depth < maxSamples; depth++ {
		for i, g := range groups {
			if room > 0 && depth < len(g.samples) {
				others[i] = append(others[i], g.samples[depth])
				room--
			}
		}
	}
	return others
}

// Errors returns the most telling error lines, at most limit, in log order:
// one for each group, then the lines that explain those, then further members.
func (d *Digest) Errors(limit int) []Hit {
	limit = max(limit, 0)
	groups := slices.DeleteFunc(d.ordered(), func(g *group) bool { return g.rank >= rankWarning })
	groups = groupsToShow(groups, limit)
	var hits []Hit
	for _, g := range groups {
		hits = append(hits, g.samples[0].line)
	}
	for _, g := range groups {
		if detail := g.samples[0].detail; detail.Text != "" && len(hits) < limit && !slices.Contains(hits, detail) {
			hits = append(hits, detail)
		}
	}
	for _, s := range slices.Concat(extraSamples(groups, limit-len(hits))...) {
		hits = append(hits, s.line)
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Number, b.Number) })
	return hits
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
