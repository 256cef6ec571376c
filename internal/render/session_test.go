package render

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/api"
)

func TestASessionsConditionAndEnd(t *testing.T) {
	running := api.Status{State: api.Running}
	for _, c := range []struct {
		session      api.Session
		row, details string
	}{
		{api.Session{Status: running, Live: true, Keep: true}, "running 0s 0% 0.0MB - kept", "ends: kept"},
		{api.Session{Status: running, Live: true, Linger: new(1800.0)}, "- agent+30m ", "ends: 30m after its agents"},
		{api.Session{Status: running, Live: true, Linger: new(7200.0)}, "- agent+2h ", "ends: 2h after"},
		{api.Session{Status: running, Live: true, EndsIn: new(90.2)}, "- in 1m30s ", "ends: in 1m30s"},
		{api.Session{Status: running, Restarting: true}, "running (restarting)", "state: running (restarting)"},
		{api.Session{Status: running, Suspended: true}, "running (suspended)", "state: running (suspended)"},
		{api.Session{Status: api.Status{State: api.Done, GaveUp: true}, Keep: true, Uptime: 2}, "done gave_up 2s - - - - ", "gave_up=true"},
		{api.Session{Status: api.Status{State: api.Lost}}, "lost - - - - - ", "state=lost"},
		{api.Session{Status: running, Stopping: true}, "running (stopping)", "state: running (stopping)"},
		{api.Session{Status: running, Unhealthy: true}, "running (unhealthy)", "state: running (unhealthy)"},
		{api.Session{Status: api.Status{State: api.Stopped}, EndedByLinger: true}, "stopped (by linger)", "state: stopped (by linger)"},
	} {
		var table, details strings.Builder
		c.session.Command = "serve"
		Table(&table, api.Listing{Sessions: []api.Session{c.session}}, "add -a")
		Details(&details, c.session, 0)
		if !strings.Contains(strings.Join(strings.Fields(table.String()), " "), c.row) || !strings.Contains(details.String(), c.details) {
			t.Errorf("want %q and %q in:\n%s%s", c.row, c.details, &table, &details)
		}
	}
}
