package supervisor_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

func shown(t *testing.T, s *supervisor.Session) string {
	t.Helper()
	lines, err := s.ScreenWithScrollback(2000)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func restart(t *testing.T, s *supervisor.Session, spec supervisor.Spec, asReset bool) {
	t.Helper()
	again := func() error { return s.Restart(spec) }
	if asReset {
		plain := again
		again = func() error { return s.AsReset(plain) }
	}
	if err := again(); err != nil {
		t.Fatal(err)
	}
}

func TestAnEndedREPLShowsItsCodeAndItsStarts(t *testing.T) {
	sup := open(t, supervisor.Options{})
	s := idleREPL(t, sup)
	beginAndPrint(s, "x = 1", "").Finish(done)
	beginAndPrint(s, "if x:\n  \x1b[2Jshow(x)\n", "no newline").Finish(done)
	outer := beginAndPrint(s, "debug()", "paused\n")
	beginAndPrint(s, "where", "line 3\n").Finish(done)
	outer.Finish(done)
	s.Print(supervisor.ToScreen, []byte("\x1b[?1049h")) // A program is killed on the alternate screen.
	for _, asReset := range []bool{true, false} {
		restart(t, s, driven(t, testkit.Helper("sleep")), asReset)
		s.Last().Finish(done)
	}
	if live := shown(t, s); !strings.Contains(live, "[paddock: reset]") || !strings.HasSuffix(live, "[paddock: restarted]") {
		t.Errorf("live, the screen shows:\n%s", live)
	}
	for _, echo := range []string{"\n", "1\n"} { // Without a hook, as typed slowly and at once.
		c := s.BeginAtPrompt("1", true, func(string) bool { return true })
		s.Print(supervisor.ToLog, []byte(echo+"1\n"))
		c.FinishAtPrompt(supervisor.Status{State: supervisor.Done, Guessed: true}, "")
	}

	s = reopened(t, sup, s)
	want := "> x = 1\n> if x:\n    \ufffd[2Jshow(x)\nno newline\n> debug()\npaused\n> where\nline 3\n" +
		"[paddock: reset]\n[paddock: restarted]\n> 1\n1\n> 1\n1"
	if got := shown(t, s); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	var got []string
	for _, c := range s.Commands() {
		first, last := c.Lines()
		got = append(got, fmt.Sprintf("%s%d-%d", c.Info().Follows, first, last))
	}
	if want := []string{"0-0", "0-0", "1-1", "2-3", "3-3", "reset0-0", "restart0-0", "5-6", "7-8"}; !slices.Equal(got, want) {
		t.Errorf("the commands are %q, want %q", got, want)
	}
}

func TestATranscriptSaysWhatItLacks(t *testing.T) {
	sup := open(t, supervisor.Options{})
	flood, busy, silent := idleREPL(t, sup), idleREPL(t, sup), idleREPL(t, sup)
	beginAndPrint(flood, "flood()", strings.Repeat("line\n", 1500)).Finish(done)
	for i := range 202 {
		beginAndPrint(busy, fmt.Sprint("f(", i, ")"), fmt.Sprintln(i)).Finish(done)
	}
	beginAndPrint(silent, "x = 1", "").Finish(done)
	for s, want := range map[*supervisor.Session]string{
		flood:  "> flood()\n[paddock: the start of this output is left out here]\nline\n",
		busy:   "0\n1\n[paddock: the code of the commands above is no longer kept]\n> f(2)\n2\n",
		silent: "> x = 1",
	} {
		s.Stop(0)
		s.DropScreen()
		if got := shown(t, s); !strings.Contains(got, want) {
			t.Errorf("want %q in %.300q", want, got)
		}
	}
}

func TestLongCodeIsKeptWithoutSecrets(t *testing.T) {
	sup := open(t, supervisor.Options{})
	s := idleREPL(t, sup)
	filler := strings.Repeat("é", 1500)
	beginAndPrint(s, filler+"forgotten", "").Finish(done)
	for range 197 {
		beginAndPrint(s, "1", "").Finish(done)
	}
	for _, code := range []string{filler + "Zq8vLm-later", strings.Repeat("x", 300<<10), filler + "lost"} {
		beginAndPrint(s, code, "").Finish(done)
	}
	if err := s.SendSecret(t.Context(), []byte("Zq8vLm-later\n")); err != nil {
		t.Fatal(err)
	}
	if code, _ := s.Commands()[197].Code(); code != filler+"[secret]" {
		t.Errorf("live, the code ends %q", tail(code))
	}
	s.Stop(0)
	used := s.DiskBytes()
	s = reopened(t, sup, s)
	files, _ := filepath.Glob(filepath.Join(s.Folder(), "code-*"))
	if len(files) != 3 || used < 256<<10 || s.DiskBytes() < 256<<10 {
		t.Fatalf("%d and then %d bytes are counted for %q", used, s.DiskBytes(), files)
	}
	if err := os.Remove(files[2]); err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		code  string
		whole bool
	}{{"1", true}, {filler + "[secret]", true}, {strings.Repeat("x", 256<<10), false}, {filler[:2000], false}} {
		if code, whole := s.Commands()[196+i].Code(); code != want.code || whole != want.whole {
			t.Errorf("command %d: %d bytes that end %q, whole: %v", i, len(code), tail(code), whole)
		}
	}
}

func TestAViewerSeesAResetThatIsOverBeforeItLooks(t *testing.T) {
	spec := complete(t, supervisor.Spec{Argv: testkit.Helper("print", "hello")})
	s := start(t, nil, spec)
	viewer := s.Attach(0)
	defer viewer.Close()
	for _, want := range []string{"hello", "[paddock: reset]"} {
		testkit.Eventually(t, "it ends", func() bool { return !s.Live() })
		frame, err := viewer.Next(patiently(t))
		if err != nil || !strings.Contains(string(frame.Data), want) {
			t.Fatalf("want %q in %q: %v", want, frame.Data, err)
		}
		if _, err := viewer.Next(patiently(t)); !errors.Is(err, io.EOF) {
			t.Fatalf("after the end: %v", err)
		}
		restart(t, s, spec, true)
	}
}
