package webterm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// An entry is a session as the dashboard searches and sorts it.
type entry struct {
	summary
	session *supervisor.Session
	text    string // It is the summary's searchText.
	state   string // It is the summary's stateWords.
	// rankTime is when the session ended, or was last active if it is lost. While it is
	// live it is when it was created, so that a restart does not move its row.
	rankTime time.Time
}

func newEntry(m summary, info supervisor.Info) *entry {
	state := strings.Join(stateWords(m, info), "\n")
	e := &entry{summary: m, text: searchText(m, state, info.Stack), state: state, rankTime: info.Created}
	if !m.Live {
		e.rankTime = cmp.Or(m.Ended, m.Active)
	}
	return e
}

// columns compare two sessions by each column of the table, in ascending order.
var columns = map[string]func(a, b *entry, now time.Time) int{
	"name":   func(a, b *entry, _ time.Time) int { return strings.Compare(a.sortName(), b.sortName()) },
	"state":  func(a, b *entry, _ time.Time) int { return a.compareState(b) },
	"uptime": func(a, b *entry, now time.Time) int { return cmp.Compare(a.uptime(now), b.uptime(now)) },
	"cpu":    func(a, b *entry, _ time.Time) int { return cmp.Compare(a.Usage.CPU, b.Usage.CPU) },
	"memory": func(a, b *entry, _ time.Time) int { return cmp.Compare(a.Usage.Memory, b.Usage.Memory) },
	"ports":  func(a, b *entry, _ time.Time) int { return cmp.Compare(a.lowestPort(), b.lowestPort()) },
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func latestFirst(a, b *entry) int {
	return cmp.Or(b.rankTime.Compare(a.rankTime), strings.Compare(a.ID, b.ID))
}

// sortName is the name that the page shows.
func (e *entry) sortName() string {
	if e.REPL {
		return strings.ToLower(cmp.Or(e.Name, e.Title))
	}
	return strings.ToLower(cmp.Or(e.Name, e.ID))
}

// compareState puts first what needs a person, and keeps like states together.
func (e *entry) compareState(other *entry) int {
	return cmp.Or(
		trueFirst(e.Status.State == supervisor.Input, other.Status.State == supervisor.Input),
		trueFirst(hasFailed(e.summary), hasFailed(other.summary)),
		strings.Compare(e.state, other.state),
	)
}

// uptime is 0 for a lost session, whose end is not known.
func (e *entry) uptime(now time.Time) time.Duration {
	switch {
	case e.Live:
		return now.Sub(e.Started)
	case e.Ended.IsZero():
		return 0
	}
	return e.Ended.Sub(e.Started)
}

// lowestPort is above every port if there is none.
func (e *entry) lowestPort() int {
	if len(e.Usage.Ports) == 0 {
		return 1 << 16
	}
	return slices.Min(e.Usage.Ports)
}
