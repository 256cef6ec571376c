package testkit

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// HookCache is a cache for hooks that all tests and all runs share, so that only the first
// pays for filling it. As in a home, what it holds is named for the hook's content.
func HookCache(t testing.TB) string {
	t.Helper()
	user, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	folder := filepath.Join(user, "paddock-ci", "hooks")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	return folder
}

// AwaitFills waits until no fill is under way in a folder of hooks' caches.
func AwaitFills(root string) {
	for isFilling(root) {
		time.Sleep(20 * time.Millisecond)
	}
}

func isFilling(root string) bool {
	// An older working folder has been left by a run that was killed.
	const longestFill = 3 * Patience
	folders, _ := filepath.Glob(filepath.Join(root, "hook-*", "fill-*")) // The pattern is valid.
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil && time.Since(info.ModTime()) < longestFill {
			return true
		}
	}
	return false
}
