package webterm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/internal/testkit"
)

type listedSession struct {
	ID   string
	Live bool
}

type dashboardUpdate struct {
	Sessions, Changed []listedSession
	Overview          struct{ Serial int }
	Outcome           struct{ Do, Command, Problem string }
}

func (s *site) dialSocket(path string) *websocket.Conn {
	dialer := websocket.Dialer{Subprotocols: []string{"paddock", s.token}}
	conn, response, err := dialer.Dial("ws://"+s.host+path, http.Header{"Cookie": {s.cookie}})
	check(s.t, err)
	_ = response.Body.Close()
	s.t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetReadDeadline(time.Now().Add(testkit.Patience))
	return conn
}

func TestDashboardSendsOnlyWhatChanged(t *testing.T) {
	s := newSite(t)
	ended := s.start(false, testkit.Helper("print", "early")...)
	ended.Stop(0)
	live := s.start(false, testkit.Helper("cat")...)
	conn := s.dialSocket("/socket/dashboard")
	var changed []listedSession
	ask := func(message string, answered func(dashboardUpdate) bool) (update dashboardUpdate) {
		t.Helper()
		check(t, conn.WriteMessage(websocket.TextMessage, []byte(message)))
		for !answered(update) {
			update = dashboardUpdate{}
			check(t, conn.ReadJSON(&update))
			changed = append(changed, update.Changed...)
		}
		return update
	}
	ask(`{"do": "query", "query": {"serial": 1}}`, func(u dashboardUpdate) bool { return u.Overview.Serial == 1 })
	ask(`{"do": "query", "query": {"serial": 2, "filter": "early", "sort": "?"}}`, func(u dashboardUpdate) bool { return u.Overview.Serial == 2 })
	// The end of a session that does not match is sent too, since its row may still be shown.
	ask(`{"do": "stop", "id": "`+live.ID()+`"}`, func(dashboardUpdate) bool { return slices.Contains(changed, listedSession{live.ID(), false}) })
	if others := slices.DeleteFunc(changed, func(m listedSession) bool { return m.ID == live.ID() }); len(others) != 1 || others[0].ID != ended.ID() {
		t.Errorf("the ended session was sent as %v", others)
	}
	if got := ask(`{"do": "reset", "id": "nobody"}`, func(u dashboardUpdate) bool { return u.Outcome.Do == "reset" }); !strings.Contains(got.Outcome.Problem, "nobody") {
		t.Errorf("for an unknown session: %+v", got.Outcome)
	}

	var plain dashboardUpdate
	check(t, s.dialSocket("/socket/sessions").ReadJSON(&plain))
	if !slices.Equal(plain.Sessions, []listedSession{{live.ID(), false}, {ended.ID(), false}}) {
		t.Errorf("the plain list is %v", plain.Sessions)
	}
}
