package webterm

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// endedListed is how many of the sessions that have ended /socket/sessions lists.
const endedListed = 100

// A dashboard is an open page of all sessions.
//
// The page sends a dashboardMessage, first of all with a query. It gets objects with one
// key: changed (summaries that it lacks), overview, stacks or outcome.
type dashboard struct {
	*socket
	server *Server

	mu      sync.Mutex
	query   *query
	entries []*entry // It has every kept session as last measured, oldest first.
	stacks  []*group
	sent    map[string][]byte // It has the summaries that the page holds, encoded, by id.
	wasLive map[string]bool   // It has the ids that were live when those were sent.
}

type dashboardMessage struct {
	Do    string // Do is query, stop, reset or copy.
	ID    string
	Query query
}

// An outcome answers a stop, a reset or a copy.
type outcome struct {
	ID      string `json:"id"`
	Do      string `json:"do"`
	Command string `json:"command,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func (s *Server) serveDashboard(k *socket, _ *http.Request) {
	d := &dashboard{socket: k, server: s}
	var known map[string]measurement
	go k.keepUpdated(s.sup.Changed, func() { known = d.measure(known) })
	for {
		var message dashboardMessage
		if k.conn.ReadJSON(&message) != nil {
			return
		}
		if message.Do != "query" {
			go d.act(message)
			continue
		}
		d.mu.Lock()
		d.query = &message.Query
		d.sendLocked()
		d.mu.Unlock()
	}
}

// A measurement is a session's entry, and the Info that the session had before it was made.
type measurement struct {
	entry *entry
	info  supervisor.Info
}

// measure brings the page up to date. It takes what it returned the last time, so as not
// to summarize again the thousands of sessions that have ended.
func (d *dashboard) measure(last map[string]measurement) map[string]measurement {
	sessions := d.server.sup.Sessions()
	known, entries := make(map[string]measurement, len(sessions)), make([]*entry, len(sessions))
	for i, session := range sessions {
		info := session.Info()
		m, found := last[info.ID]
		if !found || m.entry.Live || session.Live() || !m.info.Ended.Equal(info.Ended) || m.info.Name != info.Name {
			m = measurement{newEntry(d.server.summarize(session), info), info}
			m.entry.session, m.entry.Usage.Processes = session, nil
		}
		known[info.ID], entries[i] = m, m.entry
	}
	stacks := d.server.stacks()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.entries, d.stacks = entries, stacks
	d.update("stacks", stacks)
	d.sendLocked()
	return known
}

// sendLocked sends the overview, after those summaries that have changed. These are of the
// listed sessions and of all that are or were just live, since a page that holds its rows
// still may show one that no longer matches.
func (d *dashboard) sendLocked() {
	if d.query == nil || d.entries == nil {
		return
	}
	view := d.query.answer(d.entries, time.Now())
	view.Headings = parseFilter(d.query.Filter).headings(d.stacks)
	listed := view.listed()
	sent, live := map[string][]byte{}, map[string]bool{}
	var changed []json.RawMessage
	for _, e := range d.entries {
		if !e.Live && !listed[e.ID] && !d.wasLive[e.ID] {
			continue
		}
		m := e.summary
		d.server.offerReset(&m, e.session)
		data, _ := json.Marshal(m) // Plain data always encodes.
		if !bytes.Equal(data, d.sent[e.ID]) {
			changed = append(changed, data)
		}
		if e.Live || listed[e.ID] {
			sent[e.ID], live[e.ID] = data, e.Live
		}
	}
	d.sent, d.wasLive = sent, live
	if changed != nil {
		d.sendUpdate("changed", changed)
	}
	d.update("overview", view)
}

func (d *dashboard) act(message dashboardMessage) {
	result := outcome{ID: message.ID, Do: message.Do}
	session, err := d.server.sup.Find("", message.ID)
	switch {
	case err != nil:
	case message.Do == "copy":
		result.Command, err = session.WholeCommand()
	default:
		err = d.server.act(session, message.Do)
	}
	if err != nil {
		result.Problem = err.Error()
	}
	d.sendUpdate("outcome", result)
}

// serveSessions sends a plain list, newest first, for programs that read it.
func (s *Server) serveSessions(k *socket, _ *http.Request) {
	go k.keepUpdated(s.sup.Changed, func() {
		list, ended := []summary{}, 0
		for _, session := range slices.Backward(s.sup.Sessions()) {
			if !session.Live() {
				ended++
				if ended > endedListed {
					continue
				}
			}
			m := s.summarize(session)
			m.Usage.Processes = nil
			list = append(list, m)
		}
		k.update("sessions", list)
	})
	k.discardInput()
}
