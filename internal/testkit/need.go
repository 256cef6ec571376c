package testkit

import (
	"os"
	"os/exec"
	"testing"
)

// Need skips the test if a program is missing, or fails it in CI.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			if os.Getenv("CI") != "" {
				t.Fatalf("CI must install %s: %v", program, err)
			}
			t.Skipf("%s is not installed", program)
		}
	}
}
