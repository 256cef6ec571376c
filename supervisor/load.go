package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/logstore"
	"github.com/paddock/paddock/platform"
)

// load takes the sessions that no running supervisor has.
func (sup *Supervisor) load() error {
	entries, err := os.ReadDir(sup.options.Dir)
	if err != nil {
		return fmt.Errorf("cannot read the sessions: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.Name())
	}
	// The answers are settled before a record is taken, because a supervisor may write
	// to its records until it has gone.
	sharing := sup.options.Sharing
	free := map[string]bool{"": true, sharing.Name: true}
	for len(ids) > 0 {
		others := sup.loadFolders(ids, func(owner string) bool { return free[owner] })
		ids = nil
		for owner, theirs := range others {
			free[owner] = sharing.Runs == nil || !sharing.Runs(owner)
			if free[owner] {
				ids = append(ids, theirs...)
			}
		}
	}
	return nil
}

// loadFolders takes the sessions whose owner is accepted, and ends what was live when that
// owner died. It returns the ids of the others by their owner.
func (sup *Supervisor) loadFolders(ids []string, accept func(owner string) bool) (others map[string][]string) {
	sup.loading.Lock()
	defer sup.loading.Unlock()
	if sup.closed { // Close sets this under both locks.
		return nil
	}
	others = map[string][]string{}
	sweptIn := sync.OnceValue(innerPIDNamespace)
	var loaded []*Session
	var tags []platform.Tag
	for _, id := range ids {
		if sup.ownedSession(id) != nil {
			continue
		}
		record, err := sup.readFolder(id)
		if err != nil {
			continue // It holds no record, or one of a newer format.
		}
		if record.head.Session == nil && sup.inCompany() {
			continue // The record may be another's that is just being written, rather than damaged.
		}
		if owner := record.head.Supervisor; !accept(owner) {
			others[owner] = append(others[owner], id)
			continue
		}
		s := sup.loadSession(id, record)
		if s == nil {
			continue
		}
		loaded = append(loaded, s)
		if s.Info().Ended.IsZero() || (record.head.SweptIn != 0 && record.head.SweptIn != sweptIn()) {
			tags = append(tags, s.tags()...)
		}
	}
	// The sweep comes first: if this process dies now, the next must still know to sweep.
	platform.Sweep(tags...)
	for _, s := range loaded {
		s.markLost(sweptIn)
	}
	sup.mu.Lock()
	defer sup.mu.Unlock()
	for _, s := range loaded {
		sup.sessions[s.id] = s
	}
	return others
}

// innerPIDNamespace returns this process's pid namespace, or 0 if it can see all processes.
func innerPIDNamespace() uint64 {
	if own := platform.OwnConfinement(); !own.IsInitial("pid") {
		return own.Namespaces["pid"]
	}
	return 0
}

// A storedRecord is what a session's record holds.
type storedRecord struct {
	head     recordLine
	commands []recordedCommand
	size     int64
}

func (sup *Supervisor) readFolder(id string) (storedRecord, error) {
	dir := filepath.Join(sup.options.Dir, id)
	data, err := os.ReadFile(filepath.Join(dir, recordName))
	if err != nil {
		return storedRecord{}, err
	}
	head, commands, err := readRecord(data)
	if owner, marked := markedOwner(dir); marked {
		head.Supervisor = owner
	}
	return storedRecord{head, commands, int64(len(data))}, err
}

// loadSession returns nil for a session that is not this supervisor's to touch, because it
// is live on another machine.
func (sup *Supervisor) loadSession(id string, record storedRecord) *Session {
	head := record.head
	if head.Session == nil { // The record is damaged beyond reading, but the log may be whole.
		head = recordLine{Machine: sup.machine, Session: &Info{Title: "(damaged record)"}}
	}
	info := *head.Session
	if info.Ended.IsZero() && head.Machine != sup.machine {
		return nil
	}
	info.ID = id
	phase := PhaseEnded
	if info.Status.GaveUp {
		phase = PhaseGaveUp
	}
	s := sup.newSession(info, phase)
	if !sup.own(s) {
		return nil
	}
	s.memory.Store(&memory{recipe: head.Recipe})
	if head.Tree != nil {
		s.treeSpan.begin(head.Tree.pos())
	}
	s.journal.size = record.size
	s.addDiskUse(folderBytes + logstore.Size(s.dir))
	s.history.restore(s, record.commands)
	s.countCode()
	return s
}

// markLost ends a loaded session and its commands, where the record has no end for them.
func (s *Session) markLost(sweptIn func() uint64) {
	now := time.Now()
	s.history.markLost(now)
	if s.Info().Ended.IsZero() {
		s.lifecycle.update(func(info *Info) {
			info.Ended = now
			if info.Status.State == Done {
				info.Status.LeftLost = true
			} else {
				info.Status = Status{State: Lost, Restarts: info.Status.Restarts}
			}
		})
		if namespace := sweptIn(); namespace != 0 {
			line := s.sup.sessionLine(s.Info())
			line.SweptIn = namespace
			s.journal.add(line)
		}
	}
	s.journal.close()
}

// locateCommands finds recorded commands in a log that has just been opened.
//
// A command whose end is not recorded goes on to where the next one begins, or
// else to the end of the log. That place also bounds a recorded end, because a
// crash can lose the last of the log after the record was written.
func locateCommands(commands []*recordedCommand, log *logstore.Log) []Span {
	spans := make([]Span, len(commands))
	for i, c := range slices.Backward(commands) {
		span := Span{To: log.End()}
		if next := slices.IndexFunc(commands[i+1:], c.endedBefore); next >= 0 {
			span.To = spans[i+1+next].From
		}
		if c.To != nil {
			span.To = earlier(c.To.pos(), span.To)
		}
		if c.From != nil {
			span.From = c.From.pos()
		} else {
			span.From = log.LinePos(c.Line)
		}
		span.From = earlier(span.From, span.To)
		spans[i] = span
	}
	return spans
}

// endedBefore reports whether a later command followed c, rather than ran within it. On a
// coarse clock, as on Windows, an inner command can start in the tick in which c ends.
func (c *recordedCommand) endedBefore(later *recordedCommand) bool {
	if later.Started.Equal(c.Ended) && c.To != nil {
		return !later.Nested // The recorded end is right either way.
	}
	return !later.Nested || !later.Started.Before(c.Ended)
}

func earlier(a, b Pos) Pos {
	if b.Offset < a.Offset {
		return b
	}
	return a
}
