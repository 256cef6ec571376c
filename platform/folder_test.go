package platform_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock/paddock/platform"
)

// newFolder opens base/inner, which has the file "plain". Beside it lies the file "outside".
func newFolder(t *testing.T) (folder *platform.Folder, base string) {
	base = t.TempDir()
	err := errors.Join(os.Mkdir(filepath.Join(base, "inner"), 0o700),
		os.WriteFile(filepath.Join(base, "inner", "plain"), []byte("inside"), 0o600),
		os.WriteFile(filepath.Join(base, "outside"), []byte("outside"), 0o600))
	if err == nil {
		folder, err = platform.OpenFolder(base, "inner")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { folder.Close() })
	return folder, base
}

// textIn returns "" for a name that the folder refuses.
func textIn(folder *platform.Folder, name string) string {
	file, err := folder.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(file)
	return string(text)
}

func TestFolderGivesOnlyPlainNames(t *testing.T) {
	t.Parallel()
	folder, base := newFolder(t)
	outside := filepath.Join(base, "outside")
	if err := os.Link(outside, filepath.Join(base, "inner", "hard")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"", ".", "..", "../outside", `..\outside`, outside, "./plain", "C:plain", "plain::$DATA", "NUL", "CON", "CONIN$", "plain\x00", "hard"} {
		if file, err := folder.Open(name); err == nil {
			file.Close()
			t.Errorf("%q was opened", name)
		}
		_ = folder.Remove(name) // It is what stays that counts.
	}
	if _, err := os.Stat(outside); err != nil || textIn(folder, "plain") != "inside" {
		t.Errorf("a file has gone: %v", err)
	}
}
