package psmodules

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

func module(name, data string) Module {
	return New(name, fstest.MapFS{
		"module/" + name + ".psd1": {Data: []byte("@{}")},
		"module/Root.psm1":         {Data: []byte("# " + name)},
	}, File{"data.txt", []byte(data)})
}

func mustInstall(t *testing.T, dir string, modules ...Module) string {
	t.Helper()
	modulesDir, err := Install(dir, modules...)
	if err != nil {
		t.Fatal(err)
	}
	return modulesDir
}

func TestRacingInstallsEachSeeWholeModules(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not yet there")
	modules := []Module{module("One", "1"), module("Two", "2")}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			modulesDir, err := Install(dir, modules...)
			if err != nil {
				t.Error(err)
				return
			}
			for _, m := range modules {
				for _, f := range m.files {
					if !f.isIn(filepath.Join(modulesDir, m.name)) {
						t.Errorf("%s of %s is missing or wrong", f.Name, m.name)
					}
				}
			}
		})
	}
	wg.Wait()
	if all, _ := filepath.Glob(filepath.Join(dir, "*", "*", "*")); len(all) != 6 {
		t.Errorf("found %q, want 6 files", all)
	}
}

func TestTheManifestIsWrittenLast(t *testing.T) {
	if files := module("One", "").files; files[len(files)-1].Name != "One.psd1" {
		t.Errorf("the order is %s", files)
	}
}

func TestOtherContentGetsAnotherFolder(t *testing.T) {
	dir := t.TempDir()
	if first := mustInstall(t, dir, module("One", "1")); first == mustInstall(t, dir, module("One", "2")) {
		t.Errorf("both are in %s", first)
	}
}

func TestInstallRewritesOnlyWhatIsDamaged(t *testing.T) {
	dir := t.TempDir()
	moduleDir := filepath.Join(mustInstall(t, dir, module("One", "whole")), "One")
	damaged, manifest := filepath.Join(moduleDir, "data.txt"), filepath.Join(moduleDir, "One.psd1")
	if err := os.WriteFile(damaged, []byte("wh"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(manifest)
	mustInstall(t, dir, module("One", "whole"))
	if after, _ := os.Stat(manifest); !os.SameFile(before, after) {
		t.Error("the manifest was written again")
	}
	if data, _ := os.ReadFile(damaged); string(data) != "whole" {
		t.Error("the damaged file was not restored")
	}
}

func TestInstallNamesAnUnusableFolder(t *testing.T) {
	taken := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(taken, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{taken, taken + string(filepath.ListSeparator) + "x"} {
		if _, err := Install(dir, module("One", "")); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("Install(%q) = %v, want an error that names it", dir, err)
		}
	}
}
