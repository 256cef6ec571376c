package supervisor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock/paddock/internal/problem"
)

// Sharing lets several supervisors of one machine use one Dir. Each session belongs to one
// of them, which its folder names, and no other reads or writes that. One of them at
// a time is the heir, which takes the sessions of those that have gone: see Inherit.
type Sharing struct {
	// Name is this supervisor's, and is never used again. It is empty for one that is the
	// heir from the start. Any other opens without sessions.
	Name string
	// Runs reports whether the supervisor of that name may still write to Dir.
	Runs func(name string) bool
	// Alone reports that no other supervisor runs.
	Alone func() bool
	// ReserveName returns an error if another supervisor has a live session of that name.
	// Otherwise none of them starts one until release is called.
	ReserveName func(workspace, name string) (release func(), err error)
}

// Inherit takes every session that belongs to no running supervisor, as Open does. Only
// the heir may call it.
func (sup *Supervisor) Inherit() error {
	defer sup.changed.fire()
	defer sup.askToTidy()
	return sup.load()
}

// HandOver gives an ended session to the supervisor of that name, which must then Receive
// it. It fails if the session is live.
func (sup *Supervisor) HandOver(s *Session, name string) error {
	s.restarting.Lock()
	defer s.restarting.Unlock()
	if s.Live() || !sup.owns(s) {
		return problem.Errorf("another call has just taken session %s: try again", problem.Session(s.id))
	}
	s.output.closeLog()
	s.journal.close()
	if err := markOwner(s.dir, name); err != nil {
		return err
	}
	sup.forget(s)
	sup.disown(s.id)
	return nil
}

// ownerMark and a Sharing.Name make the name of an empty file in the folder of a session
// that was handed over. It overrides the owner in the record, to which a supervisor under
// a file-size limit may be unable to add.
const ownerMark = "handed-to-"

// markedOwner returns the supervisor that a session was last handed to, if it ever was.
func markedOwner(dir string) (name string, marked bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, marked := strings.CutPrefix(entry.Name(), ownerMark); marked {
			return name, true
		}
	}
	return "", false
}

// markOwner changes a session's owner in one step.
func markOwner(dir, name string) error {
	mark := filepath.Join(dir, ownerMark+name)
	if previous, marked := markedOwner(dir); marked {
		return os.Rename(filepath.Join(dir, ownerMark+previous), mark)
	}
	return os.WriteFile(mark, nil, 0o600)
}

// Receive takes a session that another supervisor has handed over to this one.
func (sup *Supervisor) Receive(id string) {
	sup.loadFolders([]string{id}, func(owner string) bool { return owner == sup.options.Sharing.Name })
}

// CheckNameFree returns the error that a start would give if a live session has that name.
func (sup *Supervisor) CheckNameFree(workspace, name string) error {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	return sup.checkNameFreeLocked(workspace, name)
}

var errNotOwned = errors.New("the session has just been deleted, or handed to another daemon: try again")

// inCompany reports whether another supervisor may be using Dir.
func (sup *Supervisor) inCompany() bool {
	alone := sup.options.Sharing.Alone
	return alone != nil && !alone()
}

// reserveName keeps the other supervisors from starting a session with the name of s.
func (sup *Supervisor) reserveName(s *Session) (release func(), err error) {
	if reserve := sup.options.Sharing.ReserveName; reserve != nil && s.name != "" && !s.Live() {
		return reserve(s.workspace, s.name)
	}
	return func() {}, nil
}

// own notes that the folder of s is this supervisor's, unless it has one of that id.
func (sup *Supervisor) own(s *Session) bool {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	if sup.folders[s.id] != nil {
		return false
	}
	sup.folders[s.id] = s
	return true
}

func (sup *Supervisor) disown(id string) {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	delete(sup.folders, id)
}

func (sup *Supervisor) owns(s *Session) bool { return sup.ownedSession(s.id) == s }

// ownedSession also finds a session that is still being started or deleted.
func (sup *Supervisor) ownedSession(id string) *Session {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	return sup.folders[id]
}
