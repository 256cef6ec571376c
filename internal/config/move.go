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
	// moveDone exists once the former homes no longer count.
	moveDone = "done"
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
//
// The former homes are copied and left as they are. A packaged app sees each merged with its
// own redirected files, so neither renaming one nor using it in place would look the same to
// that app and to a terminal.
func (h Home) moveIn(formerDirs iter.Seq[string]) (Home, error) {
	if h.hasMovedIn() {
		return h, nil
	}
	var former []Home
	for dir := range formerDirs {
		former = append(former, Home(dir))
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
	if h.hasMovedIn() {
		return h, nil
	}
	if busy := slices.IndexFunc(former, Home.hasDaemon); busy >= 0 {
		if h.hasDaemon() {
			return h, nil
		}
		return former[busy], nil
	}
	for i, source := range former {
		c := homeCopy{from: source, to: h, aside: h.Path(moveFolder, strconv.Itoa(i+1))}
		if err := c.copy("", nil); err != nil {
			return "", err
		}
	}
	return h, h.markMovedIn()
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
	run, _ := h.Run() // No daemon starts if this fails.
	path := filepath.Join(run, DaemonLock)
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
