//go:build !windows

package plan

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFIFOIsRefusedWithoutWaiting(t *testing.T) {
	for _, name := range []string{".env", composeFile} {
		dir := files{"Procfile": "web: x"}.write(t)
		if err := syscall.Mkfifo(filepath.Join(dir, name), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(Source{Dir: dir}); err == nil || !strings.Contains(err.Error(), name+": not a regular file") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
