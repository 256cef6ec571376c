package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/paddock/paddock/platform"
)

// The files of a move, in the new home's folder moveFolder.
const (
	moveFolder = "moved"
	// moveDone exists once clients no longer use the former homes.
	moveDone = "done"
	// moveTime exists if there are former homes to watch. It has the time of the last copy, if any.
	moveTime = "time"
	// moveLock is held by the one client that copies.
	moveLock = "lock"
	// moveDraft is the file that is being copied. It gets its name only when it is whole.
	moveDraft = "draft"
)

const (
	// movePatience is how long a client waits for another to copy.
	movePatience = 5 * time.Minute
	movePoll     = 10 * time.Millisecond
)

// moveIn copies the former homes into h, once, and returns the home to use. That is a former
// one for as long as a daemon runs there. A move that is cut short goes on at the next call.
// A client of the first release can start a daemon there again afterwards. What that one
// stores is copied once it has gone.
//
// The former homes are copied and left in place. A packaged app sees each merged with its
// own redirected files, so neither renaming one nor using it in place would look the same to
// that app and to a terminal.
func (h Home) moveIn(formerDirs iter.Seq[string]) (Home, error) {
	moved := h.hasMovedIn()
	if moved && !exists(h.Path(moveFolder, moveTime)) {
		return h, nil
	}
	former := homesAt(formerDirs)
	if moved && !slices.ContainsFunc(former, Home.usedSinceCopy) {
		return h, nil
	}
	if len(former) == 0 {
		if exists(string(h)) {
			_ = h.markMovedIn() // This only spares later calls the search.
		}
		return h, nil
	}
	home, err := h.moveUnlessInUse(former)
	if err != nil {
		return "", fmt.Errorf("cannot copy Paddock's former home into %s: %w; mend that and try again, or set PADDOCK_HOME to %s to go on using it", h, err, former[0])
	}
	return home, nil
}

func (h Home) moveUnlessInUse(former []Home) (Home, error) {
	lock, err := h.lockMove()
	if err != nil {
		return "", err
	}
	defer lock.Close()
	moved := h.hasMovedIn()
	if moved && !slices.ContainsFunc(former, Home.usedSinceCopy) {
		return h, nil
	}
	if busy := slices.IndexFunc(former, Home.hasDaemon); busy >= 0 {
		if moved || h.hasDaemon() {
			return h, nil
		}
		return former[busy], nil
	}
	return h, h.copyChanges(former)
}

// copyChanges copies what has changed since the last copy, so that a file which the user
// has since deleted from h stays deleted.
func (h Home) copyChanges(former []Home) error {
	var since time.Time
	stamp, _ := os.ReadFile(h.Path(moveFolder, moveTime))
	_ = since.UnmarshalText(stamp) // Without a time, everything is copied.
	began := time.Now()
	for i, source := range former {
		c := homeCopy{from: source, to: h, aside: h.Path(moveFolder, strconv.Itoa(i+1)), since: since}
		if err := c.copy("", nil); err != nil {
			return err
		}
	}
	if err := os.WriteFile(h.Path(moveFolder, moveTime), []byte(began.Format(time.RFC3339Nano)), 0o600); err != nil {
		return err
	}
	for _, source := range former {
		_ = os.Remove(source.daemonLock()) // Windows refuses if a daemon has just opened it, which calls for another copy.
	}
	return h.markMovedIn()
}

// usedSinceCopy reports whether a daemon has started in the former home h since it was
// copied. A copy removes the lock's file, and every daemon makes it.
func (h Home) usedSinceCopy() bool { return exists(h.daemonLock()) }

func (h Home) daemonLock() string {
	run, _ := h.Run() // No daemon starts if this fails.
	return filepath.Join(run, DaemonLock)
}

func homesAt(dirs iter.Seq[string]) (homes []Home) {
	for dir := range dirs {
		homes = append(homes, Home(dir))
	}
	return homes
}

// FormerInUse returns the former homes, other than h, in which a daemon may be running. From then
// on FindHome watches them, even if there were none at the move. Only a default home has any.
func (h Home) FormerInUse() []Home {
	dirs := platform.FormerHomes()
	custom, _ := CustomHome() // FindHome has reported any error.
	usual, _ := defaultHome()
	if dirs == nil || custom != "" || (h != usual && !h.IsFormer()) {
		return nil
	}
	return h.watchUsed(homesAt(dirs))
}

func (h Home) watchUsed(former []Home) []Home {
	used := slices.DeleteFunc(former, func(home Home) bool { return home == h || !home.usedSinceCopy() })
	if len(used) > 0 && h.hasMovedIn() {
		// If this fails, the next search tries again.
		if stamp, err := os.OpenFile(h.Path(moveFolder, moveTime), os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			_ = stamp.Close()
		}
	}
	return used
}

func (h Home) hasMovedIn() bool { return exists(h.Path(moveFolder, moveDone)) }

func (h Home) markMovedIn() error {
	if err := os.MkdirAll(h.Path(moveFolder), 0o700); err != nil {
		return err
	}
	return os.WriteFile(h.Path(moveFolder, moveDone), nil, 0o600)
}

// lockMove makes h, and waits until no other client is moving into it.
func (h Home) lockMove() (*os.File, error) {
	if err := platform.MakePrivateDir(string(h)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(h.Path(moveFolder), 0o700); err != nil {
		return nil, err
	}
	path := h.Path(moveFolder, moveLock)
	for deadline := time.Now().Add(movePatience); time.Now().Before(deadline); time.Sleep(movePoll) {
		if lock, err := platform.TryLock(path); lock != nil || err != nil {
			return lock, err
		}
	}
	return nil, fmt.Errorf("another Paddock has held %s for %v", path, movePatience)
}

// hasDaemon reports whether a daemon of any release runs in h on this machine. Two callers
// at once would take each other for one, so the move's lock must be held.
func (h Home) hasDaemon() bool {
	path := h.daemonLock()
	if !exists(path) {
		return false
	}
	lock, err := platform.TryLock(path)
	if lock != nil {
		_ = lock.Close()
	}
	return lock == nil && err == nil
}

// A homeCopy adds the files of one home to another, and overwrites none.
type homeCopy struct {
	from, to Home
	// aside is the folder for the files whose names are taken by different ones.
	aside string
	// since is the time of the last copy, which has taken care of all older files.
	since time.Time
}

// copy copies the file or folder that has this name within the home. It follows links,
// because making one takes a privilege on Windows. Parents are the folders that led here.
func (c homeCopy) copy(name string, parents []fs.FileInfo) error {
	info, err := os.Stat(c.from.Path(name))
	switch {
	case name == runFolder: // It describes daemons that have gone.
		return nil
	case errors.Is(err, fs.ErrNotExist): // It is a link to nothing.
		return nil
	case err != nil:
		return err
	case !info.IsDir() && info.ModTime().Before(c.since):
		return nil
	case !info.IsDir():
		return c.copyFile(name, info.ModTime())
	case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
		return nil
	}
	entries, err := os.ReadDir(c.from.Path(name))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := c.copy(filepath.Join(name, entry.Name()), append(parents, info)); err != nil {
			return err
		}
	}
	return nil
}

func (c homeCopy) copyFile(name string, modified time.Time) error {
	source, target := c.from.Path(name), c.to.Path(name)
	if exists(target) {
		if same, err := sameContent(source, target); same || err != nil {
			return err
		}
		target = filepath.Join(c.aside, name)
	}
	draft := c.to.Path(moveFolder, moveDraft)
	if err := writeCopy(source, draft); err != nil {
		return err
	}
	if err := os.Chtimes(draft, modified, modified); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return os.Rename(draft, target)
}

func writeCopy(source, target string) error {
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

func sameContent(first, second string) (bool, error) {
	a, err := os.ReadFile(first)
	if err != nil {
		return false, err
	}
	b, err := os.ReadFile(second)
	return bytes.Equal(a, b), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
