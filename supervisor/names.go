package supervisor

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/problem"
)

const (
	idLength   = 6
	idAlphabet = "abcdefghjkmnpqrstuvwxyz23456789" // No character here looks like another.
	maxName    = 100
	// maxSuggested bounds the live sessions that the error for an unknown one lists.
	maxSuggested = 12
	// maxLabel bounds what that error says of each, in characters.
	maxLabel = 30
)

func checkName(name string) error {
	if utf8.RuneCountInString(name) > maxName {
		return fmt.Errorf("a name may have at most %d characters", maxName)
	}
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.TrimSpace(name) != name {
		return fmt.Errorf("name %q has control characters, or a space at one end", name)
	}
	return nil
}

// create claims an id by making its folder, which also holds against other
// machines that share Dir.
func (sup *Supervisor) create(spec Spec) (*Session, error) {
	for {
		id := make([]byte, idLength)
		for i := range id {
			id[i] = idAlphabet[rand.N(len(idAlphabet))]
		}
		s := sup.newSession(Info{ID: string(id), Name: spec.Name, Workspace: spec.Workspace}, PhaseNew)
		err := os.Mkdir(s.dir, 0o700)
		if errors.Is(err, os.ErrNotExist) {
			err = os.MkdirAll(s.dir, 0o700) // Somebody has deleted Dir.
		}
		if errors.Is(err, os.ErrExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("cannot record the session: %w", err)
		}
		if !sup.own(s) {
			continue // Somebody has deleted the folder of a session that is still known.
		}
		s.addDiskUse(folderBytes)
		return s, nil
	}
}

// admit counts s as live, if the limit and its name allow.
func (sup *Supervisor) admit(s *Session) error {
	sup.mu.Lock()
	defer sup.mu.Unlock()
	if err := sup.checkAdmissionLocked(s); err != nil {
		return err
	}
	sup.live[s] = true
	return nil
}

// CheckRestart returns why this supervisor would refuse to Restart the session now, whatever
// the Spec, or nil.
func (s *Session) CheckRestart() error {
	s.sup.mu.Lock()
	defer s.sup.mu.Unlock()
	return s.sup.checkAdmissionLocked(s)
}

func (sup *Supervisor) checkAdmissionLocked(s *Session) error {
	switch limit := sup.limits.Load().Sessions; {
	case sup.closed:
		return errors.New("the supervisor is shutting down")
	case sup.folders[s.id] != s:
		return errNotOwned
	case sup.live[s]:
		return nil
	case limit > 0 && len(sup.live) >= limit:
		return fmt.Errorf("%d sessions are live, which is the limit: stop one, or raise max_sessions", limit)
	}
	if s.name != "" {
		if other := sup.sessions[s.name]; other != nil && other != s {
			return fmt.Errorf("name %q is another session's id: choose another", s.name)
		}
		if err := sup.checkNameFreeLocked(s.workspace, s.name); err != nil {
			return err
		}
	}
	return nil
}

func (sup *Supervisor) checkNameFreeLocked(workspace, name string) error {
	for other := range sup.live {
		if other.name == name && other.workspace == workspace {
			return problem.Errorf("name %q is in use by the live session %s: stop it, or choose another", name, problem.Session(other.id))
		}
	}
	return nil
}

// Find returns the session with this id, or else this name in the workspace:
// the live one, or else the latest.
func (sup *Supervisor) Find(workspace, key string) (*Session, error) {
	sup.mu.Lock()
	found := sup.sessions[key]
	for s := range sup.live {
		if found == nil && s.name == key && s.workspace == workspace && key != "" {
			found = sup.sessions[s.id]
		}
	}
	sup.mu.Unlock()
	if found != nil {
		return found, nil
	}
	var namesake *Session // It has the name, but in another workspace.
	var here []*Session
	for _, s := range slices.Backward(sup.Sessions()) {
		switch named := s.name == key && key != ""; {
		case named && s.workspace == workspace:
			return s, nil
		case named && namesake == nil:
			namesake = s
		case s.workspace == workspace && s.Live():
			here = append(here, s)
		}
	}
	err := fmt.Errorf("%w has the id or name %q in %s", ErrNotFound, key, workspace)
	if namesake != nil {
		err = problem.Errorf("%w; %s has that name in %s", err, problem.Session(namesake.id), namesake.workspace)
	}
	if len(here) > 0 {
		err = problem.Errorf("%w; live here: %s", err, suggest(here[:min(len(here), maxSuggested)]))
	}
	if len(here) > maxSuggested {
		err = problem.Errorf("%w and %d more", err, len(here)-maxSuggested)
	}
	return nil, err
}

// suggest lists sessions by their names, or else by their ids with the start of what they run.
func suggest(sessions []*Session) (list problem.Sessions) {
	for _, s := range sessions {
		if s.name != "" {
			list = append(list, problem.Entry{Session: s.name})
			continue
		}
		isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
		label := []rune(strings.Join(strings.FieldsFunc(s.Conceal(s.Info().Title), isGap), " "))
		if len(label) > maxLabel {
			label = append(label[:maxLabel], '…')
		}
		list = append(list, problem.Entry{Session: s.id, Label: string(label)})
	}
	return list
}

// Workspace returns the git root at or above dir, or else dir.
func Workspace(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}
