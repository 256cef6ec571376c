package testkit

import (
	"runtime"
	"testing"
)

// skipUnavailable skips a test whose program .ci/macos-test cannot provide.
func skipUnavailable(t testing.TB, program string) {
	t.Helper()
	if program == "gdb" && runtime.GOARCH == "arm64" {
		t.Skip("gdb does not support Apple silicon")
	}
}

func localName(program string) string { return program }
