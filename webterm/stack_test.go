package webterm_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/paddock/paddock/internal/reading"
	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
	"github.com/paddock/paddock/webterm"
)

func (s *site) startService(workspace, file, name string, steps ...string) *supervisor.Session {
	return must(s.sup.Start(supervisor.Spec{
		Name: name, Workspace: workspace, Stack: file, Argv: testkit.Helper(steps...), Env: testkit.Env(s.t), Dir: os.TempDir(),
	}))
}

// nextOfKind returns the value of the next message that has this key.
func nextOfKind[T any](t *testing.T, conn *websocket.Conn, kind string) (value T) {
	t.Helper()
	for {
		var message map[string]json.RawMessage
		check(t, conn.ReadJSON(&message))
		if data, ok := message[kind]; ok {
			check(t, json.Unmarshal(data, &value))
			return value
		}
	}
}

type keyedStack struct {
	Key string
	webterm.Stack
}

func TestStacksStayApartAndClaimNoReadinessOfTheirOwn(t *testing.T) {
	s := newSite(t)
	s.start(false, testkit.Helper("print", "no service")...)
	want := map[string]string{}
	for _, place := range [][2]string{{"/a", "/a/Procfile"}, {"/a", "/a/jobs/Procfile"}, {"/b", "/a/Procfile"}} {
		session := s.startService(place[0], place[1], "web", "print", place[0]+place[1])
		session.Wait(t.Context(), supervisor.Wait{IgnoreInput: true})
		want[place[0]+place[1]] = session.ID()
	}
	stacks := nextOfKind[[]keyedStack](t, s.dialSocket("/socket/dashboard"), "stacks")
	if len(stacks) != len(want) {
		t.Fatalf("the stacks are %+v", stacks)
	}
	for _, stack := range stacks {
		place := stack.Workspace + stack.File
		if stack.State != "" || len(stack.Services) != 1 || stack.Services[0] != (webterm.Service{Name: "web", ID: want[place]}) {
			t.Errorf("the stack is %+v", stack)
		}
		rows := nextOfKind[[]reading.NamedRow](t, s.dialSocket("/socket/stack/"+stack.Key+"/log"), "earlier")
		if len(rows) != 1 || rows[0].Parts[0] != place || rows[0].ID != want[place] {
			t.Errorf("the log of %s is %+v", place, rows)
		}
	}
}

func TestStackLogGivesAPageThatIsBehindOnlyTheEnd(t *testing.T) {
	s := newSite(t)
	s.startService("/a", "/a/Procfile", "quiet", "sleep")
	key := nextOfKind[[]keyedStack](t, s.dialSocket("/socket/dashboard"), "stacks")[0].Key
	conn := s.dialSocket("/socket/stack/" + key + "/log")
	nextOfKind[[]reading.NamedRow](t, conn, "earlier")
	const printed = 20000
	s.startService("/a", "/a/Procfile", "late", "seq", fmt.Sprint(printed)).Wait(t.Context(), supervisor.Wait{IgnoreInput: true})
	check(t, conn.WriteJSON(map[string]string{"do": "drawn"}))
	rows := nextOfKind[[]reading.NamedRow](t, conn, "rows")
	if first := rows[0]; len(rows) != 1000 || first.Name != "late" || first.Skipped != printed-1000 || rows[999].Parts[0] != fmt.Sprint(printed) {
		t.Errorf("there are %d rows, from %+v", len(rows), first)
	}
}
