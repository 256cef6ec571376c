// Package testkit is what the project's tests share: helper programs played by
// the test binary, runaway process trees, and waiting for events. Only tests
// import it.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// Patience is how long a test waits for something that must happen. It is only
// ever reached by a failing test.
const Patience = 60 * time.Second

// Main is a TestMain: it plays a helper program if asked to, and otherwise runs
// the tests and fails on leaked goroutines.
func Main(m goleak.TestingM, options ...goleak.Option) {
	if len(os.Args) > 2 && os.Args[1] == helperFlag {
		os.Exit(runSteps(os.Args[2], os.Args[3:]))
	}
	// The race detector otherwise sleeps for a second in every helper that exits.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	// go-winio starts one goroutine for the life of the process.
	goleak.VerifyTestMain(m, append(options, goleak.IgnoreAnyFunction("github.com/Microsoft/go-winio.ioCompletionProcessor"))...)
}

// Eventually waits for a condition that no event announces.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ClientEnv is an environment for the paddock program, with a new, empty HOME and no
// settings that would reach the user's own files. Like that of many an MCP client, it
// lacks PATHEXT, ComSpec and TMP, which the program must fill in.
func ClientEnv(t testing.TB) []string {
	home := t.TempDir()
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "LANG=C.UTF-8",
		"APPDATA=" + filepath.Join(home, "AppData", "Roaming"), "LOCALAPPDATA=" + filepath.Join(home, "AppData", "Local"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "JULIA_PKG_OFFLINE=true",
	}
	return append(env, Inherit("PATH", "DOTNET_ROOT", "PYENV_ROOT", "GORACE", "SystemRoot", "TEMP", "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES")...)
}

// Env is ClientEnv for a session that a test starts through the library, which passes
// on exactly the variables that it is given.
func Env(t testing.TB) []string { return append(ClientEnv(t), Inherit("ComSpec", "PATHEXT", "TMP")...) }

// Inherit returns NAME=VALUE for each of these variables that this process has.
func Inherit(names ...string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
