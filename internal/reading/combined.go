package reading

import (
	"errors"
	"slices"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/supervisor"
)

// leastShare is how many lines each log may give at once, however many logs there are.
const leastShare = 10

// A NamedRow is a Row among those of several sessions.
type NamedRow struct {
	Row
	ID   string `json:"id"`
	Name string `json:"name"`
	// Skipped counts the lines of its log that were left out just before it.
	Skipped int64 `json:"skipped,omitempty"`

	printed time.Time
}

// A Combined reads several sessions' logs in whole lines, over all their restarts. Where a
// log has more that is new than a reader has room for, it gives the end. The zero value has
// no logs. Use it from one goroutine.
type Combined struct {
	parts []*combinedPart
}

type combinedPart struct {
	Follower
	// unfinished is the number of the last line given, if that had no newline.
	unfinished int64
}

// Add adds a session from the start of its log, unless it is there already.
func (c *Combined) Add(session *supervisor.Session) (added bool, err error) {
	if slices.ContainsFunc(c.parts, func(p *combinedPart) bool { return p.Session == session }) {
		return false, nil
	}
	log, err := session.Log()
	if err != nil {
		return false, err
	}
	c.parts = append(c.parts, &combinedPart{Follower: Follower{Session: session, Log: log}})
	return true, nil
}

// Merged returns the new lines by the times at which they were printed. Those are precise to a
// few milliseconds. Each log keeps its own order, whatever the clock did. The logs share the
// room, a number of lines.
func (c *Combined) Merged(room int) (merged []NamedRow, err error) {
	each, err := c.read(room)
	for {
		first := -1
		for i, rows := range each {
			if len(rows) > 0 && (first < 0 || rows[0].printed.Before(each[first][0].printed)) {
				first = i
			}
		}
		if first < 0 {
			return merged, err
		}
		merged, each[first] = append(merged, each[first][0]), each[first][1:]
	}
}

func (c *Combined) read(room int) (each [][]NamedRow, failures error) {
	most := c.share(int64(room))
	for _, part := range c.parts {
		rows, err := part.read(most)
		each, failures = append(each, rows), errors.Join(failures, err)
	}
	return each, failures
}

// share returns the most lines that one log may give. What quiet logs leave goes to the busy ones.
func (c *Combined) share(room int64) int64 {
	var needs []int64
	for _, part := range c.parts {
		needs = append(needs, max(0, part.Log.End().Line-part.From.Line))
	}
	slices.Sort(needs)
	var most int64
	for i, need := range needs {
		most = room / int64(len(needs)-i)
		room -= min(need, most)
	}
	return max(most, leastShare)
}

// read returns the last new lines. One that lacks its newline waits for that, or for the session's end.
func (p *combinedPart) read(most int64) (rows []NamedRow, err error) {
	live := p.Session.Live() // This comes first, or the last output could be missed.
	to := p.Log.End()
	if to.Offset == p.From.Offset && p.Log.Resume(p.From).Offset == to.Offset {
		return nil, nil
	}
	if live {
		to = earlier(to, p.Log.LinePos(to.Line+1))
	}
	last := max(p.From.Line, p.unfinished)
	if to.Line-p.From.Line > most {
		p.From = p.Log.LinePos(to.Line - most + 1)
	}
	info := p.Session.Info()
	p.Each = func(line logstore.Line) {
		onlyNewline := line.Number == p.unfinished && len(line.Text) == 0
		if !onlyNewline {
			row := newRow(p.Log, nil, line, 0)
			rows = append(rows, NamedRow{Row: row, ID: info.ID, Name: info.Name, Skipped: max(0, line.Number-last-1), printed: line.Time})
		}
		last, p.unfinished = max(last, line.Number), 0
		if line.Open {
			p.unfinished = line.Number
		}
	}
	err = p.CopyTo(to)
	if len(rows) > 0 {
		p.Session.Sync() // Whatever a client has read of a log outlives the daemon.
	}
	return rows, err
}
