package repl

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/paddock/paddock/presets"
)

func presetWithFile(name, text string) *presets.Preset {
	return &presets.Preset{Trigger: "#pdk", Files: map[string][]byte{name: []byte(text)}}
}

func TestCacheFollowsThePresetsFiles(t *testing.T) {
	root := filepath.Join(t.TempDir(), "cache")
	first := openCache(root, presetWithFile("hook", "1"))
	if filepath.Dir(first) != root || !exists(first) {
		t.Fatalf("got %q, want a folder in %s", first, root)
	}
	for _, other := range []*presets.Preset{presetWithFile("hook", "2"), presetWithFile("other", "1"), presetWithFile("hoo", "k1")} {
		if openCache(root, other) == first {
			t.Errorf("%q shares the cache of other files", other.Files)
		}
	}
	if err := os.RemoveAll(root); err != nil {
		t.Fatal(err)
	}
	if again := openCache(root, presetWithFile("hook", "1")); again != first || !exists(again) {
		t.Errorf("after a deletion got %q, want %s again", again, first)
	}
}

func TestNoCacheWhereThereCanBeNone(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{"", file} {
		if folder := openCache(root, presetWithFile("hook", "1")); folder != "" {
			t.Errorf("in %q got %s", root, folder)
		}
	}
}

func TestUnusedCachesAreRemoved(t *testing.T) {
	root := t.TempDir()
	unused, used := openCache(root, presetWithFile("hook", "1")), openCache(root, presetWithFile("hook", "2"))
	foreign := filepath.Join(root, "notes")
	if err := os.Mkdir(foreign, 0o700); err != nil {
		t.Fatal(err)
	}
	longAgo := time.Now().Add(-2 * cacheLifetime)
	for _, folder := range []string{unused, used, foreign} {
		if err := os.Chtimes(folder, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	openCache(root, presetWithFile("hook", "2"))
	openCache(root, presetWithFile("hook", "3"))
	for folder, want := range map[string]bool{unused: false, used: true, foreign: true} {
		if exists(folder) != want {
			t.Errorf("%s: kept is %v, want %v", folder, !want, want)
		}
	}
}
