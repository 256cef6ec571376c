package supervisor_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// afterCrash returns s as a supervisor would find it if this one died now. Each
// damage is done to the copy of its folder first.
func afterCrash(t *testing.T, s *supervisor.Session, damage ...func(folder string)) *supervisor.Session {
	t.Helper()
	dir := t.TempDir()
	folder := filepath.Join(dir, s.ID())
	if err := os.CopyFS(folder, os.DirFS(s.Folder())); err != nil {
		t.Fatal(err)
	}
	for _, do := range damage {
		do(folder)
	}
	found, err := open(t, supervisor.Options{Dir: dir}).Find("", s.ID())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func editFile(t *testing.T, pattern string, edit func([]byte) []byte) func(folder string) {
	return func(folder string) {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		if len(paths) != 1 {
			t.Fatalf("%s matches %q", pattern, paths)
		}
		data, err := os.ReadFile(paths[0])
		if err != nil {
			t.Fatal(err)
		}
		edited := edit(data)
		if err := os.WriteFile(paths[0], edited, 0o600); err != nil || bytes.Equal(edited, data) {
			t.Fatalf("%s was not edited: %v", pattern, err)
		}
	}
}

// withoutSpans makes a record what it was before it held spans.
func withoutSpans(t *testing.T) func(string) {
	return editFile(t, "record.jsonl", func(data []byte) []byte {
		return regexp.MustCompile(`,"(from|to)":\{[^}]*\}`).ReplaceAll(data, nil)
	})
}

// outputs lists the output of each command at the REPL's own prompt.
func outputs(t *testing.T, s *supervisor.Session) string {
	var list []string
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for c := s.AwaitCommand(over, nil); c != nil; c = s.AwaitCommand(over, c) {
		if info := c.Info(); info.Text != "" {
			list = append(list, fmt.Sprintf("%s %s %q", info.Text, info.Status.State, outputOf(c)))
		}
	}
	return strings.Join(list, "; ")
}

func TestSyncedCommandsAreReadableAfterACrash(t *testing.T) {
	s := idleREPL(t, nil)
	beginAndPrint(s, "a", "one\ntwo").Finish(done)
	s.Print(supervisor.ToLog, []byte("background\n"))
	beginAndPrint(s, "b", "").Finish(done)
	beginAndPrint(s, "c", "outer\n")
	beginAndPrint(s, "nested", "inner\n").Finish(done)
	s.Print(supervisor.ToLog, []byte("unfinished"))
	s.Sync()

	const lost = `c lost "outer\ninner\nunfinished"`
	for name, c := range map[string]struct {
		damage       []func(string)
		want, nested string
	}{
		"whole": {nil, `a done "one\ntwo\n"; b done ""; ` + lost, "inner\n"},
		// Line numbers alone cannot tell a command's output from what follows it.
		"older record": {[]func(string){withoutSpans(t)}, `a done "one\ntwo\nbackground\n"; b done ""; ` + lost, "inner\nunfinished"},
		"log behind the record": {
			[]func(string){editFile(t, "out-*.txt", func(data []byte) []byte { return data[:len("one\n")] })},
			`a done "one\n"; b done ""; c lost ""`, "",
		},
	} {
		again := afterCrash(t, s, c.damage...)
		if got, nested := outputs(t, again), outputOf(again.Newest()); got != c.want || nested != c.nested {
			t.Errorf("%s: got %s, nested %q", name, got, nested)
		}

		// Later output belongs to none of them, now or after another crash.
		if err := again.Restart(complete(t, supervisor.Spec{Script: "echo later"})); err != nil {
			t.Fatal(err)
		}
		end(t, again, supervisor.Done)
		for _, found := range []*supervisor.Session{again, afterCrash(t, again)} {
			got := strings.Replace(outputs(t, found), `unfinished\n`, "unfinished", 1) // The restart ends that line.
			if got != c.want+`; echo later done "later\n"` || found.Last() != found.Newest() {
				t.Errorf("%s, restarted: got %s, and the last is %+v", name, got, found.Last().Info())
			}
		}
	}
}

func TestCommandsAreRecordedWithoutSync(t *testing.T) {
	s := idleREPL(t, nil)
	s.Begin("unsynced", false)
	testkit.Eventually(t, "the command is in the record", func() bool {
		record, _ := os.ReadFile(filepath.Join(s.Folder(), "record.jsonl"))
		return bytes.Contains(record, []byte("unsynced"))
	})
}

func TestWhoeverSeesTheEndFindsItWritten(t *testing.T) {
	sup := open(t, supervisor.Options{})
	for range 10 { // Each start needs the name to be free.
		s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("print", "kept", "exit", "3"), Name: "job"})
		expect(t, s, supervisor.Wait{Command: s.Last(), IgnoreInput: true}, supervisor.Done)
		again := afterCrash(t, s)
		if status := again.Last().Info().Status; again.Info().Status.State != supervisor.Done || status.State != supervisor.Done || outputOf(again.Last()) != "kept\n" {
			t.Fatalf("session %+v, command %+v, output %q", again.Info().Status, status, outputOf(again.Last()))
		}
	}
}

func TestALongRecordIsRewritten(t *testing.T) {
	s := idleREPL(t, nil)
	const commands = 1200
	for i := range commands {
		beginAndPrint(s, strings.Repeat("x", 1900), fmt.Sprintln(i+1)).Finish(done)
		if i%50 == 49 {
			s.Sync()
		}
	}
	info, err := os.Stat(filepath.Join(s.Folder(), "record.jsonl"))
	if err != nil || info.Size() > 2<<20 {
		t.Fatalf("the record is %v, %v", info, err)
	}
	again := afterCrash(t, s)
	if history := again.History(); len(history) != 200 || history[199].Number != commands || outputOf(again.Newest()) != fmt.Sprintln(commands) {
		t.Errorf("%d commands, the last with output %q", len(history), outputOf(again.Newest()))
	}
}
