package digest

import (
	"cmp"
	"fmt"
	"slices"
)

// Outcome is how the command that wrote a log ended.
type Outcome int

// The outcome is Unknown for a file. A command that is Running or has Succeeded gets no last lines.
const (
	Unknown Outcome = iota
	Failed
	Succeeded
	Running
)

func (o Outcome) mayBeFailure() bool { return o == Unknown || o == Failed }

// Options says what a summary is for, and how large it may be.
type Options struct {
	// Lines and Bytes limit the summary, but for its first line. Zero is no limit.
	Lines, Bytes int
	Outcome      Outcome
	// Shown, if set, reports whether the reader sees a line of the log anyway.
	// Such a line is not repeated to explain a finding, or as a last line.
	Shown func(number int64) bool
}

// Summary is Summarize with a limit on lines alone, which is at least 1.
func (d *Digest) Summary(maxLines int) string {
	return d.Summarize(Options{Lines: max(maxLines, 1)})
}

// Summarize returns a line of counts, then the most telling findings with the
// lines that explain them, and then the log's last meaningful lines if the
// findings may not hold the cause. There is no newline at the end.
func (d *Digest) Summarize(o Options) string {
	groups := d.ordered()
	r := d.counts()
	counts := fmt.Sprintf("%s: %s, %s", plural(r.Lines, "line"), plural(r.Errors, "error"), plural(r.Warnings, "warning"))
	if r.Infos > 0 {
		counts += fmt.Sprintf(", %d info", r.Infos)
	}
	total := r.Errors + r.Warnings + r.Infos
	p := newPage(groups, o, len(counts)+len(notShown(total)))
	offers := d.offers(groups, o.Outcome)
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.worth, a.worth) })
	for _, offered := range offers {
		p.take(offered)
	}
	return counts + notShown(total-p.findings()) + p.String()
}

func notShown(findings int64) string {
	if findings <= 0 {
		return ""
	}
	return fmt.Sprintf(" (%d not shown)", findings)
}

// An offer is something that a summary could show.
type offer struct {
	worth float64
	// group and sample are nil for one of the log's last lines.
	group  *group
	sample *sample
	// clue is nil for the sample's own line.
	clue *keptClue
}

// minWorth keeps out the clues that would only fill the room.
const minWorth = 0.2

// maxEchoes is how many of a group's further members are shown if they say what its first does.
const maxEchoes = 2

func (d *Digest) offers(groups []*group, outcome Outcome) []offer {
	var offers []offer
	offerClues := func(g *group, s *sample, clues []keptClue, worth float64) {
		for i := range clues {
			if worth*clues[i].weight >= minWorth {
				offers = append(offers, offer{worth * clues[i].weight, g, s, &clues[i]})
			}
		}
	}
	ranks := newRanking(groups, d.last)
	// Of a chain of consequences, the first is the nearest to the cause.
	chainShare := 1.0
	for _, g := range groups {
		worth := ranks.worth[g]
		for i, s := range g.samples {
			if i > 0 && g.isEcho(s) {
				// It only adds a name or a number, so it comes after all else of its kind.
				if i <= maxEchoes {
					offers = append(offers, offer{min(worth, worthWarning), g, s, nil})
				}
				continue
			}
			offers = append(offers, offer{worth, g, s, nil})
			if g.rank != rankConsequence {
				offerClues(g, s, s.clues, worth)
			} else if outcome.mayBeFailure() {
				offerClues(g, s, s.clues, ranks.lastWordsWorth(s.line.Number)*max(chainShare, shareMember))
				chainShare *= fading
			}
			worth *= shareMember
		}
	}
	if outcome.mayBeFailure() {
		worth := ranks.lastWordsWorth(d.last)
		if len(d.groups.ranked[rankConsequence]) > 0 {
			worth *= shareMember
		}
		offerClues(nil, nil, d.lastLines(), worth)
	}
	return offers
}

// lastLines returns the meaningful lines at the end of the log, or else its very last.
func (d *Digest) lastLines() []keptClue {
	h := &d.history
	clues := append(h.lastOfStderr(), h.lastWords(h.end, 0)...)
	if len(clues) == 0 && h.end > 0 {
		clues = []clue{{h.at(h.end - 1), weightOpening}}
	}
	return keep(clues)
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
