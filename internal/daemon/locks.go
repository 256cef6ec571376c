package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/paddock/paddock/internal/api"
	"github.com/paddock/paddock/internal/config"
	"github.com/paddock/paddock/platform"
)

// The locks in a home's run folder.
const (
	// homeLock is shared by all daemons. A build that knows of only one daemon takes it for
	// itself, and so never runs beside another. In the folder of a daemon that was started
	// beside another, a lock of this name shows that it still runs.
	homeLock = config.DaemonLock
	// primaryLock is held by the primary daemon, which listens at the usual socket and
	// inherits the sessions of those that have gone.
	primaryLock = "primary.lock"
	// namesLock is held while a daemon that has peers starts a session with a name.
	namesLock = "names.lock"
)

const (
	// lockPatience is how long a predecessor may take to leave.
	lockPatience = 20 * time.Second
	lockPoll     = 5 * time.Millisecond
)

// locks are those that a daemon holds for as long as it runs.
type locks struct {
	run string // This is the home's run folder.
	// name is that of the daemon's own folder, or "" if it was the primary from the start.
	name      string
	home, own *os.File

	mu       sync.Mutex
	primary  *os.File
	released bool
}

// takeLocks makes this process the primary daemon, or one beside it.
func takeLocks(ctx context.Context, run string, beside bool) (l *locks, err error) {
	l = &locks{run: run}
	l.home, err = awaitLock(ctx, platform.TrySharedLock, filepath.Join(run, homeLock))
	if err != nil {
		return nil, err
	}
	if beside {
		err = l.makeOwnFolder()
	} else {
		l.primary, err = awaitPrimaryLock(ctx, run)
	}
	if err != nil {
		l.release()
		return nil, err
	}
	return l, nil
}

// errNotNeeded says that another daemon has started first. That happens when its client was
// killed while starting it, which let a second client start one too.
var errNotNeeded = errors.New("another daemon serves this home")

// awaitPrimaryLock waits for a predecessor to leave, but not for a daemon that has come to stay.
func awaitPrimaryLock(ctx context.Context, run string) (*os.File, error) {
	return awaitLock(ctx, func(path string) (*os.File, error) {
		lock, err := platform.TryLock(path)
		if lock == nil && err == nil && isServedAt(ctx, run) {
			return nil, errNotNeeded
		}
		return lock, err
	}, filepath.Join(run, primaryLock))
}

// isServedAt reports whether a daemon answers at dir, and is not leaving.
func isServedAt(ctx context.Context, dir string) bool {
	conn, err := platform.Dial(ctx, dir)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Second)) // One that is slower is asked again.
	var welcome api.Welcome
	_, err = exchangeLines(ctx, conn, api.Greeting{Purpose: api.AskStatus}, &welcome)
	return err == nil && !welcome.Leaving
}

func awaitLock(ctx context.Context, try func(string) (*os.File, error), path string) (*os.File, error) {
	for deadline := time.Now().Add(lockPatience); ctx.Err() == nil; time.Sleep(lockPoll) {
		if lock, err := try(path); lock != nil || err != nil {
			return lock, err
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("another daemon holds %s: end it with paddock daemon stop, or by the pid in %s beside it", path, api.DaemonLog)
		}
	}
	return nil, ctx.Err()
}

// makeOwnFolder locks the folder while it is hidden, since others delete one that is not
// locked. It stays in one parent, because Landlock forbids a move to another.
func (l *locks) makeOwnFolder() error {
	if err := platform.MakePrivateDir(config.OtherDaemons(l.run)); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(config.OtherDaemons(l.run), ".starting")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	l.own, err = platform.TryLock(filepath.Join(draft, homeLock))
	if err != nil {
		return err
	}
	l.name = fmt.Sprintf("%x%s", time.Now().Unix(), rand.Text()[:4]) // Names sort by age.
	return os.Rename(draft, l.folder(l.name))
}

// folder returns where the daemon of that name listens.
func (l *locks) folder(name string) string {
	if name == "" {
		return l.run
	}
	return filepath.Join(config.OtherDaemons(l.run), filepath.Base(name))
}

// runs reports whether the daemon of that name, which is not "", still holds its lock.
func (l *locks) runs(name string) bool {
	lock, err := platform.TrySharedLock(filepath.Join(l.folder(name), homeLock))
	if lock != nil {
		_ = lock.Close()
	}
	return lock == nil && !errors.Is(err, os.ErrNotExist)
}

// otherNames lists the other daemons that have a folder and still run.
func (l *locks) otherNames() (names []string) {
	for _, dir := range config.OtherDaemonDirs(l.run) {
		names = append(names, filepath.Base(dir))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == l.name || !l.runs(name) })
}

// removeDeadFolders deletes the folders of daemons that were killed.
func (l *locks) removeDeadFolders() {
	for _, dir := range config.OtherDaemonDirs(l.run) {
		if !l.runs(filepath.Base(dir)) {
			_ = os.RemoveAll(dir) // One that stays does no harm.
		}
	}
}

// becomePrimary reports whether this daemon is the primary, which it becomes if no other
// is. Then it calls listen first.
func (l *locks) becomePrimary(listen func(dir string) error) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released || l.primary != nil {
		return !l.released, nil
	}
	lock, err := platform.TryLock(filepath.Join(l.run, primaryLock))
	if lock == nil {
		return false, err
	}
	if err := listen(l.run); err != nil {
		return false, errors.Join(err, lock.Close())
	}
	l.primary = lock
	return true, nil
}

// release lets others take this daemon's sessions and its place.
func (l *locks) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.name != "" {
		_ = os.RemoveAll(l.folder(l.name)) // The primary deletes what stays.
	}
	// Closing a lock that was never taken only returns an error.
	_, _, _ = l.own.Close(), l.primary.Close(), l.home.Close()
	l.released = true
}
