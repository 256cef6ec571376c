package supervisor_test

import (
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func attach(t *testing.T, s *supervisor.Session, name string) *supervisor.Viewer {
	v := s.AttachAs(name, 0)
	t.Cleanup(v.Close)
	return v
}

func taken(t *testing.T, v *supervisor.Viewer, keys string) supervisor.Typing {
	t.Helper()
	typing, err := v.Edit([]byte(keys))
	if err != nil {
		t.Fatalf("typing %.40q: %v", keys, err)
	}
	return typing
}

func refused(t *testing.T, v *supervisor.Viewer, keys, cause string) supervisor.Typing {
	t.Helper()
	typing, err := v.Edit([]byte(keys))
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("typing %.40q gave %v, not %q", keys, err, cause)
	}
	return typing
}

func TestALineOnPipesOutlastsItsViewer(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("cat"), OpenStdin: true})
	first := attach(t, s, "tab")
	if typing := taken(t, first, "do not "); typing.Echo != "" || typing.Unsent != "do not " {
		t.Errorf("before Enter: %+v", typing)
	}
	taken(t, attach(t, s, "other"), "mine\r\n")
	second := attach(t, s, "tab")
	refused(t, first, "\r", "newer connection")
	first.Close()
	second.Close()
	last := attach(t, s, "tab")
	if typing := taken(t, last, "delete\r\x04"); typing.Echo != "do not delete\r\n" || typing.Unsent != "" {
		t.Errorf("after Enter: %+v", typing)
	}
	if typing := refused(t, last, "late\r", ""); strings.Contains(typing.Echo, "late") || s.TakesInput() {
		t.Errorf("after Ctrl-D: %+v", typing)
	}
	end(t, s, supervisor.Done)
	if got := text(s); got != "mine\ndo not delete\n" {
		t.Errorf("the program got %q", got)
	}
}

func TestTheRestOfABrokenLineIsRefused(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv = testkit.Helper("cat")
		s := start(t, nil, spec)
		v := attach(t, s, "")
		v.KeysLost()
		refused(t, v, "del", "lost")
		refused(t, v, strings.Repeat("delete\r", 1000), "lost") // More of this paste may follow.
		refused(t, v, "ete\r", "lost")

		s.Stop(0)
		refused(t, v, "do not ", "no process")
		restart := func() {
			if err := s.Restart(complete(t, spec)); err != nil {
				t.Fatal(err)
			}
		}
		restart()
		refused(t, v, "delete\r", "no process")

		taken(t, v, "do not ")
		restart()
		if spec.Terminal {
			refused(t, v, "delete\r", "restarted")
		} else {
			refused(t, v, strings.Repeat("x", 1<<20), "longer than")
			refused(t, v, "delete\r", "longer than")
		}
		taken(t, v, "whole\r")
		until(t, s, "whole")
		if got := text(s); strings.Contains(got, "ete") || strings.Contains(got, "xx") {
			t.Errorf("the program got %q", tail(got))
		}
	})
}

func TestHalfAPasswordReachesNoOtherPrompt(t *testing.T) {
	spec := supervisor.Spec{Argv: testkit.Helper("ask", "Password: "), OpenStdin: true}
	s := start(t, nil, spec)
	until(t, s, "Password: ")
	v := attach(t, s, "")
	if typing := taken(t, v, "lemon"); typing.Echo+typing.Unsent != "" {
		t.Errorf("shown: %+v", typing)
	}
	spec.Argv = testkit.Helper("cat")
	if err := s.Restart(complete(t, spec)); err != nil {
		t.Fatal(err)
	}
	if typing := refused(t, v, "-tree\r", "prompt"); strings.Contains(typing.Echo, "tree") || strings.Contains(typing.Echo, "lemon") {
		t.Errorf("shown: %+v", typing)
	}
	taken(t, v, "plain\r\x04")
	end(t, s, supervisor.Done)
	if got := text(s); strings.Contains(got, "tree") || strings.Contains(got, "lemon") || !strings.Contains(got, "plain") {
		t.Errorf("the program got %q", got)
	}
}

func TestTypeEchoesEachChange(t *testing.T) {
	v := attach(t, start(t, nil, supervisor.Spec{Argv: testkit.Helper("cat"), OpenStdin: true}), "")
	for _, c := range [][2]string{{"aé", "aé"}, {"\x7fè", "\b \bè"}, {"\r東", "\r\n東"}, {"\x15", "\b \b\b \b"}} {
		if echo, err := v.Type([]byte(c[0])); string(echo) != c[1] || err != nil {
			t.Errorf("%q gave %q, %v", c[0], echo, err)
		}
	}
}
