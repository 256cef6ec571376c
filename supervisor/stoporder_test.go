package supervisor_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func service(name string, dependsOn ...string) supervisor.Spec {
	return supervisor.Spec{Name: name, Workspace: "here", Argv: testkit.Helper("sleep"), Service: true, Transient: true, DependsOn: dependsOn}
}

func TestDependantsEndFirstEvenThroughAnEndedOneOff(t *testing.T) {
	ways := map[string]func(sup *supervisor.Supervisor, db, api *supervisor.Session){
		"StopAll": func(sup *supervisor.Supervisor, db, api *supervisor.Session) {
			sup.StopAll([]*supervisor.Session{db, api}, (*supervisor.Session).Grace)
		},
		"Close": func(sup *supervisor.Supervisor, _, _ *supervisor.Session) { sup.Close() },
		"linger": func(_ *supervisor.Supervisor, db, api *supervisor.Session) {
			releaseDB, releaseAPI := db.Hold(0), api.Hold(0)
			releaseDB()
			releaseAPI()
		},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			sup, oneOff, slow := open(t, supervisor.Options{}), service("migrate", "db"), service("api", "migrate", "unknown")
			oneOff.Argv = testkit.Helper("exit", "0")
			slow.OpenStdin, slow.Shutdown = true, supervisor.Shutdown{Keys: "ignored", Timeout: 300 * time.Millisecond}
			db, unheld := start(t, sup, service("db")), start(t, sup, service("unheld"))
			end(t, start(t, sup, oneOff), supervisor.Done)
			api := start(t, sup, slow)
			way(sup, db, api)
			end(t, db, supervisor.Stopped)
			end(t, api, supervisor.Stopped)
			if db.Info().Ended.Before(api.Info().Ended) || unheld.Live() != (name != "Close") {
				t.Errorf("db ended at %v and api at %v; the other is %s", db.Info().Ended, api.Info().Ended, unheld.Phase())
			}
		})
	}
}

func TestStopAllIsParallelAndKeepsToAWorkspace(t *testing.T) {
	sup, stranger := open(t, supervisor.Options{}), service("stranger", "a")
	stranger.Workspace = "elsewhere"
	sessions := []*supervisor.Session{start(t, sup, service("a")), start(t, sup, service("b")), start(t, sup, stranger)}
	var begun sync.WaitGroup
	begun.Add(len(sessions))
	sup.StopAll(sessions, func(*supervisor.Session) time.Duration {
		begun.Done()
		begun.Wait() // None is stopped until all have had their turn.
		return 0
	})
	if live := sup.Live(); len(live) != 0 {
		t.Errorf("%d are live", len(live))
	}
}

func TestStopAllBreaksCyclesAndKeepsTheOtherLinks(t *testing.T) {
	sup := open(t, supervisor.Options{})
	db, a, b := start(t, sup, service("db")), start(t, sup, service("a", "b", "a", "db")), start(t, sup, service("b", "a"))
	statuses := sup.StopAll([]*supervisor.Session{db, a, b, a}, func(s *supervisor.Session) time.Duration {
		if s == db && a.Live() {
			t.Error("db is stopped before its dependant")
		}
		return 0
	})
	if len(statuses) != 4 || slices.ContainsFunc(statuses, func(status supervisor.Status) bool { return status.State != supervisor.Stopped }) {
		t.Errorf("statuses %+v", statuses)
	}
}
