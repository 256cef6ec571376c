//go:build unix

package trace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/platform/internal/xnu"
)

const (
	// launchd is the pid of every orphan's parent, and the number of its session.
	launchd = 1
	// maxReadings bounds one Update of a tree whose sessions keep ending.
	maxReadings = 5
)

// An Entry is a process in one reading of the table. Its Identity is zero if that could not be read.
type Entry struct {
	proc.Process
	xnu.Identity
}

// A System is what a Tracer reads.
type System struct {
	// Table lists the processes.
	Table func() ([]Entry, error)
	// Marked reports whether the process has the tree's variable in its environment.
	Marked func(pid int) (bool, error)
}

// A Member is a process of the tree.
type Member struct {
	Entry
	// Scope is what BeginScope last gave to it, or else what its parent had when it was born.
	Scope uint64
}

// A Tracer follows one tree. A process belongs to the tree from the first reading in which
//   - its parent is a member, or was one that is still remembered;
//   - it is in a member's session, which covers process groups too; or
//   - it is an orphan with the tree's variable in its environment.
type Tracer struct {
	system  System
	since   uint64   // No member started before this time.
	latest  uint64   // The newest process of the last reading started at this time.
	members []Member // These are from the last reading, oldest first, with zombies.
	lineage lineage
	scope   scope
	// sessions is false for those that had no member in the last reading.
	sessions map[int]bool
	unmarked map[image]bool
}

// An image is a process from one exec to the next, for which time its environment is fixed.
type image struct {
	proc.ID
	version uint32
}

// New returns a Tracer without members, for a tree whose first process started at since.
func New(system System, since uint64) *Tracer {
	return &Tracer{system: system, since: since, sessions: map[int]bool{}}
}

// Include adds a process that is known to be in the tree, or to have been. Its session, if
// given, must not have been empty for long, because its number may then be another's.
func (t *Tracer) Include(m Member) {
	t.members = append(t.members, m)
	t.lineage.remember(m)
	if m.Session > launchd { // A zombie's session is unknown.
		t.sessions[m.Session] = true
	}
}

// Update reads the table and returns the live members, parents first.
//
// The kernel lists the pids and then looks at each, so a reading can miss both a parent
// that forks and exits meanwhile, and its child. A session, and so the tree, counts as
// empty only after a second reading.
func (t *Tracer) Update() ([]Member, error) {
	for range maxReadings {
		table, err := t.system.Table()
		if err != nil {
			return nil, err
		}
		t.take(table)
		if !slices.Contains(slices.Collect(maps.Values(t.sessions)), false) {
			break
		}
	}
	maps.DeleteFunc(t.sessions, func(_ int, held bool) bool { return !held })
	return t.live(), nil
}

func (t *Tracer) live() []Member {
	return slices.DeleteFunc(slices.Clone(t.members), func(m Member) bool { return !m.Alive() })
}

// A reading is the state of one pass over the table.
type reading struct {
	*Tracer
	byPID map[int]Entry
	// known holds the members of the last reading, and those found so far in this one.
	known map[proc.ID]Member
	// wasUnmarked is Tracer.unmarked of the last reading.
	wasUnmarked map[image]bool
	// asked holds the pids whose environment this reading has tried.
	asked map[int]bool
}

// take replaces the members with those in table.
func (t *Tracer) take(table []Entry) {
	r := reading{
		Tracer: t, byPID: make(map[int]Entry, len(table)), known: map[proc.ID]Member{},
		wasUnmarked: t.unmarked, asked: map[int]bool{},
	}
	t.unmarked = map[image]bool{}
	t.lineage.trim()
	for _, m := range t.members {
		r.known[m.ID] = m
	}
	for _, e := range table {
		r.byPID[e.PID] = e
		t.latest = max(t.latest, e.Start)
	}
	maps.DeleteFunc(t.sessions, func(session int, _ bool) bool { return r.ledByStranger(session) })
	wasHeld := maps.Clone(t.sessions)

	// One member can bring in a session, and so processes that were passed over.
	lastCount := len(t.members)
	rest := slices.SortedStableFunc(slices.Values(table), byStart)
	for before := 0; before != len(rest); {
		before = len(rest)
		rest = slices.DeleteFunc(rest, r.admit)
	}
	t.members = slices.Delete(t.members, 0, lastCount)
	slices.SortStableFunc(t.members, func(a, b Member) int { return byStart(a.Entry, b.Entry) })

	clear(t.sessions)
	for session, held := range wasHeld {
		if held {
			t.sessions[session] = false
		}
	}
	for _, m := range t.members {
		if m.Session > launchd {
			t.sessions[m.Session] = true
		}
	}
}

func byStart(a, b Entry) int { return cmp.Compare(a.Start, b.Start) }

// ledByStranger reports whether a session has ended, and its number is now another's pid.
func (r reading) ledByStranger(session int) bool {
	leader, exists := r.byPID[session]
	_, known := r.known[leader.ID]
	_, remembered := r.lineage.find(name{unique: leader.Unique})
	return exists && !known && !remembered
}

// admit adds e to the members if it belongs to the tree, and reports whether it does.
func (r reading) admit(e Entry) bool {
	m, belongs := r.judge(e)
	if belongs {
		r.known[m.ID] = m
		r.Include(m)
	}
	return belongs
}

func (r reading) judge(e Entry) (m Member, belongs bool) {
	if before, known := r.known[e.ID]; known {
		if e.Unique == 0 {
			e.Identity = before.Identity
		}
		// Another id means that the pid passed to a stranger while the table was read.
		return Member{e, before.Scope}, before.Unique == 0 || before.Unique == e.Unique
	}
	if e.Session == launchd {
		// No process can join a session. launchd started this one, perhaps for
		// `open`, which passes its environment on.
		return Member{}, false
	}
	if scope, missedOnce := r.lineage.find(name{unique: e.Unique}); missedOnce {
		return Member{e, scope}, true
	}
	if scope, known := r.scopeOfParent(e); known {
		return Member{e, scope}, true
	}
	if _, ours := r.sessions[e.Session]; ours || r.isMarkedOrphan(e) {
		return Member{e, r.scopeOfOrphan(e)}, true
	}
	return Member{}, false
}

// scopeOfParent returns the scope of the process that started e, if that is or was a member.
func (r reading) scopeOfParent(e Entry) (scope uint64, known bool) {
	if scope, known := r.lineage.find(name{unique: e.ParentUnique}); known {
		return scope, true
	}
	if e.Parent == launchd {
		return r.lineage.find(name{version: e.ParentVersion})
	}
	parent, known := r.known[r.byPID[e.Parent].ID]
	// Pids count only where the ids are missing: a debugger is the parent of what it attaches to.
	idsMissing := e.ParentUnique == 0 || parent.Unique == 0
	return parent.Scope, known && idsMissing && parent.Start <= e.Start
}

// isMarkedOrphan reads each image's environment once. If that fails, the next reading tries again.
func (r reading) isMarkedOrphan(e Entry) bool {
	if e.Parent != launchd || e.Start < r.since || r.asked[e.PID] {
		return false
	}
	r.asked[e.PID] = true
	key := image{e.ID, e.Version}
	if r.wasUnmarked[key] {
		r.unmarked[key] = true
		return false
	}
	marked, err := r.system.Marked(e.PID)
	if err == nil && !marked && e.Version != 0 {
		r.unmarked[key] = true
	}
	return marked
}
