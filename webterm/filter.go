package webterm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock/paddock/supervisor"
)

// A filter is the terms that were typed in the dashboard's filter. A session must have them all.
type filter []string

// filterTerm matches an exit status as the page or ls writes it, a local address, or else a word.
var filterTerm = regexp.MustCompile(`exit[ =]+(\d+)\b|(?:\w+://)?(?:localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\])(:\d+)\S*|\S+`)

func parseFilter(typed string) (terms filter) {
	for _, match := range filterTerm.FindAllStringSubmatch(strings.ToLower(typed), -1) {
		term, exit, port := match[0], match[1], match[2]
		switch {
		case exit != "":
			term = "exit " + exit + "\n" // The line's end keeps 1 from finding 130.
		case port != "":
			term = port
		case term == "live" || term == "ended" || term == "failed":
			term = "\n" + term + "\n" // These must not find "deliver", "suspended" or "--last-failed".
		}
		terms = append(terms, term)
	}
	return terms
}

// matches takes a session's searchText.
func (f filter) matches(text string) bool {
	for _, term := range f {
		if !strings.Contains(text, term) {
			return false
		}
	}
	return true
}

// searchText is all that a filter looks at, in lower case, with each fact between two newlines.
func searchText(m summary, state, stackFile string) string {
	facts := []string{state, m.ID, m.Name, m.Title, m.Latest, m.Question, m.Workspace, stackFile}
	for _, port := range m.Ports {
		facts = append(facts, fmt.Sprintf(":%d", port.Port))
	}
	return joinFacts(facts...)
}

func joinFacts(facts ...string) string {
	return "\n" + strings.ToLower(strings.Join(facts, "\n")) + "\n"
}

// headings returns the keys of the stacks to show although none of their sessions may be listed.
// A service that has not started has no row, so its stack's heading is where it is found.
func (f filter) headings(stacks []*group) []string {
	keys := []string{}
	for _, g := range stacks {
		wanted := slices.ContainsFunc(g.Services, func(s Service) bool {
			return s.ID == "" && f.matches(joinFacts(s.Name, string(s.State), g.File, g.Workspace))
		})
		if len(f) == 0 {
			started := slices.ContainsFunc(g.Services, func(s Service) bool { return s.ID != "" })
			wanted = !started && (g.State == Starting || g.State == Failed)
		}
		if wanted {
			keys = append(keys, g.Key)
		}
	}
	return keys
}

// stateWords are the words for a session's state on the page and in ls.
func stateWords(m summary, info supervisor.Info) []string {
	status := m.Status
	words := []string{cmp.Or(string(status.Condition), string(status.State)), status.Label}
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	add(m.Live, "live")
	add(!m.Live, "ended")
	add(hasFailed(m), "failed")
	add(status.Unhealthy, "unhealthy")
	add(info.Lapsed, "by linger")
	add(status.Hidden, stateLabels[supervisor.Input].Label)
	add(status.GaveUp, "gave_up gave-up")
	add(status.Signal != "", "signal="+string(status.Signal))
	add(status.Left > 0, fmt.Sprintf("left=%d", status.Left))
	add(status.Restarts > 0, fmt.Sprintf("restarted restarts=%d", status.Restarts))
	if status.Exit != nil {
		words = append(words, fmt.Sprintf("exit %d", *status.Exit))
	}
	return words
}

// hasFailed reports whether a session has ended badly. One that was stopped has not.
func hasFailed(m summary) bool {
	status := m.Status
	switch status.State {
	case supervisor.Stopped:
		return false
	case supervisor.Done, supervisor.Exited:
		return !m.Live && (status.GaveUp || (status.Exit != nil && *status.Exit != 0 && !status.Accepted))
	}
	return !m.Live
}
