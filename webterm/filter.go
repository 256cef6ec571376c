package webterm

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/paddock/paddock/supervisor"
)

// A filter is the terms that were typed in the dashboard's filter. A session must have them all.
type filter []string

// filterTerm matches a word, or an exit status as the page or ls writes it.
var filterTerm = regexp.MustCompile(`exit[ =]+(\d+)\b|\S+`)

func parseFilter(typed string) (terms filter) {
	for _, match := range filterTerm.FindAllStringSubmatch(strings.ToLower(typed), -1) {
		term := match[0]
		if match[1] != "" {
			term = "exit " + match[1] + "\n" // The line's end keeps 1 from finding 130.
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

// searchText is all that a filter looks at, in lower case, with one fact on each line.
func searchText(m summary, state string) string {
	facts := []string{state, m.ID, m.Name, m.Title, m.Latest, m.Question, m.Workspace}
	for _, port := range m.Ports {
		facts = append(facts, fmt.Sprintf(":%d", port.Port))
	}
	return strings.ToLower(strings.Join(facts, "\n")) + "\n"
}

// stateLabels are the labels of page/format.js that differ from the name of their state.
var stateLabels = map[supervisor.State]string{
	supervisor.Input: "needs input", supervisor.Timeout: "timed out", supervisor.Limit: "out of memory",
}

// stateWords are the words for a session's state on the page and in ls.
func stateWords(m summary, info supervisor.Info) []string {
	status := m.Status
	words := []string{cmp.Or(string(status.Condition), string(status.State)), stateLabels[status.State]}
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
	add(status.Hidden, "needs password")
	add(status.GaveUp, "gave up, gave_up gave-up")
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
