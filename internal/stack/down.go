package stack

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/paddock/paddock/supervisor"
)

// Stopping says how services are stopped.
type Stopping struct {
	// Only is as in a Request. If it is set, Down leaves the services that it does not stand
	// for, and the dependencies that those need.
	Only []string
	// Grace is nil for each service's own.
	Grace *time.Duration
	Act   Act
}

// Down cancels the pending starts of a file's stack and stops its sessions, dependants
// first. It does not read the file. It returns what it has ended, in that order.
func (r *Runner) Down(file string, how Stopping) []Report {
	r.mu.Lock()
	st := r.stacks[file]
	if st == nil {
		r.mu.Unlock()
		return r.stopSessions(r.liveSessions(file, among(how.Only)), how)
	}
	chosen := st.chosenBy(how.Only)
	var reports []Report
	for _, e := range slices.Backward(st.schedule.queue) {
		if chosen(e.name) {
			reports = append(reports, Report{Name: e.name, State: Cancelled})
		}
	}
	st.stops++
	st.carryOut(st.schedule.cancelSome(chosen))
	r.mu.Unlock()
	return append(reports, st.stop(chosen, how)...)
}

// stop is for services whose starts have been cancelled, in a stack whose stops count this call.
func (st *stack) stop(chosen choice, how Stopping) []Report {
	r := st.runner
	r.mu.Lock()
	st.awaitStarts()
	r.mu.Unlock()
	reports := r.stopSessions(r.liveSessions(st.file, chosen), how)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range st.services {
		s.refresh()
	}
	st.stops--
	st.announce()
	return reports
}

func (st *stack) awaitStarts() {
	st.await(context.Background(), func() bool { return st.starts == 0 })
}

func (r *Runner) liveSessions(file string, chosen choice) []*supervisor.Session {
	return slices.DeleteFunc(r.sup.Live(), func(session *supervisor.Session) bool {
		info := session.Info()
		return info.Stack != file || !chosen(info.Name)
	})
}

// stopSessions reports on the sessions in the order in which they ended.
func (r *Runner) stopSessions(sessions []*supervisor.Session, how Stopping) (reports []Report) {
	defer how.Act.on(sessions...)()
	grace := (*supervisor.Session).Grace
	if how.Grace != nil {
		grace = func(*supervisor.Session) time.Duration { return *how.Grace }
	}
	r.sup.StopAll(sessions, grace)
	slices.SortStableFunc(sessions, func(a, b *supervisor.Session) int { return a.Info().Ended.Compare(b.Info().Ended) })
	for _, session := range sessions {
		info := session.Info()
		reports = append(reports, Report{Name: info.Name, State: Ended, Session: session, Info: info})
	}
	return reports
}

// CancelPending gives up the starts that a workspace's stacks have not begun, and returns
// when those that they have begun are live sessions.
func (r *Runner) CancelPending(workspace string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stacks := slices.DeleteFunc(slices.Collect(maps.Values(r.stacks)), func(st *stack) bool { return st.workspace != workspace })
	for _, st := range stacks {
		st.schedule.cancel()
		st.announce()
	}
	for _, st := range stacks {
		st.awaitStarts()
	}
}

// FilesIn returns the stack files that a down in dir means: those in dir that have been
// brought up, or if there are none, those that were brought up by a client there.
func (r *Runner) FilesIn(dir string) []string {
	inside, from := map[string]bool{}, map[string]bool{}
	for _, session := range r.sup.Live() {
		if file := session.Info().Stack; file != "" && filepath.Dir(file) == dir {
			inside[file] = true
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for file, st := range r.stacks {
		if filepath.Dir(file) == dir {
			inside[file] = true
		} else if st.origin == dir {
			from[file] = true
		}
	}
	if len(inside) == 0 {
		inside = from
	}
	return slices.Sorted(maps.Keys(inside))
}
