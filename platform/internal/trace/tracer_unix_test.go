//go:build unix

package trace

import (
	"bufio"
	"errors"
	"net"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"github.com/paddock/paddock/platform/internal/proc"
	"github.com/paddock/paddock/platform/internal/xnu"
)

// row is a process whose identity could not be read. It leads a process group.
func row(pid, parent, session int, start uint64) Entry {
	return Entry{Process: proc.Process{ID: proc.ID{PID: pid, Start: start}, Parent: parent, Group: pid, Session: session}}
}

// child is a process as fork leaves it. Its start serves as its unique id.
func child(parent Entry, pid int, start uint64) Entry {
	e := row(pid, parent.PID, parent.Session, start)
	e.Group = parent.Group
	e.Identity = xnu.Identity{Unique: start, ParentUnique: parent.Unique, Version: uint32(start), ParentVersion: parent.Version}
	return e
}

func orphaned(e Entry) Entry {
	e.Parent = launchd
	return e
}

func ownGroup(e Entry) Entry {
	e.Group = e.PID
	return e
}

func ownSession(e Entry) Entry {
	e.Group, e.Session = e.PID, e.PID
	return e
}

func daemon(parent Entry, pid int, start uint64) Entry {
	return orphaned(ownSession(child(parent, pid, start)))
}

// afterExec is what exec makes of a process from macOS 13.
func afterExec(e Entry) Entry {
	e.Version += 1_000_000
	if e.Parent == launchd {
		e.ParentUnique = first.Unique
	}
	return e
}

func unreadable(e Entry) Entry {
	e.Identity = xnu.Identity{}
	return e
}

var (
	first    = Entry{row(launchd, 0, launchd, 1).Process, xnu.Identity{Unique: 1, Version: 1}}
	stranger = daemon(first, 5, 5)
	root     = ownSession(child(stranger, 10, 100))
	worker   = child(root, 11, 101)
)

// markedPID is the one process with the tree's variable.
const markedPID = 77

// A machine is a System whose tables a test writes.
type machine struct {
	*Tracer
	readings [][]Entry // The last one is repeated.
}

func newMachine() *machine {
	m := new(machine)
	m.Tracer = New(System{
		Marked: func(pid int) (bool, error) { return pid == markedPID, nil },
		Table: func() ([]Entry, error) {
			table := m.readings[0]
			if len(m.readings) > 1 {
				m.readings = m.readings[1:]
			}
			return append([]Entry{first, stranger}, table...), nil
		},
	}, root.Start)
	m.Include(Member{Entry: root})
	return m
}

// see returns the members' pids while the table is as given.
func (m *machine) see(table ...Entry) []int {
	m.readings = [][]Entry{table}
	members, _ := m.Update()
	return pidsOf(members)
}

func pidsOf(members []Member) (pids []int) {
	for _, m := range members {
		pids = append(pids, m.PID)
	}
	return pids
}

func wantPIDs(t *testing.T, got []int, want ...int) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("members %v, want %v", got, want)
	}
}

func TestMembers(t *testing.T) {
	unseen := child(root, 40, 140)
	olderKernel := afterExec(daemon(worker, 12, 102))
	olderKernel.ParentVersion = 0
	debugged := child(stranger, 12, 102)
	debugged.Parent = worker.PID
	reusedMeanwhile := worker
	reusedMeanwhile.Session, reusedMeanwhile.Unique = stranger.Session, 200
	for name, c := range map[string]struct {
		tables [][]Entry
		want   []int
	}{
		"descendants, in any order":  {[][]Entry{{ownSession(child(worker, 12, 102)), worker, root}}, []int{10, 11, 12}},
		"descendants without ids":    {[][]Entry{{row(12, 11, 12, 102), row(11, 10, 11, 101), root}}, []int{10, 11, 12}},
		"an orphan in the session":   {[][]Entry{{row(12, 1, 10, 102)}}, []int{12}},
		"a daemon that was seen":     {[][]Entry{{root, row(11, 10, 10, 101)}, {row(11, 1, 11, 101)}}, []int{11}},
		"an orphan in its session":   {[][]Entry{{root, row(11, 10, 11, 101)}, {row(12, 1, 11, 102)}}, []int{12}},
		"a marked daemon":            {[][]Entry{{root, row(75, 1, 76, 101), row(77, 1, 76, 102), row(78, 77, 76, 103)}}, []int{10, 75, 77, 78}},
		"a dead member's daemon":     {[][]Entry{{root, worker}, {root}, {root, daemon(worker, 12, 102)}}, []int{10, 12}},
		"an unseen root's daemon":    {[][]Entry{{daemon(root, 12, 102)}}, []int{12}},
		"a daemon that calls exec":   {[][]Entry{{root, worker}, {afterExec(daemon(worker, 12, 102))}}, []int{12}},
		"its parent had called exec": {[][]Entry{{root, worker}, {root, afterExec(worker)}, {afterExec(daemon(afterExec(worker), 12, 102))}}, []int{12}},
		"ids that are read late":     {[][]Entry{{root, unreadable(worker)}, {root, worker}, {daemon(worker, 12, 102)}}, []int{12}},
		"ids that fail once":         {[][]Entry{{root, worker}, {root, unreadable(daemon(worker, 12, 102))}, {daemon(worker, 12, 102)}}, []int{12}},
		"a member that is missed":    {[][]Entry{{root, orphaned(child(unseen, 41, 141))}, {root}, {root, daemon(unseen, 41, 141)}}, []int{10, 41}},

		"exec before macOS 15.4 escapes":    {[][]Entry{{root, worker}, {root, olderKernel}}, []int{10}},
		"an unseen parent's daemon escapes": {[][]Entry{{root, daemon(unseen, 12, 141)}}, []int{10}},

		"a stranger's daemon":          {[][]Entry{{root, worker}, {root, daemon(stranger, 12, 102), afterExec(daemon(stranger, 13, 103))}}, []int{10}},
		"a mark older than the tree":   {[][]Entry{{root, row(77, 1, 77, 50)}}, []int{10}},
		"an app that was opened":       {[][]Entry{{root, ownGroup(child(first, 77, 102))}}, []int{10}},
		"a stranger under a debugger":  {[][]Entry{{root, worker, debugged}}, []int{10, 11}},
		"a reused pid":                 {[][]Entry{{root, row(11, 10, 10, 101)}, {root, row(11, 5, 5, 200), row(12, 11, 5, 201)}}, []int{10}},
		"a pid reused within the read": {[][]Entry{{root, worker}, {root, reusedMeanwhile}}, []int{10}},
		"a reused session":             {[][]Entry{{root, row(11, 10, 11, 101)}, {root, row(11, 5, 11, 200), row(12, 11, 11, 201)}}, []int{10}},
		"a session that had emptied":   {[][]Entry{{root, row(11, 10, 11, 101)}, {root}, {root, row(12, 1, 11, 201)}}, []int{10}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine()
			var got []int
			for _, table := range c.tables {
				got = m.see(table...)
			}
			wantPIDs(t, got, c.want...)
		})
	}
}

func TestOneEmptyReadingDoesNotEndTheTree(t *testing.T) {
	m := newMachine()
	m.readings = [][]Entry{{}, {row(12, 1, root.Session, 102)}}
	members, _ := m.Update()
	wantPIDs(t, pidsOf(members), 12)
}

func TestFailedReadsAreTriedAgain(t *testing.T) {
	m := newMachine()
	orphan := daemon(stranger, 12, 102)
	marked, failure, reads := false, errors.New("it is in exec"), 0
	m.system.Marked = func(int) (bool, error) {
		reads++
		return marked, failure
	}
	wantPIDs(t, m.see(root, orphan), 10)
	failure = nil
	wantPIDs(t, m.see(root, orphan), 10)
	wantPIDs(t, m.see(root, orphan), 10)
	if reads != 2 {
		t.Errorf("the environment was read %d times, want once to fail and once to succeed", reads)
	}
	marked = true // A system program hides its environment, and the one that it becomes does not.
	wantPIDs(t, m.see(root, afterExec(orphan)), 10, 12)

	readTable := m.system.Table
	m.system.Table = func() ([]Entry, error) { return nil, syscall.ENOMEM }
	if _, err := m.Update(); !errors.Is(err, syscall.ENOMEM) {
		t.Errorf("a failed reading gave %v", err)
	}
	m.system.Table = readTable
	wantPIDs(t, m.see(unreadable(orphan)), 12)
}

func TestOnlyTheLongDeadAreForgotten(t *testing.T) {
	m := newMachine()
	m.see(root, worker)
	var last Entry
	for i := range 3 * lineageNames {
		last = child(root, 20, uint64(1000+i))
		m.see(root, last)
	}
	if names := len(m.lineage.recent) + len(m.lineage.older); names > 2*lineageNames+10 {
		t.Errorf("%d names are remembered", names)
	}
	wantPIDs(t, m.see(daemon(worker, 21, 90_001), daemon(last, 22, 90_002), daemon(root, 23, 90_003)), 22, 23)
}

// A sweep begins with no member, and kills what each reading shows.
func TestSweepFindsWhatItsVictimsLeave(t *testing.T) {
	m := newMachine()
	m.Tracer = New(m.system, 0)
	marked := daemon(root, markedPID, 101)
	wantPIDs(t, m.see(marked, daemon(stranger, 12, 102)), markedPID)
	wantPIDs(t, m.see(daemon(marked, 13, 103), daemon(stranger, 12, 102)), 13)
}

func TestScopes(t *testing.T) {
	const earlier, current = 1, 2
	server, job, detached := child(root, 11, 101), ownGroup(child(root, 12, 102)), ownSession(child(root, 13, 103))
	command := child(root, 20, 200)
	viaUnseen := func(parent Entry) Entry { return orphaned(child(child(parent, 29, 209), 30, 210)) }
	for name, c := range map[string]struct {
		entry Entry
		want  uint64
	}{
		"the REPL's child":                        {child(root, 30, 210), current},
		"the command's daemon":                    {daemon(command, 30, 210), current},
		"an earlier command's child":              {child(job, 30, 210), earlier},
		"its orphan in the REPL's group":          {orphaned(child(server, 30, 210)), earlier},
		"its daemon, after exec":                  {afterExec(daemon(server, 30, 210)), earlier},
		"an unknown orphan in an earlier group":   {viaUnseen(job), earlier},
		"an unknown orphan in an earlier session": {ownGroup(viaUnseen(detached)), earlier},
		"an unknown orphan in the REPL's group":   {viaUnseen(root), current},
		"an unknown orphan in a group of its own": {ownGroup(viaUnseen(root)), current},
		"an older orphan that is found late":      {row(markedPID, launchd, markedPID, 102), 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine()
			m.readings = [][]Entry{{root}}
			_, _ = m.BeginScope(root.PID, earlier)
			// These are first seen as the next scope begins.
			m.readings = [][]Entry{{root, server, job, detached}}
			_, _ = m.BeginScope(root.PID, current)
			m.see(root, server, job, detached, command)
			m.readings = [][]Entry{{root, job, c.entry}}
			members, _ := m.Update()
			i := slices.IndexFunc(members, func(m Member) bool { return m.ID == c.entry.ID })
			if i < 0 || members[i].Scope != c.want {
				t.Errorf("want process %d in scope %d: %+v", c.entry.PID, c.want, members)
			}
		})
	}
}

func TestCensusLetsTheOwnerTakeOver(t *testing.T) {
	owner, keeper := net.Pipe()
	defer owner.Close()
	m := newMachine()
	m.readings = [][]Entry{{root, worker}, {root, worker}, {}}
	go ServeCensus(keeper, func(query Query) []Member {
		members, _ := m.BeginScope(int(query.REPL), query.Scope)
		return members
	})
	const scope = 1<<62 | 5
	_, _ = Census(owner, Query{REPL: int64(worker.PID), Scope: scope})
	members, err := Census(owner, Query{})
	if err != nil || len(members) != 2 || members[0].Scope != 0 || members[1].Scope != scope || members[1].ID != worker.ID {
		t.Fatalf("census %+v, %v", members, err)
	}
	if none, err := Census(owner, Query{}); err != nil || len(none) != 0 {
		t.Errorf("census of an empty tree %+v, %v", none, err)
	}

	heir := newMachine()
	heir.Include(members[1])
	wantPIDs(t, heir.see(daemon(worker, 12, 102), afterExec(daemon(worker, 13, 103))), 12, 13)
}

func TestRealOrphansAreFound(t *testing.T) {
	// The orphan has a process group of its own, and its parent is never seen.
	cmd := exec.Command("bash", "-c", `exec 3<&0; (set -m; read x <&3 &); echo ready; read x`)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { stdin.Close(); _ = cmd.Wait() }()
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	shell, _ := proc.Read(cmd.Process.Pid)
	tracer := New(System{
		Marked: func(int) (bool, error) { return false, nil },
		Table: func() (table []Entry, err error) {
			processes, err := proc.Table()
			for _, p := range processes {
				table = append(table, Entry{Process: p})
			}
			return table, err
		},
	}, shell.Start)
	tracer.Include(Member{Entry: Entry{Process: shell}})
	members, err := tracer.Update()
	orphan := func(m Member) bool { return m.PID != shell.PID && m.Parent != shell.PID && m.Group != shell.Group }
	if err != nil || len(members) != 2 || !slices.ContainsFunc(members, orphan) {
		t.Errorf("members %+v, %v", members, err)
	}
}
