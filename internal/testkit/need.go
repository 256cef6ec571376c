package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips the test if a program is missing, or fails it in CI.
//
// The only programs that CI may go without are those that skipUnavailable lists for the
// OS, each with its reason. Their tests skip there for everybody.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		skipUnavailable(t, program)
	}
	for _, program := range programs {
		if _, err := exec.LookPath(localName(program)); err != nil {
			if os.Getenv("CI") != "" {
				t.Fatalf("CI must install %s: %v", program, err)
			}
			t.Skipf("%s is not installed", program)
		}
	}
}
