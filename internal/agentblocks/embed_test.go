package agentblocks

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/psmodules"
)

func mustInstall(t *testing.T, dir string) string {
	t.Helper()
	modulesDir, err := psmodules.Install(dir, Module())
	if err != nil {
		t.Fatal(err)
	}
	return modulesDir
}

func TestSourcesAreASCIIForWindowsPowerShell(t *testing.T) {
	entries, err := module.ReadDir("module")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		data, err := module.ReadFile("module/" + entry.Name())
		if err != nil || bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf }) {
			t.Errorf("%s is not ASCII (%v)", entry.Name(), err)
		}
	}
}
