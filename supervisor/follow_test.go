package supervisor_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// expecter returns a function that takes the next line, and compares it with want:
// "NUMBER TEXT", or "end".
func expecter(t *testing.T, lines iter.Seq2[supervisor.Line, error]) func(want string) supervisor.Line {
	next, stop := iter.Pull2(lines)
	t.Cleanup(stop)
	return func(want string) supervisor.Line {
		t.Helper()
		line, err, more := next()
		got := fmt.Sprint(line.Number, " ", line.Text)
		if !more {
			got = "end"
		}
		if got != want || err != nil {
			t.Fatalf("got %q and error %v, want %q", got, err, want)
		}
		return line
	}
}

func TestFollowACommand(t *testing.T) {
	s := idleREPL(t, nil)
	beginAndPrint(s, "earlier", "before\n").Finish(done)
	c := beginAndPrint(s, "followed", "one\ntw")
	expectLine := expecter(t, c.Follow(patiently(t)))
	expectLine("2 one")
	s.Print(supervisor.ToLog, []byte("o\n"))
	expectLine("3 two")
	s.Print(supervisor.ToLog, []byte("\x1b[A\r\x1b[Krewritten\r\nlast"))
	expectLine("3 rewritten")
	c.Finish(done)
	beginAndPrint(s, "later", "after\n")
	expectLine("4 last")
	expectLine("end")
}

func TestFollowASession(t *testing.T) {
	s := idleREPL(t, nil)
	s.Print(supervisor.ToLog, []byte("one\ntwo\nno newline"))
	first := expecter(t, s.Follow(patiently(t), supervisor.Pos{}))("1 one")
	expectLine := expecter(t, s.Follow(patiently(t), first.End))
	expectLine("2 two")
	go s.Stop(0)
	expectLine("3 no newline")
	expectLine("end")
}

func TestFollowEndsWithItsContext(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("print", "up", "sleep")})
	ctx, cancel := context.WithCancel(patiently(t))
	defer cancel()
	var errs []error
	for _, err := range s.Follow(ctx, supervisor.Pos{}) {
		errs = append(errs, err)
		go cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) || !s.Live() {
		t.Errorf("got %v", errs)
	}
}

func TestFollowMissesNothingOfAFlood(t *testing.T) {
	bothWays(t, func(t *testing.T, spec supervisor.Spec) {
		spec.Argv = testkit.Helper("seq", "100000")
		var count int64
		for line, err := range start(t, nil, spec).Follow(patiently(t), supervisor.Pos{}) {
			count++
			if err != nil || line.Number != count || line.Text != fmt.Sprint(count) {
				t.Fatalf("line %d is %+v, error %v", count, line, err)
			}
		}
		if count != 100000 {
			t.Errorf("%d lines", count)
		}
	})
}

func TestAScreenMadeDuringAFloodShowsEachLineOnce(t *testing.T) {
	s := start(t, nil, supervisor.Spec{Argv: testkit.Helper("seq", "300000", "sleep")})
	until(t, s, "1000")
	viewer := s.Attach(0)
	defer viewer.Close()
	if _, err := viewer.Next(patiently(t)); err != nil {
		t.Fatal(err)
	}
	var lines []string
	testkit.Eventually(t, "the screen shows the last line", func() bool {
		shown, _, _, _ := s.Screen()
		lines = strings.Fields(strings.Join(shown, "\n"))
		return len(lines) > 40 && lines[len(lines)-1] == "300000"
	})
	for i, line := range lines {
		if line != fmt.Sprint(300000-len(lines)+1+i) {
			t.Fatalf("the screen shows %q", lines)
		}
	}
}
