package daemon

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/supervisor"
)

func TestExpandIDs(t *testing.T) {
	for _, c := range []struct {
		ids, existing []string
		want          string
		services      bool
	}{
		{ids: []string{"a, b ,c", "d"}, want: "a|b|c|d"},
		{ids: []string{"a,b", "c"}, existing: []string{"a,b"}, want: "a,b|c"},
		{ids: []string{"*"}, services: true},
		{ids: []string{"repl, *"}, want: "repl", services: true},
		{ids: []string{"a,*"}, existing: []string{"*"}, want: "a|*"},
	} {
		singles, services, err := expandIDs(c.ids, func(id string) bool { return slices.Contains(c.existing, id) })
		if err != nil || strings.Join(singles, "|") != c.want || services != c.services {
			t.Errorf("%q: %q, %v, %v", c.ids, singles, services, err)
		}
	}
	for _, id := range []string{",", "a,", "a, ,b", ""} {
		if _, _, err := expandIDs([]string{id}, func(string) bool { return false }); err == nil {
			t.Errorf("%q was accepted", id)
		}
	}
}

func TestCurrentServices(t *testing.T) {
	ended := time.Now()
	sessions := []supervisor.Info{
		0: {Name: "web", Service: true, Ended: ended},
		1: {Name: "web", Service: true, Ended: ended},
		2: {Name: "db", Service: true}, // It was reset after its successor had ended.
		3: {Name: "db", Service: true, Ended: ended},
		4: {Name: "job", Service: true, Ended: ended},
		5: {Name: "job"},
		6: {ID: "aaaaaa", Service: true},
		7: {ID: "bbbbbb", Service: true},
		8: {Name: "python", REPL: true},
		9: {Name: "web", Service: true, Workspace: "other"},
	}
	if got := currentServices(sessions, ""); !slices.Equal(got, []int{1, 2, 6, 7}) {
		t.Errorf("got %v", got)
	}
}

func TestMergedRepliesBeginWithWhatEndedTheWait(t *testing.T) {
	reply := func(status api.Status, block string) api.Reply {
		leftOut := api.Omission{Kind: api.OmittedSessions, Count: 1, Sessions: []string{block + "2"}}
		return api.Reply{Status: status, Blocks: []api.Reply{{Status: api.Status{ID: block}}}, Omissions: []api.Omission{leftOut}}
	}
	merged := mergeReplies([]api.Reply{
		{Status: overallStatus(nil)}, reply(api.Status{State: api.Running}, "quiet"), reply(api.Status{ID: "loud", Matched: true}, "loud"),
	})
	if !merged.Matched || merged.Hint != "" || merged.Blocks[0].ID != "loud" || !slices.Equal(merged.Omissions[0].Sessions, []string{"loud2", "quiet2"}) {
		t.Errorf("got %+v", merged)
	}
}
