//go:build linux

package main

import "testing"

func TestAgentCountsCallsUntilItHasTheWholeCause(t *testing.T) {
	for _, c := range []struct {
		name         string
		replies      []string
		calls, bytes int
		isSatisfied  bool
	}{
		{"at once", []string{"where what"}, 1, 10, true},
		{"in the summary", []string{"where", "what"}, 2, 9, true},
		{"on the second page", []string{"where", "where", "no", "what"}, 4, 16, true},
		{"never", []string{"where"}, maxCalls, 5, false},
	} {
		var a agent
		a.reply = func(string, args) string {
			if a.calls < len(c.replies) {
				return c.replies[a.calls]
			}
			return ""
		}
		a.seekCause("build", "make", ".", []string{"where", "what"})
		if a.calls != c.calls || a.bytes != c.bytes || a.isSatisfied() != c.isSatisfied {
			t.Errorf("%s: %d calls, %d bytes, and %q missing", c.name, a.calls, a.bytes, a.missing)
		}
	}
}
