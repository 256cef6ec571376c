package repls

import (
	"testing"

	"github.com/paddock/paddock/platform"
)

func TestEnvironTurnsOffPagersAndBuffers(t *testing.T) {
	caller := Caller{Env: []string{"PAGER=less", "GIT_PAGER=delta", "MANPAGER=most"}}
	for _, c := range []struct {
		name    string
		environ func(string, bool, []string) ([]string, error)
		changes []string
		want    [4]string
	}{
		{"session", caller.Environ, nil, [4]string{"cat", "cat", "cat", "1"}},
		{"foreground run", caller.ForegroundEnviron, nil, [4]string{"cat", "cat", "most", ""}},
		{"the call's env", caller.Environ, []string{"PAGER=a", "GIT_PAGER=b", "MANPAGER=c", "PYTHONUNBUFFERED="}, [4]string{"a", "b", "c", ""}},
	} {
		env, err := c.environ(t.TempDir(), false, c.changes)
		if err != nil {
			t.Fatal(err)
		}
		for i, name := range []string{"PAGER", "GIT_PAGER", "MANPAGER", "PYTHONUNBUFFERED"} {
			if got := platform.Getenv(env, name); got != c.want[i] {
				t.Errorf("%s: %s is %q, want %q", c.name, name, got, c.want[i])
			}
		}
	}
}
