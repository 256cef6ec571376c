package webterm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/supervisor"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// entryOf makes an entry from a summary's JSON. It began and ended so many minutes before
// noon, and is live if it has not ended.
func entryOf(t testing.TB, id string, began, ended int, fields string) *entry {
	m := summary{ID: id, Workspace: "/a", Live: ended == 0, Started: noon.Add(-time.Duration(began) * time.Minute)}
	m.Status.State = supervisor.Running
	if ended != 0 {
		m.Status.State, m.Ended = supervisor.Done, noon.Add(-time.Duration(ended)*time.Minute)
	}
	if err := json.Unmarshal([]byte("{"+fields+"}"), &m); err != nil {
		t.Fatal(err)
	}
	m.Status = newStatus(m.Status.Status, m.Status.Condition)
	return newEntry(m, supervisor.Info{Created: m.Started, Stack: m.Stack})
}

// outline gives the failures and each section, apart by " | ", with +N for those left out.
func outline(view overview) string {
	var parts []string
	if len(view.Failed) > 0 {
		parts = append(parts, "failed: "+strings.Join(view.Failed, " "))
	}
	for _, s := range view.Sections {
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s +%d", strings.Join(s.IDs, " "), s.More), " +0"))
	}
	return strings.Join(parts, " | ")
}

func TestFilter(t *testing.T) {
	entries := []*entry{
		entryOf(t, "web", 1, 0, `"title": "npm run Dev", "ports": [{"port": 18802}]`),
		entryOf(t, "ask", 2, 0, `"status": {"state": "input", "hidden": true}, "question": "Passphrase:"`),
		entryOf(t, "nap", 3, 0, `"status": {"condition": "suspended"}`),
		entryOf(t, "one", 90, 60, `"title": "make ÉTÉ", "status": {"exit": 1}`),
		entryOf(t, "sig", 90, 61, `"title": "make deliver", "status": {"exit": 130, "gave_up": true}`),
		entryOf(t, "big", 90, 62, `"status": {"state": "limit"}`),
		entryOf(t, "off", 90, 63, `"title": "pytest --last-failed", "stack": "/a/Procfile", "status": {"state": "stopped", "exit": 143}`),
	}
	for typed, want := range map[string]string{
		"18802": "web", ":18802": "web", " dev  NPM ": "web", "running": "web", "npm stopped": "", "été": "one",
		"input": "ask", "Needs password": "ask", "passphrase": "ask", "suspended": "nap", "live": "web ask nap",
		"Exit 1": "one", "exit=1 make": "one", "exit 130": "sig", "Gave up, exit 130": "sig", "gave_up": "sig",
		"limit": "big", "Out of memory": "big", "failed": "one sig big", "(": "",
		"ended": "one sig big off", "last-failed": "off", "procfile": "off", "needs input": "ask",
		"localhost:18802": "web", "http://127.0.0.1:18802/cart?a=1 npm": "web", "[::1]:18802": "web", "localhost:9": "",
	} {
		if got := outline(query{Filter: typed}.answer(entries, noon)); got != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
}

func TestFilterFindsServicesThatHaveNotStarted(t *testing.T) {
	stacks := []*group{
		{Key: "shop", Stack: Stack{File: "/shop/Procfile", State: Starting, Services: []Service{{Name: "db", ID: "a"}, {Name: "Mailer", State: Pending}}}},
		{Key: "blog", Stack: Stack{File: "/blog/Procfile", State: Failed, Services: []Service{{Name: "site", State: Skipped}}}},
	}
	for typed, want := range map[string]string{"": "blog", "mailer": "shop", "pending shop": "shop", "skipped": "blog", "procfile": "shop blog", "db": ""} {
		if got := strings.Join(parseFilter(typed).headings(stacks), " "); got != want {
			t.Errorf("%q finds %q, want %q", typed, got, want)
		}
	}
}

func TestEndedSessionsRankByTheirEnd(t *testing.T) {
	entries := []*entry{
		entryOf(t, "up", 5, 0, ``),
		entryOf(t, "long", 900, 20, ``), entryOf(t, "short", 31, 30, `"status": {"exit": 1}`),
		entryOf(t, "older", 41, 40, ``), entryOf(t, "oldest", 51, 50, ``),
		entryOf(t, "stopped", 9, 1, `"workspace": "/y", "status": {"state": "stopped", "exit": 143}`),
		entryOf(t, "accepted", 9, 2, `"workspace": "/x", "status": {"exit": 3, "accepted": true}`),
		entryOf(t, "server", 2000, 5, `"workspace": "/z", "status": {"exit": 1}`),
	}
	for minutes := 1; minutes <= 3; minutes++ {
		entries = append(entries, entryOf(t, fmt.Sprint("grep", minutes), minutes, minutes, `"status": {"exit": 1}`))
	}
	const want = "failed: server grep1 grep2 | up grep3 long short +2 | stopped | accepted"
	if got := outline(query{}.answer(entries, noon)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStackThatIsUpListsEachService(t *testing.T) {
	entries := []*entry{
		entryOf(t, "web", 99, 0, `"stack": "k", "name": "web"`), entryOf(t, "db", 99, 1, `"stack": "k", "name": "db", "status": {"exit": 1}`),
		entryOf(t, "migrate", 99, 98, `"stack": "k", "name": "migrate"`), entryOf(t, "former", 200, 100, `"stack": "k", "name": "web"`),
		entryOf(t, "x", 9, 2, ``), entryOf(t, "y", 9, 3, ``), entryOf(t, "z", 9, 4, ``),
	}
	if got := outline(query{}.answer(entries, noon)); got != "failed: db | web db x y z migrate +1" {
		t.Error(got)
	}
}

func TestColumnsSort(t *testing.T) {
	entries := []*entry{
		entryOf(t, "a", 2, 0, `"name": "Zed", "usage": {"cpu_percent": 9, "memory_bytes": 100, "ports": [9000]}`),
		entryOf(t, "b", 3, 0, `"usage": {"cpu_percent": 80, "memory_bytes": 3, "ports": [10000]}, "status": {"state": "input"}`),
		entryOf(t, "c", 1, 0, `"usage": {"memory_bytes": 20}, "status": {"state": "idle"}`),
		entryOf(t, "d", 900, 100, ``),
	}
	for column, want := range map[string]string{"name": "b c a", "state": "b c a", "uptime": "c a b", "cpu": "c a b", "memory": "b c a", "ports": "a b c"} {
		ids := strings.Fields(want)
		for _, descending := range []bool{false, true} {
			if got := outline(query{Sort: column, Descending: descending}.answer(entries, noon)); got != strings.Join(ids, " ")+" d" {
				t.Errorf("by %s, descending %v: %s", column, descending, got)
			}
			slices.Reverse(ids)
		}
	}
}

func TestEveryKeptSessionCanBeReached(t *testing.T) {
	var entries []*entry
	for i := range 10000 {
		entries = append(entries, entryOf(t, fmt.Sprint("id", i), 20000, 1+i, fmt.Sprintf(`"workspace": "/w%d", "title": "job-%d."`, i%50, i)))
	}
	everything := map[string]int{"": 50}
	for i := range 50 {
		everything[fmt.Sprint("/w", i)] = 200
	}
	for _, c := range []struct {
		query         query
		listed, found int
	}{
		{query{}, 60, 10000}, {query{Filter: "job"}, 500, 10000}, {query{Filter: "job-9999."}, 1, 1},
		{query{More: map[string]int{"/w0": 100}}, 160, 10000}, {query{More: everything}, 10000, 10000},
	} {
		view := c.query.answer(entries, noon)
		found := view.More
		for _, s := range view.Sections {
			found += len(s.IDs) + s.More
		}
		if listed := len(view.listed()); listed != c.listed || found != c.found {
			t.Errorf("%+v lists %d of %d, want %d of %d", c.query, listed, found, c.listed, c.found)
		}
	}
}
