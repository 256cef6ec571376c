//go:build unix

package supervisor_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
	"github.com/paddock/paddock/supervisor"
)

const codeSize = 1 << 20

var longCode = "# " + strings.Repeat("x", codeSize) + "\necho done"

// countsItsFolder checks that the session's disk use is that of its files, give or take the folder's own.
func countsItsFolder(t *testing.T, s *supervisor.Session, least int64) {
	t.Helper()
	var total int64
	_ = filepath.WalkDir(s.Folder(), func(_ string, entry os.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	if counted := s.DiskBytes(); total < least || max(counted-total, total-counted) > codeSize/4 {
		t.Errorf("%d bytes are counted, and its files have %d", counted, total)
	}
}

func TestScriptsCountTowardsTheTotal(t *testing.T) {
	testkit.Need(t, "bash")
	dir := t.TempDir()
	sup := open(t, supervisor.Options{Dir: dir})
	spec := supervisor.Spec{Script: longCode, Shell: "bash"}
	s := start(t, sup, spec)
	end(t, s, supervisor.Done)
	if err := s.Restart(complete(t, spec)); err != nil {
		t.Fatal(err)
	}
	end(t, s, supervisor.Done)
	countsItsFolder(t, s, codeSize)
	sup.Close()

	loaded, err := open(t, supervisor.Options{Dir: dir}).Find("", s.ID())
	if err != nil {
		t.Fatal(err)
	}
	countsItsFolder(t, loaded, codeSize)
}

func TestCodeOfAREPLCountsTowardsTheTotal(t *testing.T) {
	testkit.Need(t, "bash")
	bash, err := presets.Load("", "bash")
	if err != nil {
		t.Fatal(err)
	}
	dir, copied := t.TempDir(), t.TempDir()
	r, err := repl.Start(open(t, supervisor.Options{Dir: dir}), repl.Options{Preset: bash, Env: testkit.Env(t)})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Run(patiently(t), longCode); err != nil {
		t.Fatal(err)
	}
	s := r.Session()
	s.Sync()
	countsItsFolder(t, s, codeSize)

	// A copy is what a daemon that was killed leaves.
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	lost, err := open(t, supervisor.Options{Dir: copied}).Find("", s.ID())
	if err != nil {
		t.Fatal(err)
	}
	countsItsFolder(t, lost, codeSize)
	s.Stop(0)
	countsItsFolder(t, s, 0)
}
