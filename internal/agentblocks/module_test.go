package agentblocks

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// pwsh runs a fresh PowerShell that has the module on its path but not loaded.
func pwsh(t *testing.T, args ...string) string {
	t.Helper()
	program, err := exec.LookPath("pwsh")
	if err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("pwsh is not installed")
	}
	home := t.TempDir()
	modulesDir := mustInstall(t, filepath.Join(home, "it's a folder"))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass"}, args...)...)
	cmd.Dir = home
	cmd.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home,
		"PSModulePath="+modulesDir, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestModuleLoadsOnFirstUseInSilence(t *testing.T) {
	out := pwsh(t, "-Command", `@(Get-Module AgentBlocks).Count; (Get-Command -Module AgentBlocks).Count; `+
		`'a', 'a' | Show count; Import-Module AgentBlocks -Force; (Get-Command -Module AgentBlocks).Count`)
	if got, want := strings.Join(strings.Fields(out), " "), "0 41 2x: a 41"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestCommands runs testdata/*.cases.ps1 in one PowerShell, and reports each
// case as a subtest.
func TestCommands(t *testing.T) {
	runner, err := filepath.Abs("testdata/run.ps1")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.json")
	if out := pwsh(t, "-File", runner, path); out != "" {
		t.Errorf("stray output:\n%s", out)
	}
	var report struct {
		Commands []string
		Failures map[string]string // by case; empty for one that passed
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	if len(report.Commands) != 41 {
		t.Errorf("%d commands, want 41", len(report.Commands))
	}
	for _, command := range report.Commands {
		if _, ok := report.Failures[command]; !ok {
			t.Errorf("%s has no case", command)
		}
	}
	for name, failure := range report.Failures {
		t.Run(name, func(t *testing.T) {
			if failure != "" {
				t.Error(failure)
			}
		})
	}
}
