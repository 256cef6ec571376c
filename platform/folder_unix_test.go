//go:build unix

package platform_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/paddock/paddock/platform"
)

func TestFolderRefusesLinksAndFIFOs(t *testing.T) {
	t.Parallel()
	folder, base := newFolder(t)
	inner := filepath.Join(base, "inner")
	err := errors.Join(os.Symlink("../outside", inner+"/out"), os.Symlink("plain", inner+"/in"),
		syscall.Mkfifo(inner+"/fifo", 0o600), os.Symlink("inner", base+"/alias"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"out", "in", "fifo"} {
		if file, err := folder.Open(name); err == nil {
			file.Close()
			t.Errorf("%q was opened", name)
		}
	}
	for _, names := range [][]string{{"alias"}, {"inner", "fifo"}, {"inner", "plain"}, {".."}} {
		if opened, err := platform.OpenFolder(base, names...); err == nil {
			opened.Close()
			t.Errorf("the folder %q was opened", names)
		}
	}
}

func TestFolderIsNotFooledByASwap(t *testing.T) {
	t.Parallel()
	folder, base := newFolder(t)
	next := base + "/inner/next"
	makers := []func() error{
		func() error { return os.Symlink(base+"/outside", next) },
		func() error { return os.Link(base+"/outside", next) },
		func() error { return syscall.Mkfifo(next, 0o600) },
	}
	swap := func(create func() error) {
		if err := errors.Join(create(), os.Rename(next, base+"/inner/plain")); err != nil {
			t.Error(err)
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 900 {
			swap(makers[i%len(makers)])
			swap(func() error { return os.WriteFile(next, []byte("inside"), 0o600) })
		}
	}()
	for {
		if text := textIn(folder, "plain"); text == "outside" {
			t.Error("the file outside was read")
		}
		select {
		case <-done:
			return
		default:
		}
	}
}
