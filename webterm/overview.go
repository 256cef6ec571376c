package webterm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/supervisor"
)

const (
	// A workspace lists endedAtFirst of its ended sessions, or matchesAtFirst under a filter, and
	// the page lists quietAtFirst workspaces in which nothing is live. A query can ask for more.
	endedAtFirst   = 3
	matchesAtFirst = 25
	quietAtFirst   = 20

	// A failure leads the page for freshFailure, and at most mostFailures do.
	freshFailure = 10 * time.Minute
	mostFailures = 3
	// lasting is how long a program without a name must have run to be taken for a server.
	lasting = 10 * time.Second
)

// A query is what a dashboard wants to see: see Query in page/types.d.ts.
type query struct {
	Filter     string
	Sort       string // Sort is a key of columns, or "" for the latest first.
	Descending bool
	// More is how many further ended sessions to list, by workspace. Under "" it is how
	// many further workspaces.
	More map[string]int
	// Serial comes back in the overview, so that the page knows which query that answers.
	Serial int
}

// An overview answers a query with the ids of sessions, in the order to show them.
type overview struct {
	// Failed are the sessions that have just failed, in any workspace.
	Failed   []string  `json:"failed"`
	Sections []section `json:"sections"`
	// Headings are the keys of stacks to show even without a row.
	Headings []string `json:"headings"`
	// More counts the matching sessions in the workspaces that were left out.
	More int `json:"more"`
	// Asking are all the sessions that wait for input, whatever the filter.
	Asking []string `json:"asking"`
	Live   int      `json:"live"`
	Kept   int      `json:"kept"`
	Serial int      `json:"serial"`
}

// A section is the matching sessions of one workspace.
type section struct {
	Workspace string   `json:"workspace"`
	IDs       []string `json:"ids"`
	More      int      `json:"more"` // It counts those that were left out.
}

// answer leaves entries as they are.
func (q query) answer(entries []*entry, now time.Time) overview {
	view := overview{Failed: []string{}, Sections: []section{}, Asking: []string{}, Kept: len(entries), Serial: q.Serial}
	terms, ended := parseFilter(q.Filter), endedAtFirst
	var matching []*entry
	for _, e := range entries {
		if e.Live {
			view.Live++
		}
		if e.Status.State == supervisor.Input {
			view.Asking = append(view.Asking, e.ID)
		}
		if terms.matches(e.text) {
			matching = append(matching, e)
		}
	}
	if len(terms) > 0 {
		ended = matchesAtFirst
	}
	for _, e := range justFailed(matching, now) {
		view.Failed = append(view.Failed, e.ID)
	}
	// A service stays in its stack's group as well.
	matching = slices.DeleteFunc(matching, func(e *entry) bool { return e.Stack == "" && slices.Contains(view.Failed, e.ID) })

	quiet := 0
	for _, members := range q.byWorkspace(matching, now) {
		if !members[0].Live {
			quiet++
		}
		if quiet > quietAtFirst+max(0, q.More[""]) {
			view.More += len(members)
			continue
		}
		view.Sections = append(view.Sections, sectionOf(members, ended+q.More[members[0].Workspace]))
	}
	return view
}

// justFailed puts servers first, so that an agent's failing commands do not push a crash out of view.
func justFailed(entries []*entry, now time.Time) (failed []*entry) {
	for _, e := range entries {
		if hasFailed(e.summary) && now.Sub(e.Ended) < freshFailure {
			failed = append(failed, e)
		}
	}
	isServer := func(e *entry) bool { return e.Name != "" || e.uptime(now) >= lasting }
	slices.SortFunc(failed, func(a, b *entry) int { return cmp.Or(trueFirst(isServer(a), isServer(b)), latestFirst(a, b)) })
	return failed[:min(len(failed), mostFailures)]
}

// byWorkspace groups entries, each group with its live ones first. The busy workspaces come
// first, by path, and then the quiet ones, by their latest end. A column sorts within each,
// so that its heading stays where it was clicked.
func (q query) byWorkspace(entries []*entry, now time.Time) (groups [][]*entry) {
	slices.SortFunc(entries, func(a, b *entry) int {
		if a.Live && b.Live {
			return cmp.Or(strings.Compare(a.Workspace, b.Workspace), latestFirst(a, b))
		}
		return cmp.Or(trueFirst(a.Live, b.Live), latestFirst(a, b))
	})
	places := map[string]int{}
	for _, e := range entries {
		if _, seen := places[e.Workspace]; !seen {
			places[e.Workspace] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[e.Workspace]] = append(groups[places[e.Workspace]], e)
	}
	column := columns[q.Sort]
	if column == nil {
		return groups
	}
	for _, members := range groups {
		slices.SortFunc(members, func(a, b *entry) int {
			order := column(a, b, now)
			if q.Descending {
				order = -order
			}
			return cmp.Or(trueFirst(a.Live, b.Live), order, latestFirst(a, b))
		})
	}
	return groups
}

// sectionOf lists the live members, each service of a stack that is up, and as many
// others as there is room for.
func sectionOf(members []*entry, room int) section {
	s := section{Workspace: members[0].Workspace, IDs: []string{}}
	up, listed := map[string]bool{}, map[[2]string]bool{}
	for _, e := range members {
		service := [2]string{e.Stack, e.Name}
		switch {
		case e.Live:
			up[e.Stack] = e.Stack != ""
		case up[e.Stack] && !listed[service]:
		case room > 0:
			room--
		default:
			s.More++
			continue
		}
		listed[service] = true
		s.IDs = append(s.IDs, e.ID)
	}
	return s
}

// listed returns the ids that have a row.
func (view overview) listed() map[string]bool {
	ids := map[string]bool{}
	for _, s := range append([]section{{IDs: view.Failed}}, view.Sections...) {
		for _, id := range s.IDs {
			ids[id] = true
		}
	}
	return ids
}
