package loraxmod

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/paddock/paddock/internal/psmodules"
	"github.com/paddock/paddock/internal/testkit"
)

// paddockPath returns a path that has paddock-syntax beside it.
func paddockPath(t *testing.T) string {
	t.Helper()
	if path := os.Getenv("PADDOCK_TEST_BINARY"); path != "" {
		return path
	}
	dir := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "../../cmd/paddock-syntax").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "paddock")
}

// TestCommands runs testdata/*.cases.ps1 in one PowerShell, and reports each case as a subtest.
func TestCommands(t *testing.T) {
	testkit.Need(t, "pwsh")
	home := t.TempDir()
	modulesDir, err := psmodules.Install(filepath.Join(home, "it's a földer"), Module(paddockPath(t)))
	if err != nil {
		t.Fatal(err)
	}
	runner, err := filepath.Abs("testdata/run.ps1")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	report := filepath.Join(home, "report.json")
	cmd := exec.CommandContext(ctx, "pwsh", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", runner, report)
	cmd.Dir, cmd.SysProcAttr = home, withConsole()
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home,
		"PADDOCK_SYNTAX_CACHE="+filepath.Join(home, "cache"), "PSModulePath="+modulesDir,
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	data, err := os.ReadFile(report)
	if err != nil {
		t.Fatal(err)
	}
	var failures map[string]string // by case; empty for one that passed
	if err := json.Unmarshal(data, &failures); err != nil || len(failures) == 0 {
		t.Fatalf("cannot read the report %q: %v", data, err)
	}
	for name, failure := range failures {
		t.Run(name, func(t *testing.T) {
			if failure != "" {
				t.Error(failure)
			}
		})
	}
}

func TestALinkToPaddockIsFollowed(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(t.TempDir(), "link")
	if err := os.WriteFile(target, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_ = os.Symlink(target, link)
	if _, err := os.Stat(link); err != nil {
		t.Skip("links cannot be made here")
	}
	direct, err := psmodules.Install(dir, Module(target))
	if err != nil {
		t.Fatal(err)
	}
	if linked, _ := psmodules.Install(dir, Module(link)); linked != direct {
		t.Errorf("the link gives the module in %s, and its target that in %s", linked, direct)
	}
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
