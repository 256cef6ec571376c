package supervisor_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock/paddock/internal/testkit"
	"github.com/paddock/paddock/supervisor"
)

// reopened closes sup, and returns the session as the next supervisor finds it.
func reopened(t *testing.T, sup *supervisor.Supervisor, s *supervisor.Session) *supervisor.Session {
	t.Helper()
	sup.Close()
	found, err := open(t, supervisor.Options{Dir: filepath.Dir(s.Folder())}).Find("", s.ID())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantNoRecall(t *testing.T, s *supervisor.Session, cause string) {
	t.Helper()
	if _, err := s.Recall(); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("want a refusal with %q, got %v", cause, err)
	}
}

func TestRecallFromTheRecord(t *testing.T) {
	for name, spec := range map[string]supervisor.Spec{
		"options": {
			Name: "web", Workspace: "here", Argv: testkit.Helper("print", `a "b" $c`, "print", ""), Merge: true, OpenStdin: true, Modules: true,
			Timeout: time.Hour, Restart: supervisor.OnFailure, MemoryBytes: 1 << 40, Service: true, Transient: true, Environment: "venv",
		},
		"terminal":  {Argv: testkit.Helper("exit", "0"), Terminal: true, Cols: 50, Rows: 10},
		"long argv": {Argv: testkit.Helper("print", strings.Repeat("long ", 1000), "print", "")},
		"not UTF-8": {Argv: testkit.Helper("print", "caf\xe9")},
	} {
		t.Run(name, func(t *testing.T) {
			sup := open(t, supervisor.Options{})
			s := start(t, sup, spec)
			end(t, s, supervisor.Done)
			spec.Dir = os.TempDir()
			if known, err := reopened(t, sup, s).Recall(); err != nil || !reflect.DeepEqual(known, supervisor.Recollection{Spec: spec}) {
				t.Errorf("got %+v, %v\nwant %+v", known, err, spec)
			}
		})
	}
}

func TestWhatOnlyMemoryHolds(t *testing.T) {
	const value = "plum-jam-73"
	variables := []string{"A_TOKEN=" + value}
	for cause, spec := range map[string]supervisor.Spec{
		"stdin":  {Argv: testkit.Helper("exit", "0"), Stdin: []byte(value)},
		"secret": {Argv: testkit.Helper("print", value), Env: variables},
		"run up": {Argv: testkit.Helper("exit", "0"), Env: variables, Stack: "Procfile"},
		"":       {Argv: testkit.Helper("exit", "0"), Env: variables, Variables: variables},
	} {
		t.Run(cause, func(t *testing.T) {
			sup := open(t, supervisor.Options{MaskEnv: []string{"*_TOKEN"}})
			s := start(t, sup, spec)
			end(t, s, supervisor.Done)
			known, err := s.Recall()
			kept := known.Spec
			if err != nil || !slices.Equal(kept.Argv, spec.Argv) || !slices.Equal(kept.Stdin, spec.Stdin) || !slices.Equal(kept.Variables, spec.Variables) {
				t.Errorf("from memory: %+v, %v", known, err)
			}
			if hasEnv := slices.Contains(kept.Env, variables[0]); hasEnv != (spec.Stack != "") || hasEnv != known.HasEnv {
				t.Errorf("the environment: %+v", known)
			}
			s = reopened(t, sup, s)
			if record, err := os.ReadFile(filepath.Join(s.Folder(), "record.jsonl")); err != nil || strings.Contains(string(record), value) {
				t.Errorf("the record: %s, %v", record, err)
			}
			if cause != "" {
				wantNoRecall(t, s, cause)
			} else if known, err := s.Recall(); err != nil || !slices.Equal(known.Forgotten, []string{"A_TOKEN"}) {
				t.Errorf("from the record: %+v, %v", known, err)
			}
		})
	}
}

func TestTheLargestInputsMakeRoom(t *testing.T) {
	sup := open(t, supervisor.Options{})
	var sessions []*supervisor.Session
	for _, megabytes := range []int{10, 15, 10, 1} {
		s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("exit", "0"), Stdin: make([]byte, megabytes<<20)})
		end(t, s, supervisor.Done)
		sessions = append(sessions, s)
	}
	wantNoRecall(t, sessions[1], "stdin")
	for _, s := range slices.Delete(sessions, 1, 2) {
		if known, err := s.Recall(); err != nil || len(known.Spec.Stdin) == 0 {
			t.Errorf("a smaller input is gone: %v", err)
		}
	}
}

func TestACommandFileThatIsNotWholeIsNotRun(t *testing.T) {
	sup := open(t, supervisor.Options{})
	s := start(t, sup, supervisor.Spec{Argv: testkit.Helper("print", strings.Repeat("long ", 1000))})
	end(t, s, supervisor.Done)
	if err := os.Truncate(filepath.Join(s.Folder(), "script.words"), 3000); err != nil {
		t.Fatal(err)
	}
	wantNoRecall(t, reopened(t, sup, s), "run it again")
}

func TestRecallOfTheFirstReleasesRecords(t *testing.T) {
	for title, plain := range map[string]bool{
		"npm run dev": true, "./serve --port=80 a/b.txt": true,
		"echo $HOME": false, "A=1 make": false, `echo \"a b\"`: false, "login [secret]": false, "rm -r bui…": false, "a; b": false, "": false,
	} {
		dir := t.TempDir()
		record := `{"format":1,"session":{"title":"` + title + `","dir":"/project","ended":"2026-01-01T00:00:00Z","status":{"state":"done"}}}`
		if err := os.Mkdir(filepath.Join(dir, "abcdef"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "abcdef", "record.jsonl"), []byte(record), 0o600); err != nil {
			t.Fatal(err)
		}
		s := open(t, supervisor.Options{Dir: dir}).Sessions()[0]
		if !plain {
			wantNoRecall(t, s, "run it again")
		} else if known, err := s.Recall(); err != nil || !known.Partial || known.Spec.Script != title {
			t.Errorf("%s: %+v, %v", title, known, err)
		}
	}
}

func TestAFailedRestartChangesNothingThatIsRecalled(t *testing.T) {
	sup := open(t, supervisor.Options{})
	argv := testkit.Helper("exit", "0")
	s := start(t, sup, supervisor.Spec{Argv: argv})
	if s.Restart(supervisor.Spec{Argv: []string{"no-such-program"}, Variables: []string{"A=1"}}) == nil {
		t.Fatal("it started")
	}
	if known, err := reopened(t, sup, s).Recall(); err != nil || !slices.Equal(known.Spec.Argv, argv) || known.Forgotten != nil {
		t.Errorf("got %+v, %v", known, err)
	}
}
