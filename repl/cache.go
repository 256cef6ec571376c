package repl

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock/paddock/presets"
)

// cacheLifetime is how long a cache is kept after the last start that was given it.
const cacheLifetime = 30 * 24 * time.Hour

// cachePrefix begins the name of each hook's cache.
const cachePrefix = "hook-"

// openCache returns the folder in root where the preset's hook may keep what it has
// compiled. It returns "" if there can be none, since every hook works without one.
func openCache(root string, preset *presets.Preset) string {
	if root == "" || preset.Trigger == "" {
		return ""
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return ""
	}
	folder := filepath.Join(root, cachePrefix+filesDigest(preset))
	_, err = os.Stat(folder)
	isNew := err != nil
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return ""
	}
	now := time.Now()
	_ = os.Chtimes(folder, now, now) // A cache that cannot be written can still be read.
	if isNew {
		// Only a new cache makes root grow, so other starts are spared the search.
		removeBefore(root, cachePrefix, now.Add(-cacheLifetime))
	}
	return folder
}

// filesDigest changes with the name or the content of any of the preset's files.
func filesDigest(preset *presets.Preset) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(preset.Files)) {
		fmt.Fprintf(hash, "%q %d\n", name, len(preset.Files[name]))
		hash.Write(preset.Files[name])
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// removeBefore removes what has that prefix in root, if it was last changed before that
// time. What it cannot read or remove is left for the next time.
func removeBefore(root, prefix string, limit time.Time) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), prefix) && info.ModTime().Before(limit) {
			_ = os.RemoveAll(filepath.Join(root, entry.Name()))
		}
	}
}
