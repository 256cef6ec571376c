package render

import (
	"testing"

	"github.com/paddock/paddock/internal/api"
)

func TestStackPutsFailuresFirst(t *testing.T) {
	migrated := api.Dependency{Name: "migrate", Condition: "process_completed_successfully"}
	healthy := api.Dependency{Name: "search", Condition: "process_healthy"}
	status := func(name, state string, exit *int) api.Status {
		return api.Status{ID: "k3x9qa", Name: name, State: state, Exit: exit}
	}
	got := Stack(api.StackReply{
		Status: api.Status{State: api.Failed},
		Services: []api.Service{
			{Status: status("db", api.Running, nil), Ready: true, Unchanged: true, Ports: []int{5432, 9187}, Port: 5432},
			{Status: status("assets", api.Done, new(0)), Ready: true},
			{Status: status("search", api.Running, nil), Port: 5100, Problem: "connection\nrefused"},
			{Status: status("api", api.Skipped, nil), SkippedFor: &migrated},
			{Status: status("migrate", api.Done, new(4)), Failed: true, Cause: "error: table exists\nweb: ready\n"},
			{Status: status("mail out", api.Stopped, nil), Failed: true},
			{Status: status("indexer", api.Pending, nil), WaitsFor: []api.Dependency{healthy, migrated}},
		},
		More: map[string]int{api.Running: 30, api.Done: 2},
	})
	const want = `[state=failed]
migrate: failed exit=4
  error: table exists
  web: ready
"mail out": failed state=stopped
api: skipped (needs migrate: process_completed_successfully)
db: ready ports=5432,9187 (unchanged)
assets: done exit=0
search: running PORT=5100 (connection↵refused)
indexer: pending (waits for search: process_healthy, and 1 more)
[… and 2 done, 30 running; list shows their sessions]`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
