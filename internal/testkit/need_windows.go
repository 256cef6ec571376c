package testkit

import "testing"

// skipUnavailable skips a test whose program .ci/windows-test.ps1 or .ci/wine-test does not provide.
func skipUnavailable(t testing.TB, program string) {
	t.Helper()
	switch program {
	case "zsh", "stty", "redis-server", "redis-cli":
		t.Skipf("Windows has no %s, except in an emulation of Unix", program)
	case "python3.11", "python3.13":
		t.Skip("on Windows, Python's programs are not named by version")
	case "bash", "gdb", "ipython", "julia", "R", "ruby", "sqlite3":
		SkipUnderWine(t, program+" is not installed: only the jobs on Windows itself test it")
	}
}

// localName is what a program is called here. Most installers of Python leave out python3.exe.
func localName(program string) string {
	if program == "python3" {
		return "python"
	}
	return program
}
