package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/paddock/paddock/platform"
)

type files map[string]string

// homeWith returns a home that has these files, or does not exist if there are none.
func homeWith(t *testing.T, content files) Home {
	h := Home(filepath.Join(t.TempDir(), "home"))
	for name, text := range content {
		if err := os.MkdirAll(filepath.Dir(h.Path(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(h.Path(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

func expectFiles(t *testing.T, h Home, want files) {
	t.Helper()
	for name, text := range want {
		if got, err := os.ReadFile(h.Path(name)); err != nil || string(got) != text {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, text)
		}
	}
}

func moveFrom(h Home, former ...Home) (Home, error) {
	var dirs []string
	for _, home := range former {
		dirs = append(dirs, string(home))
	}
	return h.moveIn(slices.Values(dirs))
}

func expectHome(t *testing.T, want, h Home, former ...Home) {
	t.Helper()
	if got, err := moveFrom(h, former...); got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// holdDaemonLock does as a daemon does, with one of platform's two ways to lock.
func holdDaemonLock(t *testing.T, h Home, try func(string) (*os.File, error)) *os.File {
	run, _ := h.Run()
	if err := os.MkdirAll(run, 0o700); err != nil {
		t.Fatal(err)
	}
	lock, err := try(filepath.Join(run, DaemonLock))
	if lock == nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = lock.Close() })
	return lock
}

func TestMoveKeepsEveryFile(t *testing.T) {
	first := files{"config.toml": "first", "presets/a/preset.toml": "a", "sessions/x/record.jsonl": "x", "audit.log": "same"}
	second := files{"config.toml": "second", "sessions/x/out": "more of x", "audit.log": "same", "run/m/daemon.pipe": "stale"}
	plain, packaged, h := homeWith(t, first), homeWith(t, second), homeWith(t, files{"config.toml": "new"})
	long := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	if err := os.Chtimes(plain.Path("audit.log"), long, long); err != nil {
		t.Fatal(err)
	}
	expectHome(t, h, h, plain, packaged)
	expectFiles(t, h, files{
		"config.toml": "new", "moved/1/config.toml": "first", "moved/2/config.toml": "second", "audit.log": "same",
		"presets/a/preset.toml": "a", "sessions/x/record.jsonl": "x", "sessions/x/out": "more of x",
	})
	expectFiles(t, plain, first)
	expectFiles(t, packaged, second)
	if exists(h.Path("run")) || exists(h.Path("moved/2/audit.log")) {
		t.Error("a daemon's files were copied, or a file twice")
	}
	if info, err := os.Stat(h.Path("audit.log")); err != nil || !info.ModTime().Equal(long) {
		t.Errorf("the copy has another age: %v, %v", info, err)
	}
}

func TestMoveHappensOnce(t *testing.T) {
	former, h := homeWith(t, files{"config.toml": "old"}), homeWith(t, nil)
	expectHome(t, h, h, former)
	if err := os.Remove(h.Path("config.toml")); err != nil {
		t.Fatal(err)
	}
	holdDaemonLock(t, former, platform.TryLock)
	expectHome(t, h, h, former)
	if exists(h.Path("config.toml")) {
		t.Error("a deleted file came back")
	}
}

func TestNothingToMoveMakesNoHome(t *testing.T) {
	h := homeWith(t, nil)
	expectHome(t, h, h)
	if exists(string(h)) {
		t.Error("looking for the home made it")
	}
}

func TestMoveWaitsForTheDaemon(t *testing.T) {
	for name, try := range map[string]func(string) (*os.File, error){"first release": platform.TryLock, "later": platform.TrySharedLock} {
		t.Run(name, func(t *testing.T) {
			idle, busy, h := homeWith(t, files{"a": "a"}), homeWith(t, files{"b": "b"}), homeWith(t, nil)
			lock := holdDaemonLock(t, busy, try)
			expectHome(t, busy, h, idle, busy)
			own := holdDaemonLock(t, h, platform.TrySharedLock)
			expectHome(t, h, h, idle, busy)
			if exists(h.Path("b")) {
				t.Error("a home was copied while its daemon could write")
			}
			_, _ = own.Close(), lock.Close()
			expectHome(t, h, h, idle, busy)
			expectFiles(t, h, files{"a": "a", "b": "b"})
		})
	}
}

func TestClientsThatStartAtOnceFindTheWholeHome(t *testing.T) {
	content := files{}
	for _, id := range strings.Split("abcdefghijklmnop", "") {
		content["sessions/"+id+"/out"] = strings.Repeat(id, 1<<16)
	}
	former, h := homeWith(t, content), homeWith(t, nil)
	_ = holdDaemonLock(t, former, platform.TryLock).Close()
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			expectHome(t, h, h, former)
			expectFiles(t, h, content)
		})
	}
	clients.Wait()
}

func TestFailedMoveIsExplainedAndResumed(t *testing.T) {
	content := files{"config.toml": "old", "sessions/x/out": "x"}
	former, h := homeWith(t, content), homeWith(t, files{"sessions": "a file in the way"})
	_, err := moveFrom(h, former)
	if err == nil || !strings.Contains(err.Error(), h.Path("sessions")) || !strings.Contains(err.Error(), "set PADDOCK_HOME to "+string(former)) {
		t.Fatalf("got %v", err)
	}
	if err := os.Remove(h.Path("sessions")); err != nil {
		t.Fatal(err)
	}
	expectHome(t, h, h, former)
	expectFiles(t, h, content)
}

func TestMoveFollowsLinks(t *testing.T) {
	former, dotfiles, h := homeWith(t, files{"config.toml": ""}), homeWith(t, files{"mine/preset.toml": "mine"}), homeWith(t, nil)
	for name, target := range map[string]string{"presets": string(dotfiles), "loop": string(former), "dangling": dotfiles.Path("gone")} {
		if err := os.Symlink(target, former.Path(name)); err != nil || !exists(former.Path("presets")) && name == "presets" {
			t.Skipf("links cannot be made here: %v", err)
		}
	}
	expectHome(t, h, h, former)
	expectFiles(t, h, files{"presets/mine/preset.toml": "mine"})
}

func TestWhatALaterDaemonStoresIsCopiedOnceItHasGone(t *testing.T) {
	for name, existed := range map[string]bool{"a home that was copied": true, "a home made after the move": false} {
		t.Run(name, func(t *testing.T) {
			former, h := homeWith(t, files{"deleted": "old"}), homeWith(t, files{"config.toml": "new"})
			if existed {
				expectHome(t, h, h, former)
				_ = os.Remove(h.Path("deleted"))
			} else {
				expectHome(t, h, h)
			}
			lock := holdDaemonLock(t, former, platform.TryLock)
			later := time.Now().Add(time.Second) // A file system's clock may lag.
			for _, name := range []string{"late", "config.toml"} {
				if err := errors.Join(os.WriteFile(former.Path(name), []byte("late"), 0o600), os.Chtimes(former.Path(name), later, later)); err != nil {
					t.Fatal(err)
				}
			}
			if used := h.watchUsed([]Home{former}); len(used) != 1 {
				t.Errorf("in use: %v", used)
			}
			expectHome(t, h, h, former)
			if exists(h.Path("late")) {
				t.Error("a home was copied while its daemon could write")
			}
			_ = lock.Close()
			expectHome(t, h, h, former)
			expectFiles(t, h, files{"late": "late", "config.toml": "new", "moved/1/config.toml": "late"})
			if existed && exists(h.Path("deleted")) {
				t.Error("a deleted file came back")
			}
			if used := h.watchUsed([]Home{former}); len(used) != 0 {
				t.Errorf("still in use: %v", used)
			}
		})
	}
}
