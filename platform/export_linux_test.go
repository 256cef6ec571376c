package platform

import "testing"

// HideSystemCalls makes /proc seem to have no syscall files until the test ends.
func HideSystemCalls(t *testing.T) {
	shows := showsSystemCalls
	showsSystemCalls = func() bool { return false }
	t.Cleanup(func() { showsSystemCalls = shows })
}
