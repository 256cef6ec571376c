package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/paddock/paddock/platform"
)

// A Child is a helper process that holds a lock for as long as it lives. Unlike
// a search of the process table, that cannot miss one that keeps changing pid.
type Child string

// NewChild names a child that has not started. Helper's "hold" step takes it.
func NewChild(t testing.TB, name string) Child { return Child(filepath.Join(t.TempDir(), name)) }

// Argv starts the child, which then sleeps.
func (c Child) Argv() []string { return Helper("hold", string(c), "sleep") }

func hold(path string) *os.File {
	for {
		// Alive may have the lock for a moment.
		if lock := must(platform.TryLock(path)); lock != nil {
			must(0, os.WriteFile(path+".started", nil, 0o600))
			return lock
		}
	}
}

// Started reports whether the child has ever run.
func (c Child) Started() bool { return exists(string(c) + ".started") }

// Alive reports whether the child runs now.
func (c Child) Alive() bool {
	// A fork elsewhere in the test must not copy our brief hold on the lock.
	defer holdForks()()
	lock := must(platform.TryLock(string(c)))
	if lock != nil {
		_ = lock.Close()
	}
	return lock == nil
}

// Runaways are children that each try to escape in their own way.
type Runaways struct {
	// Script is shell text that starts them all and then blocks.
	Script string
	// Argv runs Script.
	Argv     []string
	Children []Child
}

// AwaitStart returns when all of them run.
func (r Runaways) AwaitStart(t testing.TB) {
	t.Helper()
	for _, c := range r.Children {
		Eventually(t, filepath.Base(string(c))+" has started", c.Started)
		if !c.Alive() {
			t.Fatalf("%s ended by itself", filepath.Base(string(c)))
		}
	}
}

// Alive names those that run now.
func (r Runaways) Alive() (names []string) {
	for _, c := range r.Children {
		if c.Alive() {
			names = append(names, filepath.Base(string(c)))
		}
	}
	return names
}

// AssertGone fails the test if any of them runs now.
func (r Runaways) AssertGone(t testing.TB) {
	t.Helper()
	if alive := r.Alive(); len(alive) > 0 {
		t.Errorf("these children survived: %v", alive)
	}
}

// AwaitGone returns when none of them runs.
func (r Runaways) AwaitGone(t testing.TB) {
	t.Helper()
	Eventually(t, "every runaway has gone", func() bool { return len(r.Alive()) == 0 })
}

// WithGrowingTimeout calls try, which ends runaways by a timeout, until that was
// long enough for them all to start. None may survive any of the tries.
func WithGrowingTimeout(t testing.TB, try func(timeout time.Duration) Runaways) {
	t.Helper()
	for timeout := time.Second; timeout < Patience; timeout *= 2 {
		r := try(timeout)
		r.AssertGone(t)
		if !slices.ContainsFunc(r.Children, func(c Child) bool { return !c.Started() }) {
			return
		}
	}
	t.Fatal("the runaways never all started")
}
