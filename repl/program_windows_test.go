package repl_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/presets"
	"github.com/paddock/paddock/repl"
)

func TestMissingGitBashHasOneHint(t *testing.T) {
	preset, err := presets.Load("", "bash")
	if err != nil {
		t.Fatal(err)
	}
	_, err = repl.Program(preset, []string{"PATH=" + t.TempDir()}, t.TempDir())
	if err == nil || strings.Count(err.Error(), "install") != 1 || !strings.Contains(err.Error(), "Git for Windows") {
		t.Errorf("got %v", err)
	}
}
