package testkit

import (
	"os"
	"runtime"
	"testing"
)

// A verdict is a test that only records how it was ended.
type verdict struct {
	testing.TB
	outcome string
}

func (v *verdict) Fatalf(string, ...any) { v.end("failed") }
func (v *verdict) Skipf(string, ...any)  { v.end("skipped") }

func (v *verdict) end(outcome string) {
	v.outcome = outcome
	runtime.Goexit()
}

func TestNeedFailsOnlyInCI(t *testing.T) {
	present, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ ci, program, want string }{
		{"true", present, "ran"},
		{"true", "no-such-interpreter", "failed"},
		{"", "no-such-interpreter", "skipped"},
	} {
		t.Setenv("CI", c.ci)
		v, done := &verdict{t, "ran"}, make(chan struct{})
		go func() {
			defer close(done)
			Need(v, present, c.program)
		}()
		<-done
		if v.outcome != c.want {
			t.Errorf("with CI=%q, a test that needs %s %s, want %s", c.ci, c.program, v.outcome, c.want)
		}
	}
}
